// What takes effect in a cluster, of all that its `config`, `controller_config` and `features` state.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/settings/features.h"
#include "scenarios/model/cluster_spec.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

// These give a declared topic the counts that it leaves out.
[[nodiscard]] const protocol::Settings& settings_of_controllers(const ClusterSpec& cluster);
// Whether `controller_config` is where that setting takes effect. See protocol::is_left_to_controller.
[[nodiscard]] bool is_up_to_controller_config(const ClusterSpec& cluster, std::string_view name);
// Each from the brokers or the controllers, whichever decide it.
[[nodiscard]] protocol::Settings settings_in_effect(const ClusterSpec& cluster);

// Those of `features` and those that `config` states, less any that the cluster lacks.
[[nodiscard]] std::map<std::string, std::string> stated_features(const ClusterSpec& cluster);
// The stated one, else the release's last. Null under ZooKeeper, and before 3.3.
[[nodiscard]] const protocol::MetadataVersion* metadata_version_of(const ClusterSpec& cluster);
[[nodiscard]] bool has_feature(const ClusterSpec& cluster, const protocol::Feature& feature);
[[nodiscard]] int64_t level_of(const ClusterSpec& cluster, const protocol::Feature& feature);
[[nodiscard]] protocol::FeatureLevels formatted_levels(const ClusterSpec& cluster);

// A node's file as another release reads it.
struct MovedSettings {
  protocol::Settings settings;
  std::optional<protocol::BadSetting> refusal;  // the first, with which the node does not start
};

[[nodiscard]] MovedSettings settings_on(protocol::Release release, const protocol::Settings& stated,
                                        const OtherSettings& others);
// Why no node of a cluster at those levels can be moved to that release. Empty if one can be tried.
[[nodiscard]] std::string why_no_upgrade(const ClusterSpec& cluster, const protocol::FeatureLevels& levels,
                                         protocol::Release to);

// Whether any cluster has TLS or SASL.
[[nodiscard]] bool has_security(const Scenario& scenario);
[[nodiscard]] bool asks_for_certificates(const ClusterSpec& cluster);
// Those that clients are given: the stated ones, or else "client". None unless a cluster asks for one.
[[nodiscard]] std::vector<std::string> certificate_names(const Scenario& scenario);

}  // namespace klamm::scenarios
