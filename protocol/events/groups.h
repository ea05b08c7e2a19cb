// What a group coordinator does. Groups are named by scoped_name().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class GroupState : int64_t { empty, preparing_rebalance, completing_rebalance, stable, dead };

// Published on each change of state, and for each group when a coordinator has loaded it.
struct GroupStateChanged {
  static constexpr sim::EventType type{
      "group_state_changed",
      "group:name offsets_partition:name state:empty|preparing_rebalance|completing_rebalance|stable|dead generation "
      "members"};
  sim::Name group;
  sim::Name offsets_partition;  // where the group is kept
  GroupState state;
  int64_t generation;
  int64_t members;
};

enum class ConvertedTo : int64_t { classic, consumer };

// A group with members has changed its protocol (KIP-848). Published before its state under the new one.
struct GroupConverted {
  static constexpr sim::EventType type{"group_converted", "group:name protocol:classic|consumer"};
  sim::Name group;
  ConvertedTo protocol;
};

enum class RemovalReason : int64_t { left, session_timeout, rebalance_timeout, replaced };

// Published before the rebalance that follows.
struct MemberRemoved {
  static constexpr sim::EventType type{
      "member_removed",
      "group:name client:name reason:left|session_timeout|rebalance_timeout|replaced timeout_ms member"};
  sim::Name group;
  sim::Name client;  // its client.id
  RemovalReason reason;
  int64_t timeout_ms;  // the one that ran out
  int64_t member;      // content_hash() of its id
};

// The coordinator lets a commit through, and is about to write it.
struct CommitAccepted {
  static constexpr sim::EventType type{"commit_accepted", "group:name member generation transactional",
                                       sim::Change::none};
  sim::Name group;
  int64_t member;      // as in MemberRemoved
  int64_t generation;  // -1 if it names none of the classic protocol
  int64_t transactional;
};

enum class CommitSource : int64_t { request, transaction, log };

// A committed offset took effect and differs from the one before; in a transaction, at its marker. Also published for
// each offset when a coordinator has loaded the group.
struct OffsetCommitted {
  static constexpr sim::EventType type{
      "offset_committed",
      "group:name partition:name offset source:request|transaction|log offsets_partition:name log_offset"};
  sim::Name group;
  sim::Name partition;
  Offset offset;
  CommitSource source;
  sim::Name offsets_partition;  // where the commit is stored
  Offset log_offset;
};

// It expired, or was deleted by request or with its topic.
struct OffsetRemoved {
  static constexpr sim::EventType type{"offset_removed", "group:name partition:name"};
  sim::Name group;
  sim::Name partition;
};

// A coordinator has published every group and offset that it found in that partition.
struct GroupsLoaded {
  static constexpr sim::EventType type{"groups_loaded", "offsets_partition:name", sim::Change::none};
  sim::Name offsets_partition;
};

struct OffsetExpired {
  static constexpr sim::EventType type{"offset_expired", "group:name partition:name retention_ms members"};
  sim::Name group;
  sim::Name partition;
  int64_t retention_ms;
  int64_t members;  // above 0 only before KIP-211, or for a topic no longer subscribed
};

}  // namespace klamm::protocol::events
