// What each node of a cluster can run with, as it tells the controller when it registers.
#pragma once

#include <string>

#include "broker/metadata/image.h"
#include "broker/node.h"

namespace klamm::broker {

// Under ZooKeeper there are no features. A broker names its release instead, so that the others can speak a version
// that it knows.
protocol::FeatureRanges own_features(const NodeConfig& own);
// Of any node, as far as the image knows.
protocol::FeatureRanges features_of(NodeId node, const MetadataImage& image, const NodeConfig& own);
// The rules by which this broker follows that leader.
protocol::Rules rules_shared_with(NodeId leader, const MetadataImage& image, const NodeConfig& own);
// Why this node cannot run at those levels. Empty if it can.
std::string why_unsupported(const protocol::FeatureLevels& levels, const NodeConfig& own);

template <class Request>
void state_features(Request& request, const NodeConfig& own) {
  for (protocol::FeatureRange& range : own_features(own))
    request.features.push_back({std::move(range.name), range.min, range.max});
}

template <class Request>
protocol::FeatureRanges stated_features(const Request& request) {
  protocol::FeatureRanges ranges;
  ranges.reserve(request.features.size());
  for (const auto& [name, min, max] : request.features) ranges.push_back({name, min, max});
  return ranges;
}

}  // namespace klamm::broker
