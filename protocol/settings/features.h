// The features of a KRaft cluster (KIP-584), as kafka-features prints them. A cluster gets its levels when it is
// formatted, and keeps them through upgrades.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "protocol/settings/rules.h"

namespace klamm::protocol {

inline constexpr std::string_view metadata_version_feature = "metadata.version";

struct MetadataVersion {
  int16_t level;
  std::string_view name;  // "3.9-IV0"

  [[nodiscard]] std::string_view line() const { return name.substr(0, name.find('-')); }
};

// Those that a cluster on this release can have, oldest first. None before 3.3.
[[nodiscard]] std::span<const MetadataVersion> metadata_versions(Release release);
// By its name, by its level, or by a release, which stands for its last. Null unless `release` has it.
[[nodiscard]] const MetadataVersion* find_metadata_version(std::string_view text, Release release);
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

}  // namespace klamm::protocol
