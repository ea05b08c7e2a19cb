#include "scenarios/advice/advice_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "clients/consumer/consumer_config.h"
#include "clients/producer/producer_config.h"
#include "clients/share/share_config.h"
#include "protocol/settings/definitions.h"
#include "scenarios/advice/advice.h"
#include "scenarios/file/read/node.h"
#include "scenarios/file/reader.h"
#include "scenarios/file/writer.h"
#include "scenarios/model/in_effect.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using Kind = Configurable::Kind;
using protocol::Scope;
using protocol::Settings;

constexpr std::string_view step_list_keys[] = {"steps", "meanwhile"};

std::string_view librdkafka_name(std::string_view java_name) {
  if (java_name == "max.request.size") return "message.max.bytes";
  return java_name == "delivery.timeout.ms" ? "message.timeout.ms" : java_name;
}

std::string_view own_name(const Configurable& owner, std::string_view name) {
  return owner.is_librdkafka() ? librdkafka_name(name) : name;
}

// The wire does not tell which library a real client uses.
std::string note_for_librdkafka(std::string_view java_name) {
  const std::string_view name = librdkafka_name(java_name);
  if (protocol::find_definition(Scope::librdkafka, name) == nullptr) return " (Java only)";
  return name == java_name ? "" : fmt::format(" (librdkafka: {})", name);
}

bool is_client(const Configurable& owner) { return owner.kind == Kind::producer || owner.kind == Kind::consumer; }

std::string label_of(const Configurable& owner, std::string_view nodes) {
  if (owner.kind == Kind::brokers)
    return fmt::format("the {}{}{}", nodes, owner.name.empty() ? "" : " of ", owner.name);
  return is_client(owner) && owner.path.size() > 2 ? "the producer of " + owner.name : owner.name;
}

std::string setting_json(const std::string& value) { return json_text(as_value(SourceText{"advice", value})); }

std::vector<Step> stated_steps(const std::vector<Step>& steps) {
  std::vector<Step> stated;
  std::ranges::copy_if(steps, std::back_inserter(stated), [](const Step& step) { return !step.drawn; });
  return stated;
}

std::string steps_json(const std::vector<Step>& steps) {
  const SourceText source{"advice", fmt::format("[{}]", fmt::join(mapped(steps, &Step::text), ", "))};
  return json_text(parse_document(source));
}

// What the step states for that topic, if anything.
Settings* settings_in(Step& step, std::string_view topic) {
  if (auto* created = std::get_if<TopicSpec>(&step.arguments))
    return created->name == topic ? &created->settings : nullptr;
  auto* altered = std::get_if<AlterConfig>(&step.arguments);
  return altered != nullptr && altered->topic == topic ? &altered->settings : nullptr;
}

