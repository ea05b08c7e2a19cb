#include "search/upgrade_steps.h"

#include <algorithm>

#include "scenarios/model/in_effect.h"
#include "search/draw.h"

namespace klamm::search {
namespace {

using protocol::Release;
using scenarios::ClusterSpec;
using scenarios::Scenario;
using scenarios::Step;
using scenarios::Target;
using scenarios::Verb;

bool may_happen(const Scenario& scenario, Verb verb) {
  return std::ranges::count(scenario.faults->kinds, verb) > 0 ||
         scenario.any_step([&](const Step& step) { return step.verb == verb; });
}

bool starts_on(Release release, const Scenario& scenario, const ClusterSpec& cluster) {
  const protocol::FeatureLevels levels = formatted_levels(cluster);
  const auto takes = [&](const protocol::Settings& settings, const scenarios::OtherSettings& others) {
    return !scenarios::settings_on(release, settings, others).refusal;
  };
  return why_no_upgrade(cluster, levels, release).empty() &&
         protocol::first_unsupported(levels, protocol::supported_features(release)).empty() &&
         takes(cluster.settings, cluster.other_settings) &&
         takes(settings_of_controllers(cluster), cluster.other_controller_settings) &&
         std::ranges::all_of(scenario.topics,
                             [&](const scenarios::TopicSpec& topic) { return takes(topic.settings, {}); });
}

// Oldest first. An older release than the cluster's own might lack what its clients need.
std::vector<Release> later_releases(const Scenario& scenario, const ClusterSpec& cluster) {
  std::vector<Release> releases;
  for (const Release line : protocol::release_lines()) {
    if (line >= scenario.kafka && starts_on(line, scenario, cluster)) releases.push_back(line);
  }
  return releases;
}

}  // namespace

std::optional<Step> draw_upgrade(const Scenario& scenario, const Victims& victims) {
  std::vector<Victim> nodes = victims.all;
  std::erase_if(nodes, [](const Victim& victim) {
    return victim.kind != Victim::Kind::broker && victim.kind != Victim::Kind::controller;
  });
  if (nodes.empty()) return std::nullopt;
  const Victim victim = draw_one(nodes);
  const ClusterSpec& cluster = *victim.cluster;
  const std::vector<Release> releases = later_releases(scenario, cluster);
  if (releases.empty()) return std::nullopt;
  // Going back just as a level is raised would leave a node that cannot start.
  const Release to = may_happen(scenario, Verb{"set_features"}) ? releases.back() : draw_one(releases);
  Step step{.verb = Verb{"upgrade"},
            .targets = {victim.target},
            .arguments = scenarios::Upgrade{to},
            .max_down = scenario.faults->max_down};
  if (victims.any_broker && draw_chance(70)) {
    step.targets = {{Target::Kind::brokers, cluster.name}};
    if (std::ranges::count(nodes, Victim::Kind::controller, &Victim::kind) > 0 && draw_chance(80))
      step.targets.insert(step.targets.begin(), {Target::Kind::controllers, cluster.name});
  }
  return step;
}

std::optional<Step> draw_feature_change(const Scenario& scenario) {
  const ClusterSpec& cluster = scenario.clusters[draw_between(0, std::ssize(scenario.clusters) - 1)];
  const protocol::MetadataVersion* formatted = metadata_version_of(cluster);
  if (formatted == nullptr) return std::nullopt;
  const std::vector<Release> later = later_releases(scenario, cluster);
  const bool counts_on_upgrade = may_happen(scenario, Verb{"upgrade"}) && !later.empty() && draw_chance(70);
  const Release newest = counts_on_upgrade ? later.back() : scenario.kafka;
  const int16_t last_level = protocol::metadata_versions(newest).back().level;
  scenarios::SetFeatures change{cluster.name, {}};
  for (const protocol::Feature& feature : protocol::known_features()) {
    if (!feature.is_modelled() || feature.added_in > newest || draw_chance(50)) continue;
    // Clients get by at any level of these two, and the others only ever rise.
    const bool may_fall = feature.rule == protocol::Rule::eligible_leader_replicas ||
                          feature.rule == protocol::Rule::epoch_bump_per_transaction;
    change.levels.emplace(feature.name, may_fall ? draw_between(0, feature.top_level) : feature.top_level);
  }
  if (change.levels.empty() || draw_chance(50))
    change.levels.emplace(protocol::metadata_version_feature,
                          draw_chance(70) ? last_level : draw_between(formatted->level, last_level));
  return Step{.verb = Verb{"set_features"}, .arguments = std::move(change)};
}

}  // namespace klamm::search
