// What a broker does as a process, as a leader and as a follower.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// The first event of every broker process, before it opens any log.
struct BrokerStarted {
  static constexpr sim::EventType type{"broker_started", "cluster:name broker"};
  sim::Name cluster;  // the cluster id
  int64_t broker;
};

// The broker ends itself (KAFKA-3410, the last log directory gone). Published before it exits.
struct BrokerHalted {
  static constexpr sim::EventType type{"broker_halted", "reason:name partition:name"};
  sim::Name reason;     // a short clause: "the leader's log is shorter than its own"
  sim::Name partition;  // empty if none is to blame
};

// Published on becoming leader, before any append in the epoch, and again when the topic's settings change.
struct BecameLeader {
  static constexpr sim::EventType type{
      "became_leader",
      "partition:name leader_epoch high_watermark last_stable_offset min_insync_replicas flush_messages compacted"};
  sim::Name partition;
  WideEpoch leader_epoch;
  Offset high_watermark;
  Offset last_stable_offset;
  int64_t min_insync_replicas;  // as configured
  int64_t flush_messages;       // as configured
  int64_t compacted;            // 1 if cleanup.policy includes compact
};

// Leaders only. Published before any waiting request is answered.
struct HighWatermarkMoved {
  static constexpr sim::EventType type{
      "high_watermark_moved", "partition:name high_watermark last_stable_offset leader_epoch", sim::Change::none};
  sim::Name partition;
  Offset high_watermark;
  Offset last_stable_offset;
  WideEpoch leader_epoch;
};

struct FollowerHighWatermarkMoved {
  static constexpr sim::EventType type{"follower_high_watermark_moved", "partition:name high_watermark",
                                       sim::Change::none};
  sim::Name partition;
  Offset high_watermark;
};

enum class TruncationReason : int64_t { diverging_epoch, own_high_watermark, out_of_range };

// A follower is about to cut its log short, to `offset`.
struct FollowerTruncating {
  static constexpr sim::EventType type{"follower_truncating",
                                       "partition:name offset reason:diverging_epoch|own_high_watermark|out_of_range"};
  sim::Name partition;
  Offset offset;
  TruncationReason reason;
};

// A leader answers a client's ListOffsets for the latest offset, under read_uncommitted.
struct EndOffsetServed {
  static constexpr sim::EventType type{"end_offset_served", "partition:name offset leader_epoch", sim::Change::none};
  sim::Name partition;
  Offset offset;
  WideEpoch leader_epoch;
};

}  // namespace klamm::protocol::events
