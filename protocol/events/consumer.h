// What a consumer client holds, hands out and commits. `consumer` is a number from Host::next_serial().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class OffsetReset : int64_t { earliest, latest, none };

// Published when the client is made, with the settings in effect.
struct ConsumerStarted {
  static constexpr sim::EventType type{"consumer_started",
                                       "consumer client:name group:name read_committed auto_commit "
                                       "reset:earliest|latest|none session_timeout_ms max_poll_interval_ms"};
  int64_t consumer;
  sim::Name client;  // client.id
  sim::Name group;   // scoped_name(), or the plain name while the cluster id is not known; empty if none
  int64_t read_committed;
  int64_t auto_commit;
  OffsetReset reset;
  int64_t session_timeout_ms;
  int64_t max_poll_interval_ms;
};

enum class Ownership : int64_t { assigned, revoked, lost };

// One for each partition, by the group or by assign(). `revoked` comes after the listener and its commit.
struct OwnershipChanged {
  static constexpr sim::EventType type{"ownership_changed", "consumer partition:name ownership:assigned|revoked|lost"};
  int64_t consumer;
  sim::Name partition;
  Ownership ownership;
};

enum class PositionSource : int64_t { committed, no_committed_offset, out_of_range, truncation, seek };

// The position was set other than by reading. The second and third sources are auto.offset.reset at work.
struct PositionSet {
  static constexpr sim::EventType type{
      "position_set",
      "consumer partition:name offset source:committed|no_committed_offset|out_of_range|truncation|seek"};
  int64_t consumer;
  sim::Name partition;
  Offset offset;
  PositionSource source;
};

// A leader has sent the consumer on this host to a follower (KIP-392), or it has gone back.
struct ReadReplicaChanged {
  static constexpr sim::EventType type{"read_replica_changed", "partition:name follower", sim::Change::none};
  sim::Name partition;
  int64_t follower;  // -1: it reads from the leader again
};

// poll() returns this record.
struct RecordHanded {
  static constexpr sim::EventType type{"record_handed", "consumer partition:name offset leader_epoch buffered_us"};
  int64_t consumer;
  sim::Name partition;
  Offset offset;
  WideEpoch leader_epoch;  // as stamped in its batch, whatever the client's release
  int64_t buffered_us;     // since the fetch response came
};

// A Java consumer takes its positions for the auto-commit before a cooperative rebalance, through which it reads on.
struct LastCommitBegun {
  static constexpr sim::EventType type{"last_commit_begun", "consumer"};
  int64_t consumer;
};

// A commit failed, in the background or not.
struct CommitFailed {
  static constexpr sim::EventType type{"commit_failed", "consumer error:name"};
  int64_t consumer;
  sim::Name error;  // Kafka's name for the broker's error, or the client's own
};

// The heartbeat thread gives up its place because polls were over max.poll.interval.ms apart.
struct PollIntervalExceeded {
  static constexpr sim::EventType type{"poll_interval_exceeded", "consumer"};
  int64_t consumer;
};

// close() returned.
struct ConsumerClosed {
  static constexpr sim::EventType type{"consumer_closed", "consumer"};
  int64_t consumer;
};

}  // namespace klamm::protocol::events
