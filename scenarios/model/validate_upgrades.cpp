// The steps that change a cluster's release or its feature levels. What is sure to be impossible is refused here, and
// what depends on the moment is refused as the step fires.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/model/in_effect.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Release;

// Null if that is not known before the step fires.
const ClusterSpec* cluster_under(const Scenario& scenario, const Target& target) {
  if (scenario.clusters.size() == 1) return &scenario.clusters.front();
  if (!target.partition.topic.empty()) return scenario.find_cluster(cluster_of(target.partition.topic));
  if (target.kind == Target::Kind::coordinator) return nullptr;
  return scenario.find_cluster(target.kind == Target::Kind::host ? cluster_of(target.name) : target.name);
}

const protocol::MetadataVersion& metadata_version_named(const Origin& at, const std::string& text) {
  for (const Release line : protocol::release_lines()) {
    if (const protocol::MetadataVersion* version = protocol::find_metadata_version(text, line)) return *version;
  }
  at.refuse(
      fmt::format("there is no version {}; write a release such as 4.1, or a name such as 4.1-IV1", in_quotes(text)));
}

}  // namespace

void set_upgrade(ScenarioBuilder& builder, const Origin& targets_at, const Origin& release_at, Step& step,
                 const Targets& targets, std::string_view release) {
  const Release to = release_named(release_at, release);
  step.arguments = Upgrade{to};
  for (const Target& target : targets) {
    const bool is_other_host =
        target.kind == Target::Kind::host && !builder.is(target.name, {Named::Kind::broker, Named::Kind::controller});
    if (is_other_host || target.kind == Target::Kind::client || target.kind == Target::Kind::clients) {
      targets_at.refuse(
          fmt::format("only brokers and controllers can be upgraded, not {}; a client keeps the release "
                      "that its 'client' names",
                      in_quotes(target.text())));
    }
    if (target.kind == Target::Kind::all) {
      step.targets.insert(step.targets.end(), {{Target::Kind::controllers}, {Target::Kind::brokers}});
    } else {
      step.targets.push_back(target);
    }
    const ClusterSpec* cluster = cluster_under(builder.scenario, target);
    if (cluster == nullptr || step.optional || builder.changes_metadata_version) continue;
    if (const std::string why = why_no_upgrade(*cluster, formatted_levels(*cluster), to); !why.empty())
      release_at.refuse(why);
  }
  builder.newest_upgrade = std::max(to, builder.newest_release());
}

void set_feature_change(ScenarioBuilder& builder, const Origin& at, Step& step, const ClusterSpec& cluster,
                        const StatedSettings& levels) {
  if (metadata_version_of(cluster) == nullptr && !step.optional) {
    at.refuse(fmt::format("Kafka {}{} has no feature levels; they came in 3.3, with KRaft",
                          builder.scenario.kafka.name(),
                          cluster.rules.has(protocol::Rule::zookeeper) ? " under ZooKeeper" : ""));
  }
  if (levels.empty()) at.refuse("name a feature and its level, as in {transaction.version: 2}");
  SetFeatures change{cluster.name, {}};
  for (const StatedSetting& stated : levels) {
    const protocol::Feature* feature = feature_named(stated);
    const std::string text = stated.value_at.word(stated.value(false));
    const std::string name{feature != nullptr ? feature->name : protocol::metadata_version_feature};
    const protocol::MetadataVersion* version =
        feature != nullptr ? nullptr : &metadata_version_named(stated.value_at, text);
    const int16_t level = feature != nullptr ? level_named(stated.value_at, *feature, text) : version->level;
    if (!change.levels.emplace(name, level).second) stated.name_at.fail("duplicate key " + in_quotes(stated.name));

    const Release added_in = feature != nullptr ? feature->added_in : protocol::find_release(version->line()).value();
    const Release line{added_in.major_number, added_in.minor_number, 0};
    if (level > 0 && line > builder.newest_release() && !step.optional) {
      stated.name_at.fail(fmt::format("Kafka {} has no {} {}; it came in {}.{}, so upgrade the cluster first",
                                      builder.newest_release().name(), name, protocol::level_text(name, level),
                                      line.major_number, line.minor_number));
    }
    if (feature != nullptr && !feature->is_modelled() && !cluster.real)
      builder.warn(stated.name_at.place, fmt::format("Klamm does not model '{}', so it has no effect", name));
    if (feature != nullptr && level == feature->top_level) builder.rules_turned_on.emplace(cluster.name, feature->rule);
    builder.changes_metadata_version |= feature == nullptr;
  }
  step.arguments = std::move(change);
}

}  // namespace klamm::scenarios
