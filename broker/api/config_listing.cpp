#include "broker/api/config_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "broker/metadata/cluster_link.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/features.h"

namespace klamm::broker {
namespace {

using protocol::Listing;
using protocol::Scope;
using protocol::Settings;
using ListedConfig = ConfigListing::Config;
using ListedSynonyms = std::vector<protocol::DescribeConfigsResponse::Synonym>;

// Kafka's numbers.
enum ConfigSource : int8_t {
  on_topic = 1,
  dynamic_broker = 2,
  dynamic_default = 3,
  static_broker = 4,
  built_in = 5,
  on_group = 8
};

// The names that stand for one setting, strongest first. Some may be empty.
std::array<std::string_view, 3> names_for(std::string_view name) {
  constexpr std::array<std::string_view, 3> families[] = {
      {"log.flush.interval.ms", "log.flush.scheduler.interval.ms"},
      {"log.retention.ms", "log.retention.minutes", "log.retention.hours"},
      {"log.roll.jitter.ms", "log.roll.jitter.hours"},
      {"log.roll.ms", "log.roll.hours"},
  };
  for (const auto& family : families) {
    if (std::ranges::count(family, name) > 0) return family;
  }
  constexpr std::string_view of_listener = "listener.name.";
  if (!name.starts_with(of_listener)) return {name};
  return {name, name.substr(name.find('.', of_listener.size()) + 1)};
}

const std::string* value_in(const ConfigMap& config, std::string_view name) {
  const auto found = config.find(name);
  return found == config.end() ? nullptr : &found->second;
}

ConfigMap copy_of(const ConfigMap* config) { return config ? *config : ConfigMap{}; }

// What a real broker's file must say of it.
ConfigMap identity_of(const NodeConfig& node) {
  const std::string id = std::to_string(node.node_id);
  if (node.rules.has(protocol::Rule::zookeeper)) return {{"broker.id", id}};
  std::string voters;
  for (const auto& [voter, address] : node.voters)
    voters += fmt::format("{}{}@{}:{}", voters.empty() ? "" : ",", voter, address.host, address.port);
  return {{"broker.id", id},
          {"controller.quorum.voters", voters},
          {"node.id", id},
          {"process.roles", node.is_controller ? "broker,controller" : "broker"}};
}

// A modelled setting has the value that the model goes by. A topic's own is shown as the controller stored it, since
// this broker's release may not take it.
ListedConfig describe_listed(std::string_view name, const Listing* listing, const Settings& modelled,
                             ListedSynonyms synonyms) {
  ListedConfig config{std::string{name}};
  const Listing::Type type = listing ? listing->type : Listing::Type::unknown;
  const bool is_on_topic = !synonyms.empty() && synonyms.front().source == on_topic;
  if (!is_on_topic && modelled.exists(name) && modelled.has_value(name)) {
    config.value = modelled.text(name);
  } else if (!synonyms.empty()) {
    config.value = synonyms.front().value;
  } else if (listing) {
    config.value = listing->default_value;
  }
  if (type == Listing::Type::fraction && config.value && config.value->find_first_of(".eE") == std::string::npos)
    *config.value += ".0";
  config.config_type = static_cast<int8_t>(type);
  config.config_source = synonyms.empty() ? int8_t{built_in} : synonyms.front().source;
  config.is_default = config.config_source == built_in;
  config.synonyms = std::move(synonyms);
  // What Kafka does not know, it takes for a secret.
  config.is_sensitive = type == Listing::Type::password || type == Listing::Type::unknown;
  if (config.is_sensitive) {
    config.value.reset();
    for (auto& synonym : config.synonyms) synonym.value.reset();
  }
  return config;
}

}  // namespace

ConfigListing::ConfigListing(const Broker& broker)
    : broker_(broker),
      release_(broker.config.settings.release()),
      own_(copy_of(broker.cluster->image().broker_resource_config(std::to_string(broker.id())))),
      shared_(copy_of(broker.cluster->image().broker_resource_config(""))),
      file_(identity_of(broker.config)) {
  if (broker.config.rack) file_.emplace("broker.rack", *broker.config.rack);
  for (const auto& [name, value] : broker.config.settings.stated()) {
    if (!protocol::find_feature(name)) file_.emplace(name, value);
  }
}

// Every value that it has anywhere, the one that counts first. As in Kafka, the list starts where this very name has a
// value, so that log.retention.hours alone is not named for log.retention.ms.
ConfigListing::Synonyms ConfigListing::synonyms_of(std::string_view broker_setting) const {
  Synonyms synonyms;
  if (broker_setting.empty()) return synonyms;
  const auto add = [&](std::string_view name, std::string_view value, ConfigSource source) {
    if (!synonyms.empty() || name == broker_setting)
      synonyms.push_back({std::string{name}, std::string{value}, source});
  };
  const auto names = names_for(broker_setting);
  for (const auto& [layer, source] :
       {std::pair{&own_, dynamic_broker}, {&shared_, dynamic_default}, {&file_, static_broker}}) {
    for (const std::string_view name : names) {
      if (const std::string* value = value_in(*layer, name)) add(name, *value, source);
    }
  }
  for (const std::string_view name : names) {
    const Listing* listing = name.empty() ? nullptr : find_listing(Scope::broker, name, release_);
    if (listing && listing->default_value) add(name, *listing->default_value, built_in);
  }
  return synonyms;
}

std::vector<ListedConfig> ConfigListing::of_topic(const ConfigMap& stated) const {
  const Settings defaults = Settings::topic_defaults(broker_.cluster->settings());
  std::vector<Config> configs;
  for (const Listing* listing : listings(Scope::topic, release_)) {
    const std::string* own = value_in(stated, listing->name);
    if (!own && listing->is(Listing::unlisted)) continue;
    Synonyms synonyms = synonyms_of(listing->counterpart);
    if (own) synonyms.insert(synonyms.begin(), {std::string{listing->name}, *own, on_topic});
    configs.push_back(describe_listed(listing->name, listing, defaults, std::move(synonyms)));
  }
  return configs;
}

std::vector<ListedConfig> ConfigListing::of_group(std::string_view group_id) const {
  const MetadataImage& image = broker_.cluster->image();
  const Settings settings = image.group_settings(group_id, broker_.config.settings);
  const auto stated = image.group_configs().find(group_id);
  const bool follows_broker = broker_.has(protocol::Rule::group_settings_follow_broker);
  std::vector<Config> configs;
  for (const Listing* listing : listings(Scope::group, release_)) {
    const std::string name{listing->name};
    const std::string* own = stated == image.group_configs().end() ? nullptr : value_in(stated->second, name);
    if (!own && listing->is(Listing::unlisted)) continue;
    Synonyms synonyms;
    if (follows_broker && !listing->counterpart.empty()) {
      synonyms = synonyms_of(listing->counterpart);
    } else if (listing->default_value && (follows_broker || !own)) {
      const bool is_inherited = !follows_broker && settings.exists(name);
      synonyms.push_back({name, std::string{is_inherited ? settings.text(name) : *listing->default_value}, built_in});
    }
    if (own) synonyms.insert(synonyms.begin(), {name, *own, on_group});
    configs.push_back(describe_listed(name, listing, settings, std::move(synonyms)));
  }
  return configs;
}

ListedConfig ConfigListing::describe_broker_setting(std::string_view name, Synonyms synonyms) const {
  const Listing* own = find_listing(Scope::broker, name, release_);
  // One that is for a single listener has the type of the one for all.
  const Listing* listing = own ? own : find_listing(Scope::broker, names_for(name)[1], release_);
  Config config = describe_listed(name, listing, broker_.cluster->settings(), std::move(synonyms));
  config.read_only = !own || !own->is(Listing::dynamic);
  return config;
}

std::vector<ListedConfig> ConfigListing::of_broker() const {
  std::set<std::string_view> names;
  for (const Listing* listing : listings(Scope::broker, release_)) {
    if (!listing->is(Listing::unlisted)) names.insert(listing->name);
  }
  for (const ConfigMap* layer : {&own_, &shared_, &file_}) {
    for (const auto& [name, value] : *layer) names.insert(name);
  }
  std::vector<Config> configs;
  configs.reserve(names.size());
  for (const std::string_view name : names) configs.push_back(describe_broker_setting(name, synonyms_of(name)));
  return configs;
}

std::vector<ListedConfig> ConfigListing::of_cluster() const {
  std::vector<Config> configs;
  configs.reserve(shared_.size());
  for (const auto& [name, value] : shared_) {
    Config& config = configs.emplace_back(describe_broker_setting(name, {{name, value, dynamic_default}}));
    if (!config.is_sensitive) config.value = value;
  }
  return configs;
}

}  // namespace klamm::broker
