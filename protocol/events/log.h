// What a replica's log does. The publishing host is the broker that holds it.
// Only a partition's current log publishes: neither a future log (KIP-113) nor the metadata log does.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// A log was created or loaded, after recovery.
struct LogOpened {
  static constexpr sim::EventType type{"log_opened",
                                       "partition:name start_offset end_offset size discarded_bytes topic_id"};
  sim::Name partition;
  Offset start_offset;
  Offset end_offset;
  int64_t size;
  int64_t discarded_bytes;  // what recovery cut off as torn or corrupt
  int64_t topic_id;         // its lower half; 0 if the folder names none
};

// The leader gave offsets to a client's data batch (not to a duplicate, nor to a marker). Published BEFORE the bytes
// are written, so that no stored record lacks its tie to the request that brought it.
struct BatchAccepted {
  static constexpr sim::EventType type{
      "batch_accepted",
      "partition:name base_offset count leader_epoch connection correlation_id producer_id "
      "producer_epoch base_sequence"};
  sim::Name partition;
  Offset base_offset;
  int64_t count;
  WideEpoch leader_epoch;
  int64_t connection;  // with the correlation id, the Produce request
  int64_t correlation_id;
  ProducerId producer_id;  // -1 without idempotence
  int64_t producer_epoch;
  int64_t base_sequence;
};

// The leader did not store a client's batch because of its sequence numbers.
struct SequenceNotNext {
  static constexpr sim::EventType type{"sequence_not_next",
                                       "partition:name producer_id producer_epoch base_sequence count duplicate_at"};
  sim::Name partition;
  ProducerId producer_id;
  int64_t producer_epoch;
  int64_t base_sequence;
  int64_t count;
  Offset duplicate_at;  // the offset that the producer is told; -1 if the batch is refused
};

// The replica forgot an idle producer's sequence numbers.
struct ProducerExpired {
  static constexpr sim::EventType type{"producer_expired", "partition:name producer_id idle_ms", sim::Change::none};
  sim::Name partition;
  ProducerId producer_id;
  int64_t idle_ms;  // by its last timestamp and the broker's calendar
};

// Batches of one leader epoch were written, as leader or follower, whatever their origin. Published before any sync.
// It leaves the world quiet, since idle consumers go on committing; call note_change() for any other append.
struct LogAppended {
  static constexpr sim::EventType type{"log_appended", "partition:name base_offset end_offset leader_epoch size",
                                       sim::Change::none};
  sim::Name partition;
  Offset base_offset;
  Offset end_offset;       // the new log end
  WideEpoch leader_epoch;  // as stamped in the batches
  int64_t size;            // of the whole log, in bytes
};

// The log lost its tail, or was emptied to start at another offset (then start_offset equals end_offset).
struct LogTruncated {
  static constexpr sim::EventType type{"log_truncated", "partition:name start_offset end_offset size"};
  sim::Name partition;
  Offset start_offset;
  Offset end_offset;
  int64_t size;
};

enum class LogStartReason : int64_t { retention_time, retention_size, delete_records, follow_leader, tiering_off };

// Records below start_offset are no longer served. Published before their files go.
struct LogStartMoved {
  static constexpr sim::EventType type{
      "log_start_moved",
      "partition:name start_offset reason:retention_time|retention_size|delete_records|follow_leader|tiering_off "
      "limit size"};
  sim::Name partition;
  Offset start_offset;
  LogStartReason reason;
  int64_t limit;  // retention.ms or retention.bytes, for those reasons
  int64_t size;   // once the files have gone
};

// The cleaner is about to swap in segments from which it removed what was replaced, aborted or expired below
// end_offset. Published BEFORE the swap.
struct LogCompacted {
  static constexpr sim::EventType type{"log_compacted",
                                       "partition:name end_offset removed_records size delete_retention_ms"};
  sim::Name partition;
  Offset end_offset;  // the end of the range whose keys it went by
  int64_t removed_records;
  int64_t size;                 // after the swap
  int64_t delete_retention_ms;  // as configured
};

// The replica is no longer on this broker: its topic was deleted, or it was reassigned.
struct LogRemoved {
  static constexpr sim::EventType type{"log_removed", "partition:name"};
  sim::Name partition;
};

struct LogDirectoryFailed {
  static constexpr sim::EventType type{"log_directory_failed", "directory:name full"};
  sim::Name directory;
  int64_t full;  // 1: out of space; 0: any other error
};

// The log was put in this directory: on creation, at load, and when a move between directories completes.
struct LogPlaced {
  static constexpr sim::EventType type{"log_placed", "partition:name directory:name"};
  sim::Name partition;
  sim::Name directory;
};

// The leader's log began or ceased to hold an open transaction of this producer.
struct PartitionTransactionChanged {
  static constexpr sim::EventType type{"partition_transaction_changed",
                                       "partition:name producer_id open offset committed"};
  sim::Name partition;
  ProducerId producer_id;
  int64_t open;       // 1 or 0
  Offset offset;      // of its first batch, or of the marker
  int64_t committed;  // 1 if a commit marker ended it
};

}  // namespace klamm::protocol::events
