// Feature levels (KIP-584, KIP-778, KIP-1022), with the rules and the words of Kafka's FeatureControlManager.
#include <fmt/core.h>

#include <algorithm>

#include "broker/controller/decisions.h"
#include "broker/metadata/node_features.h"
#include "protocol/messages/controller_registration.h"
#include "protocol/messages/update_features.h"

namespace klamm::broker {
namespace {

using protocol::FeatureLevels;
using protocol::metadata_version_feature;
using protocol::MetadataVersion;
using FeatureUpdate = protocol::UpdateFeaturesRequest::Update;

enum class UpgradeType : int8_t { upgrade = 1, safe_downgrade, unsafe_downgrade };

// KIP-966: the controller and every leader must agree on the minimum.
void store_min_isr(ClusterState& state) {
  const std::string name = "min.insync.replicas";
  const ConfigMap* shared = state.image().broker_resource_config("");
  if (!shared || !shared->contains(name))
    state.write(ConfigRecord{ConfigResource::broker, "", name, std::string{state.config().settings.text(name)}});
  for (const auto& [broker, config] : state.image().broker_configs()) {
    if (!broker.empty() && config.contains(name))
      state.write(ConfigRecord{ConfigResource::broker, broker, name, std::nullopt});
  }
}

void finalize_levels(ClusterState& state, const FeatureLevels& levels) {
  for (const auto& [name, level] : levels) state.write(FeatureLevelRecord{name, level});
  state.follow_features();
  if (state.has(protocol::Rule::eligible_leader_replicas)) store_min_isr(state);
}

// Each of these gives an empty text if there is no objection.

std::string objection_of(std::string_view role, NodeId node, const protocol::FeatureRanges& ranges,
                         const FeatureUpdate& update) {
  const protocol::FeatureRange range = protocol::range_in(ranges, update.feature);
  if (range.contains(update.max_version_level)) return {};
  if (range.max == 0) return fmt::format("{} {} does not support this feature.", role, node);
  if (range.min == range.max) return fmt::format("{} {} only supports versions {}", role, node, range.min);
  return fmt::format("{} {} only supports versions {}-{}", role, node, range.min, range.max);
}

// A broker counts until it is unregistered, even if it is down.
std::string objection_of_nodes(const ClusterState& state, const FeatureUpdate& update) {
  const NodeConfig& own = state.config();
  const MetadataVersion* version = protocol::metadata_version_in(state.image().features());
  std::string objection = objection_of("Local controller", own.node_id, own_features(own), update);
  if (!version) return objection.empty() ? "The cluster has no metadata.version." : objection;
  const auto ask = [&](std::string_view role, NodeId node) {
    if (objection.empty()) objection = objection_of(role, node, features_of(node, state.image(), own), update);
  };
  for (const auto& [id, broker] : state.image().brokers()) ask("Broker", id);
  for (const Voter& voter : own.voters) {
    if (voter.id != own.node_id && protocol::has_controller_registration(*version)) ask("Controller", voter.id);
  }
  return objection;
}

std::string objection_to_direction(const FeatureUpdate& update, int16_t current) {
  const bool is_upgrade = static_cast<UpgradeType>(update.upgrade_type) == UpgradeType::upgrade;
  if (update.max_version_level > current && !is_upgrade) return "Can't downgrade to a newer version.";
  if (update.max_version_level >= current) return {};
  if (is_upgrade) {
    return "Can't downgrade the version of this feature without setting the upgrade type to either safe or unsafe "
           "downgrade.";
  }
  return update.feature == "kraft.version" ? "Can't downgrade the version of this feature." : "";
}

std::string objection_to_dependency(const FeatureUpdate& update, const FeatureLevels& proposed) {
  if (update.feature == metadata_version_feature) return {};
  const protocol::Feature* feature = protocol::find_feature(update.feature);
  if (!feature) return fmt::format("Feature {} not found.", update.feature);
  if (update.max_version_level == 0 || feature->needs.empty()) return {};
  const int16_t needed = protocol::find_metadata_version(feature->needs, protocol::release_lines().back())->level;
  if (protocol::level_in(proposed, metadata_version_feature) >= needed) return {};
  return fmt::format("{} could not be set to {} because it depends on {} level {}", update.feature,
                     update.max_version_level, metadata_version_feature, needed);
}

std::string objection_to_downgrade(const FeatureUpdate& update, int16_t current) {
  if (update.feature != metadata_version_feature ||
      !protocol::loses_metadata(*protocol::metadata_version_at(current),
                                *protocol::metadata_version_at(update.max_version_level)))
    return {};
  const bool is_forced = static_cast<UpgradeType>(update.upgrade_type) == UpgradeType::unsafe_downgrade;
  return fmt::format("Unsupported metadata.version downgrade from {} to {}. {}", current, update.max_version_level,
                     is_forced
                         ? "Unsafe metadata downgrade is not supported in this version."
                         : "Refusing to perform the requested downgrade because it might delete metadata information.");
}

std::string objection_to(const ClusterState& state, const FeatureUpdate& update, const FeatureLevels& proposed) {
  const int16_t current = protocol::level_in(state.image().features(), update.feature);
  const auto type = static_cast<UpgradeType>(update.upgrade_type);
  std::string objection;
  if (type < UpgradeType::upgrade || type > UpgradeType::unsafe_downgrade) {
    objection = "The controller does not support the given upgrade type.";
  } else if (update.max_version_level < 0) {
    objection = "A feature version cannot be less than 0.";
  }
  if (objection.empty()) objection = objection_of_nodes(state, update);
  if (objection.empty()) objection = objection_to_direction(update, current);
  if (objection.empty()) objection = objection_to_dependency(update, proposed);
  if (objection.empty()) return objection_to_downgrade(update, current);
  return fmt::format("Invalid update version {} for feature {}. {}", update.max_version_level, update.feature,
                     objection);
}

}  // namespace

void bootstrap_features(ClusterState& state) {
  if (state.image().features().empty() && !state.config().formatted_levels.empty())
    finalize_levels(state, state.config().formatted_levels);
}

protocol::UpdateFeaturesResponse decide(ClusterState& state, const protocol::UpdateFeaturesRequest& request) {
  // Of a feature that is named twice, the last counts.
  std::map<std::string_view, const FeatureUpdate*> updates;
  FeatureLevels changes;
  FeatureLevels proposed = state.image().features();
  for (const FeatureUpdate& update : request.feature_updates) {
    updates[update.feature] = &update;
    proposed[update.feature] = changes[update.feature] = update.max_version_level;
  }
  for (const auto& [name, update] : updates) {
    const std::string objection = objection_to(state, *update, proposed);
    if (objection.empty()) continue;
    return {
        .error_code = protocol::ErrorCode::invalid_update_version,
        .error_message = "The update failed for all features since the following feature had an error: " + objection};
  }
  if (!request.validate_only) finalize_levels(state, changes);
  return {};
}

protocol::ControllerRegistrationResponse decide(ClusterState& state,
                                                const protocol::ControllerRegistrationRequest& request) {
  state.write(SupportedFeaturesRecord{request.controller_id, stated_features(request), true});
  return {};
}

}  // namespace klamm::broker
