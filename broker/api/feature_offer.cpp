#include "broker/api/feature_offer.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

void offer_features(const Broker& broker, int16_t version, protocol::ApiVersionsResponse& response) {
  constexpr int16_t first_version_with_features = 3;
  // KAFKA-17492: older clients cannot read a range that begins at 0.
  constexpr int16_t first_version_with_level_0 = 4;
  if (version < first_version_with_features) return;
  if (!broker.has(protocol::Rule::zookeeper)) {
    for (protocol::FeatureRange& range : protocol::supported_features(broker.config.rules.release())) {
      if (range.min > 0 || version >= first_version_with_level_0)
        response.supported_features.push_back({std::move(range.name), range.min, range.max});
    }
  }

  const auto finalize = [&](std::string_view name, int16_t level) {
    if (level > 0) response.finalized_features.push_back({std::string{name}, level, level});
  };
  const protocol::FeatureLevels& levels = broker.cluster->image().features();
  finalize(protocol::metadata_version_feature, protocol::level_in(levels, protocol::metadata_version_feature));
  for (const protocol::Feature& feature : protocol::known_features()) {
    int16_t level = protocol::level_in(levels, feature.name);
    // A scenario can pin the feature's rule against its level. Clients are then told the level that fits the rule.
    if (feature.is_modelled())
      level =
          broker.has(feature.rule) ? feature.top_level : std::min(level, static_cast<int16_t>(feature.top_level - 1));
    finalize(feature.name, level);
  }
  if (!response.finalized_features.empty())
    response.finalized_features_epoch = broker.cluster->metadata_offset().value();
}

}  // namespace klamm::broker
