// The assignors that run in the coordinator.
#pragma once

#include <string_view>
#include <vector>

#include "broker/groups/consumer/subscriptions.h"

namespace klamm::broker {

struct Assignee {
  std::string_view rank;  // orders members: the instance id, else the member id
  TopicSizes topics;
  PartitionSet target;  // the old one going in, and the new one coming out
};

// As even as subscriptions allow, moving as few partitions as it can.
void assign_uniformly(std::vector<Assignee>& members);
// A run of each topic for each member, so that topics of one size are split alike.
void assign_ranges(std::vector<Assignee>& members);

}  // namespace klamm::broker
