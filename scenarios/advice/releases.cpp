// The cure that is a later release, or a feature of this one.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/advice/cures.h"
#include "scenarios/model/in_effect.h"

namespace klamm::scenarios {
namespace {

using protocol::Release;
using protocol::Rule;

bool is_of_clients_alone(Rule rule) {
  return rule == Rule::delivery_timeout || rule == Rule::no_records_after_revoking_commit;
}

bool is_of_clients(Rule rule) {
  return is_of_clients_alone(rule) || rule == Rule::consumer_detects_truncation ||
         rule == Rule::generation_fences_transactional_commit || rule == Rule::epoch_bump_per_transaction ||
         rule == Rule::idempotence_and_transactions;
}

std::optional<Release> first_release_with(Rule rule, Release from) {
  for (const Release line : protocol::release_lines()) {
    if (line >= from && protocol::Rules{line}.has(rule)) return line;
  }
  return std::nullopt;
}

void raise_feature(AdviceBuilder& advice, const Configurable& brokers, std::string_view name, std::string_view level,
                   const std::string& json) {
  advice.change(
      below(brokers.path, {"features", std::string{name}}), json,
      fmt::format("raise the feature {} to {}{}", name, level, brokers.name.empty() ? "" : " in " + brokers.name));
}

void raise_metadata_version(AdviceBuilder& advice, const Configurable& brokers, Release release) {
  const std::string_view name = protocol::metadata_versions(release).back().name;
  raise_feature(advice, brokers, protocol::metadata_version_feature, name, json_string(name));
}

void turn_on(AdviceBuilder& advice, const Configurable& brokers, const protocol::Feature& feature) {
  const ClusterSpec& spec = advice.cluster_spec(brokers.name);
  if (level_of(spec, feature) == feature.top_level) return;
  const std::string level = std::to_string(feature.top_level);
  raise_feature(advice, brokers, feature.name, level, level);
  // The two spellings must agree.
  if (spec.settings.is_stated(feature.name))
    advice.change(below(brokers.path, {"config", std::string{feature.name}}), level);
}

// With eligible leader replicas the controllers' minimum counts, and it may be the lower one.
void keep_minimum_of_brokers(AdviceBuilder& advice, const Configurable& brokers) {
  const std::string name = "min.insync.replicas";
  const ClusterSpec& spec = advice.cluster_spec(brokers.name);
  const int64_t minimum = brokers.settings.integer(name);
  if (!spec.controller_settings || spec.controller_settings->integer(name) == minimum) return;
  advice.change(below(brokers.path, {"controller_config", name}), std::to_string(minimum),
                fmt::format("set {}={} on the controllers first", name, minimum));
}

// Where a step turns the feature off.
bool keep_feature(AdviceBuilder& advice, const ClusterSpec& spec, const protocol::Feature& feature) {
  bool is_lowered = false;
  const std::string name{feature.name};
  for (Step& step : advice.steps()) {
    auto* change = std::get_if<SetFeatures>(&step.arguments);
    if (change == nullptr || change->cluster != spec.name || !change->levels.contains(name)) continue;
    is_lowered |= std::exchange(change->levels.at(name), feature.top_level) < feature.top_level;
  }
  if (is_lowered) advice.describe(fmt::format("leave the feature {} at {}", name, feature.top_level));
  return is_lowered;
}

// Where the steps bring every node to a release that has the rule, and leave the level that it hangs on.
bool finish_upgrade(AdviceBuilder& advice, const ClusterSpec& spec, Rule rule) {
  const protocol::MetadataVersion* version = metadata_version_of(spec);
  if (version == nullptr || !protocol::hangs_on_features(rule)) return false;
  const protocol::Feature* feature = protocol::feature_behind(rule);
  std::vector<Step>& steps = advice.step_lists().front();
  std::vector<Target::Kind> left{Target::Kind::brokers};
  if (!spec.combined) left.push_back(Target::Kind::controllers);
  Release oldest = protocol::release_lines().back();
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    const auto* upgrade = std::get_if<Upgrade>(&step->arguments);
    if (upgrade == nullptr || upgrade->to <= advice.scenario.kafka || !protocol::Rules{upgrade->to}.has(rule)) continue;
    oldest = std::min(oldest, upgrade->to);
    for (const Target& target : step->targets) {
      if (target.name.empty() || target.name == spec.name) std::erase(left, target.kind);
    }
    if (!left.empty()) continue;
    SetFeatures change{spec.name, {}};
    if (feature == nullptr || !feature->can_be_on(*version))
      change.levels.emplace(protocol::metadata_version_feature, protocol::metadata_versions(oldest).back().level);
    if (feature != nullptr) change.levels.emplace(feature->name, feature->top_level);
    std::string levels;
    for (const auto& [name, level] : change.levels)
      levels += fmt::format("{}{} to {}", levels.empty() ? "" : " and ", name, protocol::level_text(name, level));
    steps.insert(step + 1, Step{.verb = Verb{"set_features"}, .arguments = std::move(change)});
    advice.describe(fmt::format("finish the upgrade: raise {}, with kafka-features", levels));
    return true;
  }
  return false;
}

void upgrade_brokers(AdviceBuilder& advice, Rule rule, std::string_view cluster) {
  const Configurable& brokers = advice.brokers(cluster);
  const ClusterSpec& spec = advice.cluster_spec(brokers.name);
  const protocol::Rules& rules = spec.rules;
  const protocol::Feature* feature = protocol::feature_behind(rule);
  if ((feature != nullptr && keep_feature(advice, spec, *feature)) || rules.has(rule)) return;
  if (rule == Rule::eligible_leader_replicas) keep_minimum_of_brokers(advice, brokers);
  const auto raises_it = [&](const Step& step) {
    const auto* change = std::get_if<SetFeatures>(&step.arguments);
    return change != nullptr && feature != nullptr && change->levels.contains(std::string{feature->name});
  };
  // The advice so far may have added that step.
  if (std::ranges::any_of(advice.steps(), raises_it) && !advice.scenario.any_step(raises_it)) return;
  if (!advice.scenario.any_step(raises_it) && finish_upgrade(advice, spec, rule)) return;
  const protocol::MetadataVersion* version = metadata_version_of(spec);
  if (feature != nullptr && has_feature(spec, *feature)) {
    if (!feature->can_be_on(*version)) raise_metadata_version(advice, brokers, advice.scenario.kafka);
    return turn_on(advice, brokers, *feature);
  }
  const std::optional<Release> release = first_release_with(rule, advice.scenario.kafka);
  if (!release) return;
  if (!protocol::Rules{advice.scenario.kafka}.has(rule))
    advice.change({"kafka"}, json_string(release->name()), fmt::format("use Kafka {} or later", release->name()));
  // What the file states would outlast the upgrade.
  if (spec.features.contains(std::string{protocol::metadata_version_feature}) && !protocol::comes_with(rule, *version))
    raise_metadata_version(advice, brokers, std::max(*release, advice.scenario.kafka));
  if (feature != nullptr && spec.features.contains(std::string{feature->name})) turn_on(advice, brokers, *feature);
  const bool keeps_zookeeper =
      rule != Rule::isr_checks_broker_epoch &&
      protocol::Settings{protocol::Scope::broker, *release}.exists("zookeeper.session.timeout.ms");
  if (rules.has(Rule::zookeeper) && !keeps_zookeeper)
    advice.change(below(brokers.path, {"mode"}), json_string("kraft"), "move from ZooKeeper to KRaft");
}

}  // namespace

void upgrade_for(AdviceBuilder& advice, Rule rule, std::string_view cluster, Configurable* client) {
  if (!is_of_clients_alone(rule)) upgrade_brokers(advice, rule, cluster);
  if (client == nullptr || client->spec == nullptr || client->is_librdkafka() || !is_of_clients(rule)) return;
  const Release own = client->spec->rules.release();
  const bool follows_brokers = own == advice.scenario.kafka && !is_of_clients_alone(rule);
  const std::optional<Release> release = first_release_with(rule, own);
  if (!release || protocol::Rules{own}.has(rule)) return;
  if (!follows_brokers) advice.have(*client, "use a later client", {"client"}, json_string("java " + release->name()));
  protocol::Settings later{client->settings.scope(), *release};
  later.merge(client->settings);
  client->settings = later;
}

}  // namespace klamm::scenarios
