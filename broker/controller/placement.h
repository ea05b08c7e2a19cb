// Where the replicas of new partitions go.
#pragma once

#include <optional>
#include <vector>

#include "broker/controller/cluster_state.h"

namespace klamm::broker {

// Appends `count` replica lists to `assignments`, or says why it cannot. Leaders go round the active brokers from a
// random start, and followers shift with each round, so that a failed broker's load spreads over the rest. Where
// brokers have racks, see rack_placement.h.
std::optional<Refusal> place_replicas(ClusterState& state, int32_t count, int32_t replication_factor,
                                      std::vector<Replicas>& assignments);

// For a replica list that an operator wrote.
std::optional<Refusal> check_assignment(const MetadataImage& image, const Replicas& replicas);

}  // namespace klamm::broker
