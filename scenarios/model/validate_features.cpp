// A cluster's features. What Kafka's storage tool would not format is refused.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "protocol/settings/definitions.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Feature;
using protocol::metadata_version_feature;
using protocol::MetadataVersion;

bool is_feature(std::string_view name) {
  return name == metadata_version_feature || protocol::find_feature(name) != nullptr;
}

std::string kafka_of(const ClusterSpec& cluster) {
  return fmt::format("Kafka {}{}", cluster.settings.release().name(),
                     cluster.rules.has(protocol::Rule::zookeeper) ? " under ZooKeeper" : "");
}

std::string checked_metadata_version(const Origin& at, const ClusterSpec& cluster, const std::string& text) {
  const protocol::Release release = cluster.settings.release();
  if (metadata_version_of(cluster) == nullptr)
    at.refuse(fmt::format("{} has none; it came in 3.3, with KRaft", kafka_of(cluster)));
  const MetadataVersion* version = protocol::find_metadata_version(text, release);
  if (version == nullptr) {
    const auto known = protocol::metadata_versions(release);
    at.refuse(fmt::format("{} has no version {}; its own run from {} to {}", kafka_of(cluster), in_quotes(text),
                          known.front().name, known.back().name));
  }
  if (cluster.log_directories().size() > 1 && !protocol::allows_several_directories(*version, release))
    at.refuse(fmt::format("brokers with several log.dirs do not start on {}; they need 3.7-IV2", version->name));
  return std::string{version->name};
}

std::string checked_level(ScenarioBuilder& builder, const StatedSetting& stated, const ClusterSpec& cluster,
                          const Feature& feature, const std::string& text) {
  const int16_t level = level_named(stated.value_at, feature, text);
  if (!has_feature(cluster, feature)) {
    // Off is what it is there anyway, so the same file serves to compare releases.
    if (level == 0) return "0";
    stated.name_at.fail(fmt::format("{} has no feature '{}'; it came in {}.{}, with KRaft", kafka_of(cluster),
                                    feature.name, feature.added_in.major_number, feature.added_in.minor_number));
  }
  if (cluster.real && feature.name == "kraft.version" && level > 0)
    stated.value_at.refuse("real brokers cannot have it, since Klamm gives them a fixed set of voters");
  if (!cluster.real && !feature.is_modelled())
    builder.warn(stated.name_at.place, fmt::format("Klamm does not model '{}', so it has no effect", feature.name));
  return std::to_string(level);
}

void set_feature(ScenarioBuilder& builder, ClusterSpec& cluster, const std::string& name, const StatedSetting& stated) {
  const Feature* feature = feature_named(stated);
  const std::string text = stated.value_at.word(stated.value(false));
  const std::string level = feature != nullptr ? checked_level(builder, stated, cluster, *feature, text)
                                               : checked_metadata_version(stated.value_at, cluster, text);
  if (feature != nullptr && feature->is_also_a_setting() && cluster.settings.is_stated(name) &&
      cluster.settings.text(name) != level) {
    stated.value_at.refuse(
        fmt::format("'config' gives this feature the level {}; state it only here", cluster.settings.text(name)));
  }
  cluster.features[name] = level;
}

}  // namespace

const Feature* feature_named(const StatedSetting& stated) {
  const std::string name = lower_case(trim(stated.name));
  if (is_feature(name)) return protocol::find_feature(name);
  std::vector<std::string_view> names = words_of(protocol::known_features(), &Feature::name);
  names.push_back(metadata_version_feature);
  stated.name_at.fail("unknown feature " + in_quotes(name) +
                      (stated.if_unknown.empty() ? suggestion(name, names) : stated.if_unknown));
}

int16_t level_named(const Origin& at, const Feature& feature, const std::string& text) {
  int16_t level = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), level);
  if (error != std::errc{} || end != text.data() + text.size() || level < 0 || level > feature.top_level)
    at.refuse(fmt::format("there is no level {}; they run from 0 to {}", in_quotes(text), feature.top_level));
  return level;
}

bool is_only_a_feature(std::string_view name) {
  return is_feature(name) && protocol::find_definition(protocol::Scope::broker, name) == nullptr;
}

void set_features(ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster, const StatedSettings& features) {
  std::map<std::string, StatedSetting> by_name;
  for (const StatedSetting& stated : features) {
    if (!by_name.emplace(lower_case(trim(stated.name)), stated).second)
      stated.name_at.fail("duplicate key " + in_quotes(stated.name));
  }
  for (SettingOverride& override : builder.overrides) {
    if ((override.target != "cluster" && override.target != cluster.name) || !is_feature(override.key)) continue;
    // `configure` has taken the two that `config` can state.
    if (!is_only_a_feature(override.key) && !by_name.contains(override.key)) continue;
    override.found_target = override.took_effect = true;
    const Origin flag = Origin{override.place}.labelled(override.key);
    by_name.insert_or_assign(override.key, stated_at(flag, {{override.key, override.value}}).front());
  }
  for (const auto& [name, stated] : by_name) set_feature(builder, cluster, name, stated);
  for (const Feature& feature : protocol::known_features()) {
    if (level_of(cluster, feature) == 0 || feature.can_be_on(*metadata_version_of(cluster))) continue;
    const auto stated = by_name.find(std::string{feature.name});
    (stated != by_name.end() ? stated->second.name_at : at)
        .fail(fmt::format("{} needs {} {} or later, and the cluster has {}", feature.name, metadata_version_feature,
                          feature.needs, metadata_version_of(cluster)->name));
  }
  protocol::follow_levels(cluster.rules, formatted_levels(cluster));
}

}  // namespace klamm::scenarios
