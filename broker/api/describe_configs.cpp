// DescribeConfigs: the modelled settings of a topic or of this broker, and where each value comes from.
#include <algorithm>

#include "broker/api/handlers.h"
#include "broker/api/topic_settings.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/features.h"

namespace klamm::broker {
namespace {

using protocol::Definition;
using protocol::DescribeConfigsResponse;
using protocol::ErrorCode;
using protocol::Settings;
using DescribedConfig = DescribeConfigsResponse::Config;
using Synonyms = std::vector<DescribeConfigsResponse::Synonym>;

// Kafka's numbers.
enum ConfigSource : int8_t { on_topic = 1, dynamic_broker = 2, dynamic_default = 3, static_broker = 4, built_in = 5 };
enum ConfigType : int8_t { of_flag = 1, of_text = 2, of_int32 = 3, of_int64 = 5, of_fraction = 6, of_list = 7 };

ConfigType type_of(const Definition& definition) {
  switch (definition.type) {
    case Definition::Type::flag: return of_flag;
    case Definition::Type::integer: return definition.max > INT32_MAX ? of_int64 : of_int32;
    case Definition::Type::fraction: return of_fraction;
    case Definition::Type::list: return of_list;
    default: return of_text;
  }
}

void add_if_set(Synonyms& synonyms, const ConfigMap* config, const std::string& name, ConfigSource source) {
  if (config && config->contains(name)) synonyms.push_back({name, config->at(name), source});
}

// With eligible leader replicas, Kafka's controller stores a min.insync.replicas for all brokers (KIP-966). The model's
// brokers are started with that value.
ConfigMap cluster_defaults(const Broker& broker) {
  const ConfigMap* stored = broker.cluster->image().broker_resource_config("");
  ConfigMap defaults = stored ? *stored : ConfigMap{};
  if (broker.has(protocol::Rule::eligible_leader_replicas))
    defaults.emplace("min.insync.replicas", broker.config.settings.text("min.insync.replicas"));
  return defaults;
}

// Every value that a broker's setting has anywhere, the one that counts first.
void add_broker_synonyms(Synonyms& synonyms, const Broker& broker, const std::string& name) {
  const MetadataImage& image = broker.cluster->image();
  const Settings& file = broker.config.settings;
  add_if_set(synonyms, image.broker_resource_config(std::to_string(broker.id())), name, dynamic_broker);
  const ConfigMap defaults = cluster_defaults(broker);
  add_if_set(synonyms, &defaults, name, dynamic_default);
  if (file.is_stated(name)) synonyms.push_back({name, std::string{file.text(name)}, static_broker});
  const std::string_view fallback = find_definition(protocol::Scope::broker, name)->default_in(file.release());
  if (!fallback.empty()) synonyms.push_back({name, std::string{fallback}, built_in});
}

// Of the broker's counterparts. As in Kafka, the list starts where the first of them has a value, so that
// log.retention.hours alone is not named for retention.ms.
Synonyms inherited_synonyms(const Broker& broker, std::string_view counterparts) {
  Synonyms synonyms;
  for (std::string_view rest = counterparts; !rest.empty();) {
    const size_t end = std::min(rest.find('|'), rest.size());
    add_broker_synonyms(synonyms, broker, std::string{rest.substr(0, end)});
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  std::stable_sort(synonyms.begin(), synonyms.end(),
                   [](const auto& left, const auto& right) { return left.source < right.source; });
  const auto is_first = [&](const auto& synonym) { return counterparts.starts_with(synonym.name); };
  return {std::find_if(synonyms.begin(), synonyms.end(), is_first), synonyms.end()};
}

DescribedConfig describe_setting(const Settings& settings, const Definition& definition, Synonyms synonyms) {
  DescribedConfig config{std::string{definition.name}};
  if (settings.has_value(definition.name)) config.value = settings.text(definition.name);
  config.read_only = settings.scope() == protocol::Scope::broker && !protocol::is_dynamic(definition.name);
  config.config_source = synonyms.empty() ? int8_t{built_in} : synonyms.front().source;
  config.is_default = config.config_source == built_in;
  config.synonyms = std::move(synonyms);
  config.config_type = type_of(definition);
  return config;
}

// With `defaults_only`, just what is set for all brokers.
std::vector<DescribedConfig> describe_broker_settings(const Broker& broker, bool defaults_only) {
  std::vector<DescribedConfig> configs;
  const ConfigMap defaults = cluster_defaults(broker);
  Settings settings = broker.cluster->settings();
  for (const Definition* definition : definitions(protocol::Scope::broker)) {
    const std::string name{definition->name};
    if (!settings.exists(name) || protocol::find_feature(name)) continue;
    Synonyms synonyms;
    add_broker_synonyms(synonyms, broker, name);
    if (defaults_only) {
      if (!defaults.contains(name)) continue;
      settings.set(name, defaults.at(name));
      std::erase_if(synonyms, [](const auto& synonym) { return synonym.source == dynamic_broker; });
    }
    configs.push_back(describe_setting(settings, *definition, std::move(synonyms)));
  }
  return configs;
}

ErrorCode describe_resource(const Broker& broker, ConfigResource type, const std::string& name,
                            std::vector<DescribedConfig>& configs) {
  if (type == ConfigResource::topic) {
    if (!is_valid_topic_name(name)) return ErrorCode::invalid_topic_exception;
    const TopicImage* topic = broker.cluster->image().topic(name);
    if (!topic) return ErrorCode::unknown_topic_or_partition;
    configs = describe_topic_settings(broker, topic->config);
  } else if (type == ConfigResource::broker && (name.empty() || name == std::to_string(broker.id()))) {
    configs = describe_broker_settings(broker, name.empty());
  } else {
    return ErrorCode::invalid_request;
  }
  return ErrorCode::none;
}

}  // namespace

std::vector<DescribedConfig> describe_topic_settings(const Broker& broker, const ConfigMap& stated) {
  Settings settings = Settings::topic_defaults(broker.cluster->settings());
  for (const auto& [name, value] : stated) settings.set(name, value);
  std::vector<DescribedConfig> configs;
  for (const Definition* definition : definitions(protocol::Scope::topic)) {
    if (!settings.exists(definition->name)) continue;
    Synonyms synonyms;
    add_if_set(synonyms, &stated, std::string{definition->name}, on_topic);
    for (auto& synonym : inherited_synonyms(broker, definition->counterparts)) synonyms.push_back(std::move(synonym));
    configs.push_back(describe_setting(settings, *definition, std::move(synonyms)));
  }
  return configs;
}

DescribeConfigsResponse handle(Broker& broker, const RequestContext&, const protocol::DescribeConfigsRequest& request) {
  DescribeConfigsResponse response;
  for (const auto& asked : request.resources) {
    DescribeConfigsResponse::Resource& result = response.results.emplace_back();
    result.resource_type = asked.resource_type;
    result.resource_name = asked.resource_name;
    result.error_code = describe_resource(broker, static_cast<ConfigResource>(asked.resource_type), asked.resource_name,
                                          result.configs);
    if (const auto& keys = asked.configuration_keys; keys && !keys->empty()) {
      std::erase_if(result.configs, [&](const DescribedConfig& config) {
        return std::find(keys->begin(), keys->end(), config.name) == keys->end();
      });
    }
    if (request.include_synonyms) continue;
    for (DescribedConfig& config : result.configs) config.synonyms.clear();
  }
  return response;
}

}  // namespace klamm::broker