// None if the file is refused.
std::optional<size_t> warnings_of(const std::string& file, const Overrides& overrides) {
  try {
    return read_scenario(file, "advice", overrides).warnings.size();
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

}  // namespace

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string fix_text(std::span<const check::Change> changes) {
  nlohmann::ordered_json fix;
  for (const check::Change& change : changes) {
    nlohmann::ordered_json* place = &fix;
    for (const std::string& key : change.path) place = &(*place)[key];
    *place = nlohmann::ordered_json::parse(change.value);
  }
  return fix.dump();
}

Path below(Path path, const Path& keys) {
  path.insert(path.end(), keys.begin(), keys.end());
  return path;
}

Configurable* AdviceBuilder::find(Kind kind, std::string_view name) {
  const auto found = std::ranges::find_if(
      configurables_, [&](const Configurable& each) { return each.kind == kind && each.name == name; });
  return found == configurables_.end() ? nullptr : &*found;
}

Configurable& AdviceBuilder::producer(const std::string& client) {
  if (Configurable* known = find(Kind::producer, client)) return *known;
  if (const ProducerSpec* spec = scenario.find_producer(client))
    return add({Kind::producer, client, {"producers", client}, spec->settings, spec});
  if (const MirrorSpec* spec = scenario.find_mirror(client))
    return add({Kind::producer, client, {"mirrors", client, "output"}, spec->producer_settings, spec});
  if (const ConsumerSpec* spec = scenario.find_consumer(client); spec != nullptr && spec->output)
    return add({Kind::producer, client, {"consumers", client, "output"}, spec->output->settings, spec});
  Settings on_wire{Scope::producer};
  for (const Postmortem::Producer& seen : run.producers) {
    if (seen.client == client && std::abs(seen.acks) <= 1) on_wire.set("acks", std::to_string(seen.acks));
  }
  return add({Kind::producer, client, {}, on_wire});
}

Configurable& AdviceBuilder::consumer(const std::string& client) {
  if (Configurable* known = find(Kind::consumer, client)) return *known;
  if (const ConsumerSpec* spec = scenario.find_consumer(client))
    return add({Kind::consumer, client, {"consumers", client}, spec->settings, spec});
  if (const MirrorSpec* spec = scenario.find_mirror(client))
    return add({Kind::consumer, client, {"mirrors", client}, spec->settings, spec});
  Settings on_wire{Scope::consumer};
  if (run.speaks_consumer_protocol(client)) on_wire.set("group.protocol", "consumer");
  return add({Kind::consumer, client, {}, on_wire});
}

const ClusterSpec& AdviceBuilder::cluster_spec(std::string_view cluster) const {
  const ClusterSpec* spec = scenario.find_cluster(cluster);
  return spec != nullptr ? *spec : scenario.clusters.front();
}

Configurable& AdviceBuilder::brokers(std::string_view cluster) {
  const ClusterSpec& spec = cluster_spec(cluster);
  if (Configurable* known = find(Kind::brokers, spec.name)) return *known;
  const Path path = spec.name.empty() ? Path{"cluster"} : Path{"clusters", spec.name};
  return add({Kind::brokers, spec.name, path, settings_in_effect(spec)});
}

Configurable& AdviceBuilder::topic(const std::string& name) {
  if (Configurable* known = find(Kind::topic, name)) return *known;
  Configurable added{Kind::topic, name, {}, Settings::topic_defaults(brokers(cluster_of(name)).settings)};
  if (const TopicSpec* spec = scenario.find_topic(name)) {
    added.settings.merge(spec->settings);
    added.path = {"topics", name};
  }
  for (Step& step : steps()) {
    const Settings* stated = settings_in(step, name);
    if (stated == nullptr) continue;
    added.settings.merge(*stated);
    if (step.verb == Verb{"create_topic"}) added.path = {"topics", name};
  }
  const Postmortem::Topic known = run.topic(name);
  added.follows_brokers =
      added.path.empty() && (!known.exists || known.auto_created || known.internal || !scenario.mirrors.empty());
  return add(std::move(added));
}

const ProducerSpec* AdviceBuilder::producer_spec(const Configurable& client) const {
  return scenario.find_producer(client.name);
}

const ConsumerSpec* AdviceBuilder::consumer_spec(const Configurable& client) const {
  return client.is_real() ? nullptr : scenario.find_consumer(client.name);
}

void AdviceBuilder::set(Configurable& owner, std::string_view name, const std::string& value) {
  name = own_name(owner, name);
  if (!owner.settings.exists(name)) return;
  const bool is_known = !owner.is_real() || owner.settings.is_stated(name);
  if (!is_known || owner.settings.text(name) != value) state(owner, "set", name, value);
}

void AdviceBuilder::raise(Configurable& owner, std::string_view name, int64_t least) {
  name = own_name(owner, name);
  if (!owner.settings.exists(name)) return;
  least = std::min(least, protocol::find_definition(owner.settings.scope(), name)->max);
  if (owner.is_real() || owner.settings.integer(name) < least) state(owner, "raise", name, std::to_string(least));
}

void AdviceBuilder::lower(Configurable& owner, std::string_view name, int64_t most) {
  name = own_name(owner, name);
  if (!owner.settings.exists(name)) return;
  most = std::max(most, protocol::find_definition(owner.settings.scope(), name)->min);
  if (owner.is_real() || owner.settings.integer(name) > most) state(owner, "lower", name, std::to_string(most));
}

void AdviceBuilder::state(Configurable& owner, std::string_view verb, std::string_view name, const std::string& value) {
  owner.settings.set(name, value);
  Configurable* holder = &owner;
  if (owner.follows_brokers) {
    const std::string_view counterparts = protocol::find_definition(Scope::topic, name)->counterparts;
    name = counterparts.substr(0, counterparts.find('|'));
    holder = &brokers(cluster_of(owner.name));
  }
  // Counts that brokers state win over the controller's.
  const bool is_of_controllers = holder->kind == Kind::brokers &&
                                 !is_listed(name, "default.replication.factor num.partitions") &&
                                 is_up_to_controller_config(cluster_spec(holder->name), name);
  std::string item = fmt::format("{}{}{}", name, verb == "set" ? "=" : " to ", value);
  if (holder->is_real()) {
    reaches_outside_ = true;
    if (is_client(owner)) item += note_for_librdkafka(name);
  } else if (holder->kind == Kind::topic) {
    state_for_topic(owner.name, name, value);
  } else {
    // The file may have `output: TOPIC`, which a map replaces.
    if (const ConsumerSpec* pipeline = owner.kind == Kind::producer ? consumer_spec(owner) : nullptr)
      change(below(owner.path, {"topic"}), json_string(pipeline->output->topic));
    change(below(holder->path, {is_of_controllers ? "controller_config" : "config", std::string{name}}),
           setting_json(value));
  }
  const std::string label = label_of(*holder, is_of_controllers ? "controllers" : "brokers");
  const auto same =
      std::ranges::find_if(clauses_, [&](const Clause& each) { return each.verb == verb && each.owner == label; });
  Clause& clause = same != clauses_.end() ? *same : clauses_.emplace_back(Clause{std::string{verb}, label, {}});
  // Several topics may follow the same brokers.
  if (std::ranges::count(clause.items, item) == 0) clause.items.push_back(item);
}

void AdviceBuilder::state_for_topic(const std::string& topic, std::string_view name, const std::string& value) {
  if (scenario.find_topic(topic) != nullptr)
    change({"topics", topic, "config", std::string{name}}, setting_json(value));
  for (Step& step : steps()) {
    Settings* stated = settings_in(step, topic);
    if (stated != nullptr && (step.verb == Verb{"create_topic"} || stated->is_stated(name))) stated->set(name, value);
  }
}

void AdviceBuilder::have(const Configurable& client, std::string_view deed, const Path& key, const std::string& json) {
  const std::string words = fmt::format("have {} {}", client.name, deed);
  if (client.is_real()) return tell(words);
  std::string shown = json;
  std::erase(shown, '"');
  change(below({client.path[0], client.name}, key), json,
         fmt::format("{} (`{}: {}`)", words, fmt::join(key, "."), shown));
}

void AdviceBuilder::change(Path path, std::string json, std::string words) {
  check::Change added{std::move(path), std::move(json)};
  if (std::ranges::count(changes_, added) > 0) return;
  changes_.push_back(std::move(added));
  if (!words.empty()) describe(std::move(words));
}

void AdviceBuilder::tell(std::string words) {
  reaches_outside_ = true;
  describe(std::move(words));
}

std::span<std::vector<Step>> AdviceBuilder::step_lists() {
  if (step_lists_.empty()) step_lists_ = {stated_steps(scenario.steps), stated_steps(scenario.meanwhile)};
  return step_lists_;
}

void AdviceBuilder::describe(std::string words) {
  const auto says_so = [&](const Clause& clause) { return clause.items.front() == words; };
  if (std::ranges::none_of(clauses_, says_so)) clauses_.push_back({{}, {}, {std::move(words)}});
}

bool AdviceBuilder::clients_would_start() const {
  return std::ranges::none_of(configurables_, [this](const Configurable& each) {
    if (each.spec == nullptr) return false;
    const clients::ClientConfig config{each.settings, each.spec->rules};
    if (const ConsumerSpec* consumer = consumer_spec(each);
        each.kind == Kind::consumer && consumer != nullptr && consumer->shares)
      return clients::share_config_conflict(config).has_value();
    return (each.kind == Kind::producer ? clients::producer_config_conflict(config)
                                        : clients::consumer_config_conflict(config))
        .has_value();
  });
}

// Another release or another number of hosts can clash with anything in the file. Reading it again takes as long as a
// short run, so other changes go without.
bool AdviceBuilder::reader_accepts() const {
  const auto is_far_reaching = [](const check::Change& change) {
    const std::string& key = change.path.back();
    return key == "kafka" || key == "client" || key == "mode" || key == "brokers" || key == "controllers";
  };
  // No file can hold the hosts of a C++ test.
  if (std::ranges::none_of(changes_, is_far_reaching) || !scenario.test_hosts.empty()) return true;
  const std::string file = write_scenario(scenario);
  Overrides overrides{.allow_exec = true, .served = true};
  const std::optional<size_t> before = warnings_of(file, overrides);
  overrides.fixed = true;
  const std::optional<size_t> after = warnings_of(fmt::format("{}fix: {}\n", file, fix_text(changes_)), overrides);
  return !before || (after && *after <= *before);
}

std::string AdviceBuilder::sentence() const {
  std::string text;
  for (size_t index = 0; index < clauses_.size(); ++index) {
    const Clause& clause = clauses_[index];
    const bool goes_on =
        index + 1 < clauses_.size() && !clause.verb.empty() && clauses_[index + 1].owner == clause.owner;
    if (index > 0) text += index + 1 == clauses_.size() ? ", and " : ", ";
    const std::string items = list_text(clause.items, clause.items.size());
    text +=
        clause.verb.empty() ? items : fmt::format("{} {}{}", clause.verb, items, goes_on ? "" : " on " + clause.owner);
  }
  return capitalised(text) + ".";
}

void AdviceBuilder::write_to(check::Finding& finding) {
  for (size_t index = 0; index < step_lists_.size(); ++index) {
    if (step_lists_[index] != stated_steps(index == 0 ? scenario.steps : scenario.meanwhile))
      change({std::string{step_list_keys[index]}}, steps_json(step_lists_[index]));
  }
  const std::string start = preface_.empty() ? "" : preface_ + " ";
  if (empty() || !clients_would_start() || !reader_accepts()) {
    finding.advice = last_resort_.empty() ? "No cure is known." : "No setting is known to cure this. " + last_resort_;
    return;
  }
  finding.advice = start + sentence();
  if (!reaches_outside_) finding.changes = std::move(changes_);
}

}  // namespace klamm::scenarios
