#include "broker/metadata/node_features.h"

#include <fmt/core.h>

#include <algorithm>

namespace klamm::broker {
namespace {

// Its levels are places in release_lines().
constexpr std::string_view inter_broker_protocol = "inter.broker.protocol.version";

protocol::FeatureRanges features_on(protocol::Release release, const NodeConfig& own) {
  if (!own.rules.has(protocol::Rule::zookeeper)) return protocol::supported_features(release);
  const auto lines = protocol::release_lines();
  const auto line = static_cast<int16_t>(std::ranges::lower_bound(lines, release) - lines.begin());
  return {{std::string{inter_broker_protocol}, 0, line}};
}

}  // namespace

protocol::FeatureRanges own_features(const NodeConfig& own) { return features_on(own.rules.release(), own); }

protocol::FeatureRanges features_of(NodeId node, const MetadataImage& image, const NodeConfig& own) {
  const auto known = image.supported_features().find(node);
  if (known != image.supported_features().end()) return known->second;
  return features_on(own.upgraded_from.value_or(own.rules.release()), own);
}

protocol::Rules rules_shared_with(NodeId leader, const MetadataImage& image, const NodeConfig& own) {
  if (image.supported_features().empty() || !own.rules.has(protocol::Rule::zookeeper)) return own.rules;
  const int16_t line = protocol::range_in(features_of(leader, image, own), inter_broker_protocol).max;
  return own.rules.shared_with(protocol::release_lines()[line]);
}

std::string why_unsupported(const protocol::FeatureLevels& levels, const NodeConfig& own) {
  const std::string_view name = protocol::first_unsupported(levels, own_features(own));
  if (name.empty()) return {};
  return fmt::format("Kafka {} does not support the cluster's {} {}", own.rules.release().name(), name,
                     protocol::level_text(name, protocol::level_in(levels, name)));
}

}  // namespace klamm::broker
