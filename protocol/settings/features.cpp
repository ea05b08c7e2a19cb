#include "protocol/settings/features.h"

#include <algorithm>
#include <string>

#include "protocol/settings/definitions.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

constexpr MetadataVersion all_metadata_versions[] = {
    {1, "3.0-IV1"},        {2, "3.1-IV0"},        {3, "3.2-IV0", true},  {4, "3.3-IV0"},        {5, "3.3-IV1", true},
    {6, "3.3-IV2", true},  {7, "3.3-IV3", true},  {8, "3.4-IV0", true},  {9, "3.5-IV0"},        {10, "3.5-IV1"},
    {11, "3.5-IV2", true}, {12, "3.6-IV0"},       {13, "3.6-IV1", true}, {14, "3.6-IV2", true}, {15, "3.7-IV0", true},
    {16, "3.7-IV1"},       {17, "3.7-IV2", true}, {18, "3.7-IV3"},       {19, "3.7-IV4"},       {20, "3.8-IV0"},
    {21, "3.9-IV0"},       {22, "4.0-IV0"},       {23, "4.0-IV1", true}, {24, "4.0-IV2"},       {25, "4.0-IV3"},
    {26, "4.1-IV0"},       {27, "4.1-IV1"},       {28, "4.2-IV0"},       {29, "4.2-IV1"},       {30, "4.3-IV0", true},
    {31, "4.4-IV0"},       {32, "4.4-IV1", true}, {33, "4.4-IV2", true},
};

constexpr Feature all_features[] = {
    {"eligible.leader.replicas.version", 1, {4, 0, 0}, "4.1-IV0", "4.0-IV1", Rule::eligible_leader_replicas},
    {"group.version", 1, {4, 0, 0}, "4.0-IV0", "", Rule::consumer_group_protocol},
    {"kraft.version", 1, {3, 9, 0}, ""},
    {"share.version", 1, {4, 1, 0}, "4.2-IV0", "", Rule::share_groups},
    {"streams.version", 1, {4, 2, 0}, "4.2-IV1"},
    {"transaction.version", 2, {4, 0, 0}, "4.0-IV2", "", Rule::epoch_bump_per_transaction},
};

const MetadataVersion* version_named(std::string_view name) {
  return std::ranges::find(all_metadata_versions, name, &MetadataVersion::name);
}

bool is_at_least(const MetadataVersion& version, std::string_view name) {
  return version.level >= version_named(name)->level;
}

}  // namespace

std::span<const MetadataVersion> metadata_versions(Release release) {
  if (release < Release{3, 3, 0}) return {};
  release.patch = Release::last_patch;
  const auto is_its_own = [&](const MetadataVersion& version) { return find_release(version.line()) <= release; };
  return {release < Release{4, 0, 0} ? all_metadata_versions : version_named("3.3-IV3"),
          std::ranges::partition_point(all_metadata_versions, is_its_own)};
}

const MetadataVersion* find_metadata_version(std::string_view text, Release release) {
  const std::string_view unpatched = text.substr(0, text.find('.', text.find('.') + 1));
  const MetadataVersion* last = nullptr;
  for (const MetadataVersion& version : metadata_versions(release)) {
    if (equal_ignoring_case(text, version.name) || text == std::to_string(version.level) || unpatched == version.line())
      last = &version;
  }
  return last;
}

const MetadataVersion* metadata_version_at(int16_t level) {
  return level >= 1 && level <= std::ssize(all_metadata_versions) ? &all_metadata_versions[level - 1] : nullptr;
}

bool loses_metadata(const MetadataVersion& from, const MetadataVersion& to) {
  return std::ranges::any_of(all_metadata_versions, [&](const MetadataVersion& version) {
    return version.changes_records && to.level < version.level && version.level <= from.level;
  });
}

bool has_controller_registration(const MetadataVersion& version) { return is_at_least(version, "3.7-IV0"); }

bool allows_several_directories(const MetadataVersion& version, Release release) {
  return release < Release{3, 7, 1} || is_at_least(version, "3.7-IV2");
}

bool Feature::is_also_a_setting() const { return find_definition(Scope::broker, name) != nullptr; }

int16_t Feature::default_level(const MetadataVersion& version) const {
  return !on_by_default_from.empty() && is_at_least(version, on_by_default_from) ? top_level : int16_t{0};
}

bool Feature::can_be_on(const MetadataVersion& version) const { return needs.empty() || is_at_least(version, needs); }

std::span<const Feature> known_features() { return all_features; }

const Feature* find_feature(std::string_view name) {
  const Feature* found = std::ranges::find(all_features, name, &Feature::name);
  return found != std::end(all_features) ? found : nullptr;
}

const Feature* feature_behind(Rule rule) {
  const Feature* found = std::ranges::find(all_features, rule, &Feature::rule);
  return found != std::end(all_features) ? found : nullptr;
}

bool comes_with(Rule rule, const MetadataVersion& version) {
  if (const Feature* feature = feature_behind(rule)) return feature->default_level(version) > 0;
  if (rule == Rule::isr_checks_broker_epoch) return is_at_least(version, "3.5-IV1");
  return rule != Rule::isr_shrink_keeps_leader_epoch || is_at_least(version, "3.6-IV0");
}

bool hangs_on_features(Rule rule) { return !comes_with(rule, all_metadata_versions[0]); }

int16_t level_in(const FeatureLevels& levels, std::string_view name) {
  const auto found = levels.find(name);
  return found != levels.end() ? found->second : int16_t{0};
}

void set_level(FeatureLevels& levels, std::string_view name, int16_t level) {
  if (level != 0) {
    levels.insert_or_assign(std::string{name}, level);
  } else if (const auto found = levels.find(name); found != levels.end()) {
    levels.erase(found);
  }
}

const MetadataVersion* metadata_version_in(const FeatureLevels& levels) {
  return metadata_version_at(level_in(levels, metadata_version_feature));
}

std::string level_text(std::string_view name, int16_t level) {
  const MetadataVersion* version = name == metadata_version_feature ? metadata_version_at(level) : nullptr;
  return version != nullptr ? std::string{version->name} : std::to_string(level);
}

void follow_levels(Rules& rules, const FeatureLevels& levels) {
  const MetadataVersion* version = metadata_version_in(levels);
  for (size_t index = 0; version != nullptr && index < static_cast<size_t>(Rule::count); ++index) {
    const auto rule = static_cast<Rule>(index);
    if (rules.is_pinned(rule) || !hangs_on_features(rule)) continue;
    const Feature* feature = feature_behind(rule);
    rules.set(rule,
              feature != nullptr ? level_in(levels, feature->name) == feature->top_level : comes_with(rule, *version));
  }
}

FeatureRanges supported_features(Release release) {
  FeatureRanges ranges;
  const std::span<const MetadataVersion> versions = metadata_versions(release);
  if (versions.empty()) return ranges;
  ranges.push_back({std::string{metadata_version_feature}, versions.front().level, versions.back().level});
  for (const Feature& feature : all_features) {
    if (feature.added_in <= release) ranges.push_back({std::string{feature.name}, 0, feature.top_level});
  }
  return ranges;
}

FeatureRange range_in(const FeatureRanges& ranges, std::string_view name) {
  const auto found = std::ranges::find(ranges, name, &FeatureRange::name);
  return found != ranges.end() ? *found : FeatureRange{};
}

std::string_view first_unsupported(const FeatureLevels& levels, const FeatureRanges& ranges) {
  for (const auto& [name, level] : levels) {
    if (!range_in(ranges, name).contains(level)) return name;
  }
  return {};
}

}  // namespace klamm::protocol
