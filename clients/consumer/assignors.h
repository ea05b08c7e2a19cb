// How a group's leader shares out partitions among the members.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/consumer/consumer_config.h"
#include "clients/consumer/record.h"

namespace klamm::clients {

// By Java's class name, with or without its package, or by the protocol's name.
std::optional<Assignor> find_assignor(std::string_view name);
// The name in JoinGroup: "range".
std::string_view protocol_name(Assignor assignor);

struct GroupMember {
  std::string id;
  std::optional<std::string> instance_id;
  std::vector<std::string> topics;
  // What it says it had, and in which generation.
  Partitions owned;
  int32_t generation = -1;
};

using PartitionCounts = std::map<std::string, int32_t>;

// Each member's partitions, sorted, in the order of `members`. The cooperative assignor gives a partition that changes
// hands to nobody; the rebalance that follows its revocation does.
std::vector<Partitions> assign_partitions(Assignor assignor, const std::vector<GroupMember>& members,
                                          const PartitionCounts& counts);

// A member's subscription in JoinGroup, and its assignment in SyncGroup. Decoding throws protocol::MalformedMessage.
sim::Bytes encode_subscription(Assignor assignor, const GroupMember& member);
GroupMember decode_subscription(Assignor assignor, const sim::Bytes& bytes);
sim::Bytes encode_assignment(const Partitions& partitions);
Partitions decode_assignment(const sim::Bytes& bytes);

}  // namespace klamm::clients
