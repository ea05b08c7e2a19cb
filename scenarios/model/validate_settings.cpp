// Releases, bugs, the kinds of client, and Kafka's settings.
#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "clients/producer/producer_config.h"
#include "protocol/settings/definitions.h"
#include "scenarios/model/spellings.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

bool is_for_real_brokers(const ScenarioBuilder& builder, protocol::Scope scope) {
  return builder.real && (scope == protocol::Scope::broker || scope == protocol::Scope::topic);
}

// Returns whether the setting has an effect.
bool set_one(ScenarioBuilder& builder, const Place& place, protocol::Settings& settings, OtherSettings& others,
             const std::string& key, const std::string& value, bool is_of_nodes) {
  try {
    settings.set(key, value);
  } catch (const protocol::BadSetting& error) {
    throw BadInput(place, error.what());
  }
  check_tiering_switch(builder, place, settings, key, value);
  const protocol::Definition* definition = protocol::find_definition(settings.scope(), key);
  if (is_for_real_brokers(builder, settings.scope())) {
    check_real_setting(place, key, value);
    if (settings.exists(key)) return true;
    std::erase_if(others, [&](const auto& other) { return other.first == key; });
    others.emplace_back(
        key, definition != nullptr ? protocol::canonical_value(*definition, settings.release(), value) : value);
    return true;
  }
  if (definition == nullptr) {
    builder.warn(place, fmt::format("Klamm does not model {}, so it has no effect", in_quotes(key)));
  } else if (!settings.exists(key)) {
    // To play it as classic would mislead.
    if (key == "group.protocol" && equal_ignoring_case(trim(value), "consumer"))
      throw BadInput(place, clients::consumer_protocol_refusal(settings.release()));
    const bool removed = definition->removed_in <= settings.release();
    const protocol::Release& changed = removed ? definition->removed_in : definition->added_in;
    std::erase_if(others, [&](const auto& other) { return other.first == key; });
    if (is_of_nodes) others.emplace_back(key, protocol::canonical_value(*definition, settings.release(), value));
    builder.warn(place, fmt::format("Kafka {} ignores '{}'; it was {} in {}.{}", settings.release().name(), key,
                                    removed ? "removed" : "added", changed.major_number, changed.minor_number));
  }
  return settings.exists(key);
}

// An address that names no broker could never be reached.
void check_bootstrap_servers(const ScenarioBuilder& builder, const ClientSpec& client,
                             const protocol::Settings& settings) {
  for (const std::string& address : settings.list("bootstrap.servers")) {
    const std::string host = address.substr(0, address.find(':'));
    if (builder.is(host, {Named::Kind::broker}) && address == host + ":9092") continue;
    const std::vector<std::string_view> brokers = builder.names_of({Named::Kind::broker});
    const std::string_view near = nearest(host, brokers);
    throw BadInput(client.place, fmt::format("bootstrap.servers of {}: no simulated broker listens there; leave it "
                                             "out, or write addresses such as '{}:9092'",
                                             in_quotes(client.name), near.empty() ? brokers.front() : near));
  }
}

}  // namespace

StatedSettings stated_at(const Origin& at, const std::map<std::string, std::string>& config) {
  StatedSettings stated;
  stated.reserve(config.size());
  for (const auto& entry : config)
    stated.push_back({at, at, entry.first, [entry](bool /*is_list*/) { return entry.second; }});
  return stated;
}

OtherSettings configure(ScenarioBuilder& builder, protocol::Settings& settings, const StatedSettings& config,
                        std::initializer_list<std::string_view> targets) {
  const protocol::Scope scope = settings.scope();
  std::map<std::string, const StatedSetting*> seen;
  OtherSettings others;
  const bool is_of_nodes = scope == protocol::Scope::broker && targets.size() > 0;
  for (const StatedSetting& stated : config) {
    const std::string written{trim(stated.name)};
    const std::string key = protocol::is_unmodelled(scope, written) ? written : lower_case(written);
    const protocol::Definition* definition = protocol::find_definition(scope, key);
    if (scope == protocol::Scope::broker && is_only_a_feature(key))
      stated.name_at.fail(in_quotes(written) + " is no setting, but a feature; state it in the cluster's 'features'");
    if (definition == nullptr && !protocol::is_unmodelled(scope, key)) {
      stated.name_at.fail(stated.if_unknown.empty() ? protocol::explain_unknown_setting(scope, written)
                                                    : "unknown setting " + in_quotes(written) + stated.if_unknown);
    }
    if (const auto [first, is_new] = seen.emplace(definition != nullptr ? definition->name : key, &stated); !is_new) {
      stated.name_at.fail(fmt::format("duplicate setting {}; it is the same as {} on line {}", in_quotes(written),
                                      in_quotes(first->second->name), first->second->name_at.place.line));
    }
    const Origin& blamed = definition != nullptr && settings.exists(key) ? stated.value_at : stated.name_at;
    const bool is_read = definition != nullptr || is_for_real_brokers(builder, scope);
    const bool may_be_list = definition == nullptr || definition->type == protocol::Definition::Type::list;
    set_one(builder, blamed.place, settings, others, key, is_read ? stated.value(may_be_list) : "", is_of_nodes);
  }
  for (SettingOverride& override : builder.overrides) {
    if (std::count(targets.begin(), targets.end(), override.target) == 0) continue;
    if (scope == protocol::Scope::broker && is_only_a_feature(override.key)) continue;
    // A group often has the name of its consumer, so the key says which is meant.
    if ((scope == protocol::Scope::group) != is_group_setting(override.key)) continue;
    override.found_target = true;
    if (set_one(builder, override.place, settings, others, override.key, override.value, is_of_nodes))
      override.took_effect = true;
  }
  return others;
}

