// A group's offsets and whose they are, as a consumer commits them or hands them to a transaction.
#pragma once

#include <optional>
#include <string>

#include "protocol/types.h"

namespace klamm::clients {

struct PartitionOffset {
  protocol::TopicPartition partition;
  protocol::Offset offset = 0;  // the next to read
  // Of the record before that offset. It lets the next reader detect a truncation (KIP-320).
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
  std::string metadata{};
};

// Whose offsets a transaction commits. The rest fences a stale member (KIP-447); the group id alone does not.
struct GroupIdentity {
  std::string group_id;
  int32_t generation_id = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
};

}  // namespace klamm::clients
