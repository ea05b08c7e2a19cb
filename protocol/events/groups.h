// What a group coordinator does. Groups are named by scoped_name().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class GroupState : std::int64_t { empty, preparing_rebalance, completing_rebalance, stable, dead };

// Published on each change of state, and for each group when a coordinator has loaded it.
struct GroupStateChanged {
  sim::Name group;
  sim::Name offsets_partition;  // where the group is kept
  GroupState state;
  std::int64_t generation;
  std::int64_t members;
};

enum class RemovalReason : std::int64_t { left, session_timeout, rebalance_timeout, replaced };

// Published before the rebalance that follows.
struct MemberRemoved {
  sim::Name group;
  sim::Name client;  // its client.id
  RemovalReason reason;
  std::int64_t timeout_ms;  // the one that ran out
};

// A committed offset took effect and differs from the one before; in a transaction, at its marker. Also published for
// each offset when a coordinator has loaded the group.
struct OffsetCommitted {
  sim::Name group;
  sim::Name partition;
  std::int64_t offset;
};

struct OffsetExpired {
  sim::Name group;
  sim::Name partition;
  std::int64_t retention_ms;
  std::int64_t members;  // above 0 only before KIP-211, or for a topic no longer subscribed
};

}  // namespace klamm::protocol::events