protocol::Release release_named(const Origin& at, std::string_view text) {
  if (const std::optional<protocol::Release> release = protocol::find_release(text)) return *release;
  // The line that the text begins with, as 2.8 for "2.8.7" and 2.1 for "2.10", may be the one that was meant.
  std::string near;
  for (const protocol::Release& line : protocol::release_lines()) {
    if (text.find(line.name()) <= 1 || line.name() == std::string{text} + ".0")
      near = "; did you mean '" + line.name() + "'?";
  }
  at.refuse(fmt::format("unknown Kafka release {} (Klamm knows {} to {}){}", in_quotes(text),
                        protocol::release_lines().front().name(), protocol::release_lines().back().name(), near));
}

const protocol::Bug& bug_named(const Origin& at, std::string_view id) {
  for (const protocol::Bug& bug : protocol::known_bugs()) {
    if (folded(bug.id) == folded(id)) return bug;
  }
  const std::string word = at.word(id);
  at.fail(fmt::format("unknown bug {}{}", in_quotes(word),
                      suggestion(word, words_of(protocol::known_bugs(), &protocol::Bug::id))));
}

void switch_bug(Scenario& scenario, const protocol::Bug& bug, bool present) {
  std::erase_if(scenario.bugs, [&](const BugSwitch& each) { return each.id == bug.id; });
  scenario.bugs.push_back({std::string{bug.id}, present});
  std::ranges::sort(scenario.bugs, {},
                    [](const BugSwitch& each) { return protocol::find_bug(each.id) - protocol::known_bugs().data(); });
}

void choose_client(const ScenarioBuilder& builder, const Origin& at, std::string_view kind, protocol::Scope java_scope,
                   ClientSpec& spec) {
  const std::string text = lower_case(at.word(kind));
  constexpr std::string_view java = "java";
  const bool librdkafka = text == "librdkafka";
  protocol::Release release = builder.scenario.kafka;
  if (librdkafka) {
    release = protocol::default_release;
  } else if (text.starts_with("librdkafka")) {
    at.refuse("choosing a release of librdkafka is not supported yet; write 'librdkafka'");
  } else if (!text.starts_with(java)) {
    constexpr std::string_view kinds[] = {java, "librdkafka"};
    at.refuse(fmt::format("unknown client {}{}", in_quotes(text), suggestion(text, kinds)));
  } else if (text != java) {
    release = release_named(at, trim(text.substr(java.size())));
  }
  spec.settings = protocol::Settings{librdkafka ? protocol::Scope::librdkafka : java_scope, release};
  spec.rules = builder.with_bugs(protocol::Rules{release});
  spec.rules.set(protocol::Rule::librdkafka, librdkafka);
}

void check_producer_settings(const ScenarioBuilder& builder, const ClientSpec& client,
                             const protocol::Settings& settings) {
  check_bootstrap_servers(builder, client, settings);
  if (const std::optional<std::string> conflict = clients::producer_config_conflict({settings, client.rules})) {
    throw BadInput(client.place,
                   fmt::format("the producer of {} would not start: {}", in_quotes(client.name), *conflict));
  }
}

void check_consumer_settings(const ScenarioBuilder& builder, const ClientSpec& client) {
  check_bootstrap_servers(builder, client, client.settings);
  if (const std::optional<std::string> conflict = clients::consumer_config_conflict({client.settings, client.rules})) {
    throw BadInput(client.place,
                   fmt::format("the consumer of {} would not start: {}", in_quotes(client.name), *conflict));
  }
}

}  // namespace klamm::scenarios
