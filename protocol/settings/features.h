// The features of a KRaft cluster (KIP-584), as kafka-features prints them. A cluster gets its levels when it is
// formatted, and keeps them through upgrades.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/settings/rules.h"

namespace klamm::protocol {

inline constexpr std::string_view metadata_version_feature = "metadata.version";

struct MetadataVersion {
  int16_t level;
  std::string_view name;         // "3.9-IV0"
  bool changes_records = false;  // so that no cluster can go back to a version before it

  [[nodiscard]] std::string_view line() const { return name.substr(0, name.find('-')); }
};

// Those that a cluster on this release can have, oldest first. None before 3.3.
[[nodiscard]] std::span<const MetadataVersion> metadata_versions(Release release);
// By its name, by its level, or by a release, which stands for its last. Null unless `release` has it.
[[nodiscard]] const MetadataVersion* find_metadata_version(std::string_view text, Release release);
// Null if no release has that level.
[[nodiscard]] const MetadataVersion* metadata_version_at(int16_t level);
// Whether going from one version down to the other would lose metadata.
[[nodiscard]] bool loses_metadata(const MetadataVersion& from, const MetadataVersion& to);
// Whether controllers tell the active one which levels they support (KIP-919).
[[nodiscard]] bool has_controller_registration(const MetadataVersion& version);
// Whether brokers of that release start with several log directories (KIP-858).
[[nodiscard]] bool allows_several_directories(const MetadataVersion& version, Release release);

// Any but metadata.version. Level 0 is off.
struct Feature {
  std::string_view name;
  int16_t top_level;
  Release added_in;
  std::string_view on_by_default_from;  // these two are metadata versions; empty: none
  std::string_view needs{};
  Rule rule = Rule::count;  // what the top level turns on; `count` if the model lacks the feature

  [[nodiscard]] bool is_modelled() const { return rule != Rule::count; }
  // Whether a cluster's `config` can state it too.
  [[nodiscard]] bool is_also_a_setting() const;
  [[nodiscard]] int16_t default_level(const MetadataVersion& version) const;
  [[nodiscard]] bool can_be_on(const MetadataVersion& version) const;
};

[[nodiscard]] std::span<const Feature> known_features();
// These are null if there is none.
[[nodiscard]] const Feature* find_feature(std::string_view name);
[[nodiscard]] const Feature* feature_behind(Rule rule);

// Whether a cluster that is formatted with this version has the rule, given that its release does.
[[nodiscard]] bool comes_with(Rule rule, const MetadataVersion& version);
// Whether some feature or metadata.version decides it.
[[nodiscard]] bool hangs_on_features(Rule rule);

// A cluster's finalized levels, by name. It has none under ZooKeeper, and none that is 0.
using FeatureLevels = std::map<std::string, int16_t, std::less<>>;

[[nodiscard]] int16_t level_in(const FeatureLevels& levels, std::string_view name);
void set_level(FeatureLevels& levels, std::string_view name, int16_t level);
// Null if there is none.
[[nodiscard]] const MetadataVersion* metadata_version_in(const FeatureLevels& levels);
// "2", or for metadata.version "3.9-IV0".
[[nodiscard]] std::string level_text(std::string_view name, int16_t level);
// Gives the rules that hang on features the values that they have at these levels.
void follow_levels(Rules& rules, const FeatureLevels& levels);

// The levels of one feature that a node can run with.
struct FeatureRange {
  std::string name;
  int16_t min = 0;
  int16_t max = 0;

  [[nodiscard]] bool contains(int16_t level) const { return min <= level && level <= max; }
  bool operator==(const FeatureRange&) const = default;

  static void fields(auto& wire, auto& m) {
    wire(m.name);
    wire(m.min);
    wire(m.max);
  }
};

using FeatureRanges = std::vector<FeatureRange>;

// Those of a node under KRaft.
[[nodiscard]] FeatureRanges supported_features(Release release);
// Of a feature that is not among them, only level 0.
[[nodiscard]] FeatureRange range_in(const FeatureRanges& ranges, std::string_view name);
// The name of the first level that lies outside them. Empty if there is none.
[[nodiscard]] std::string_view first_unsupported(const FeatureLevels& levels, const FeatureRanges& ranges);

}  // namespace klamm::protocol
