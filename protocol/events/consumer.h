// What a consumer client holds, hands out and commits. `consumer` is a number from Host::unique_id().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class OffsetReset : std::int64_t { earliest, latest, none };

// Published when the client is made, with the settings in effect.
struct ConsumerStarted {
  std::int64_t consumer;
  sim::Name client;  // client.id
  sim::Name group;   // scoped_name(), or the plain name while the cluster id is not known; empty if none
  std::int64_t read_committed;
  std::int64_t auto_commit;
  OffsetReset reset;
  std::int64_t session_timeout_ms;
  std::int64_t max_poll_interval_ms;
};

enum class Ownership : std::int64_t { assigned, revoked, lost };

// One for each partition, by the group or by assign(). `revoked` comes after the listener and its commit.
struct OwnershipChanged {
  std::int64_t consumer;
  sim::Name partition;
  Ownership ownership;
};

enum class PositionSource : std::int64_t { committed, no_committed_offset, out_of_range, truncation, seek };

// The position was set other than by reading. The second and third sources are auto.offset.reset at work.
struct PositionSet {
  std::int64_t consumer;
  sim::Name partition;
  std::int64_t offset;
  PositionSource source;
};

// poll() returns this record.
struct RecordHanded {
  std::int64_t consumer;
  sim::Name partition;
  std::int64_t offset;
  std::int64_t leader_epoch;  // as stamped in its batch, whatever the client's release
};

// A commit failed, in the background or not.
struct CommitFailed {
  std::int64_t consumer;
  sim::Name error;  // Kafka's name for the broker's error, or the client's own
};

// The heartbeat thread gives up its place because polls were over max.poll.interval.ms apart.
struct PollIntervalExceeded {
  std::int64_t consumer;
};

// close() returned.
struct ConsumerClosed {
  std::int64_t consumer;
};

}  // namespace klamm::protocol::events
