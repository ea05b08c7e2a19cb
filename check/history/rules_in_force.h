// How far back the lack of a rule can lie and still bear on what a client does. Facts::has_rule says where it held.
#pragma once

#include "check/history/facts.h"

namespace klamm::check {

// The default of metadata.max.age.ms.
inline constexpr sim::Duration default_metadata_age = 5min;
// Each timeout by which a cluster gets over a fault is shorter than this, by default.
inline constexpr sim::Duration time_to_recover = 1min;

// The time in which a consumer can have got a position past that offset which an election then cut, or the metadata
// that it held with it. All time, if none cut it.
Reach reach_of_cut_position(const Facts& facts, const PartitionFacts& partition, Offset offset);

// Every broker that served at that moment knew the feature levels that were set before the time returned.
sim::Instant levels_known_at(const Facts& facts, sim::Instant moment);

}  // namespace klamm::check
