// The one assignor of share groups. Every partition gets the same number of members, the fewest that leave no member
// without one. Members get as even a number of partitions as can be, and keep what they can.
#pragma once

#include "broker/groups/share/share_state.h"
#include "broker/metadata/image.h"

namespace klamm::broker {

inline constexpr std::string_view simple_assignor_name = "simple";

// The partitions of these topics that have a state, and so may be assigned.
PartitionSet assignable_partitions(const ShareGroupState& group, const std::set<std::string>& topics,
                                   const MetadataImage& image);
std::set<std::string> subscribed_names(const ShareGroupState& group);

// Sets each member's target. If subscriptions differ, each topic is shared out by itself.
void assign_simply(ShareGroupState& group, const MetadataImage& image);

}  // namespace klamm::broker
