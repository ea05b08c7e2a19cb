// The assignors that run in the coordinator. Each gives what Kafka's of that name gives.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "broker/groups/consumer/subscriptions.h"

namespace klamm::broker {

struct Assignee {
  std::string_view member_id;
  std::optional<std::string_view> instance_id;
  TopicSizes topics;
  PartitionSet target;  // the old one going in, and the new one coming out
};

// As even as subscriptions allow, moving few partitions. Kafka has one way for members that subscribe in the same
// words, and another for the rest, even if their topics come out the same.
void assign_uniformly(std::vector<Assignee>& members, bool subscribe_alike);
// A run of each topic for each member, so that topics of one size are split alike.
void assign_ranges(std::vector<Assignee>& members);

}  // namespace klamm::broker
