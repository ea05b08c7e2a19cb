// What a broker does as a process, as a leader and as a follower.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// The first event of every broker process, before it opens any log.
struct BrokerStarted {
  sim::Name cluster;  // the cluster id
  std::int64_t broker;
};

// The broker ends itself (KAFKA-3410, the last log directory gone). Published before it exits.
struct BrokerHalted {
  sim::Name reason;     // a short clause: "the leader's log is shorter than its own"
  sim::Name partition;  // empty if none is to blame
};

// Published on becoming leader, before any append in the epoch, and again when the topic's settings change.
struct BecameLeader {
  sim::Name partition;
  std::int64_t leader_epoch;
  std::int64_t high_watermark;
  std::int64_t min_insync_replicas;  // as configured
  std::int64_t flush_messages;       // as configured
  std::int64_t compacted;            // 1 if cleanup.policy includes compact
};

// Leaders only. Published before any waiting request is answered.
struct HighWatermarkMoved {
  sim::Name partition;
  std::int64_t high_watermark;
  std::int64_t last_stable_offset;
  std::int64_t leader_epoch;
};

enum class TruncationReason : std::int64_t { diverging_epoch, own_high_watermark, out_of_range };

// A follower is about to cut its log short, to `offset`.
struct FollowerTruncating {
  sim::Name partition;
  std::int64_t offset;
  TruncationReason reason;
};

// A leader answers a client's ListOffsets for the latest offset, under read_uncommitted.
struct EndOffsetServed {
  sim::Name partition;
  std::int64_t offset;
  std::int64_t leader_epoch;
};

}  // namespace klamm::protocol::events
