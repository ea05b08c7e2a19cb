// What a replica's log does. The publishing host is the broker that holds it.
// Only a partition's current log publishes: neither a future log (KIP-113) nor the metadata log does.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// A log was created or loaded, after recovery.
struct LogOpened {
  sim::Name partition;
  std::int64_t start_offset;
  std::int64_t end_offset;
  std::int64_t size;
  std::int64_t discarded_bytes;  // what recovery cut off as torn or corrupt
};

// The leader gave offsets to a client's data batch (not to a duplicate, nor to a marker). Published BEFORE the bytes
// are written, so that no stored record lacks its tie to the request that brought it.
struct BatchAccepted {
  sim::Name partition;
  std::int64_t base_offset;
  std::int64_t count;
  std::int64_t leader_epoch;
  std::int64_t connection;  // with the correlation id, the Produce request
  std::int64_t correlation_id;
  std::int64_t producer_id;  // -1 without idempotence
};

// Batches of one leader epoch were written, as leader or follower, whatever their origin. Published before any sync.
struct LogAppended {
  sim::Name partition;
  std::int64_t base_offset;
  std::int64_t end_offset;    // the new log end
  std::int64_t leader_epoch;  // as stamped in the batches
  std::int64_t size;          // of the whole log, in bytes
};

// The log lost its tail, or was emptied to start at another offset (then start_offset equals end_offset).
struct LogTruncated {
  sim::Name partition;
  std::int64_t start_offset;
  std::int64_t end_offset;
  std::int64_t size;
};

enum class LogStartReason : std::int64_t { retention_time, retention_size, delete_records, follow_leader };

// Records below start_offset are no longer served. Published before their files go.
struct LogStartMoved {
  sim::Name partition;
  std::int64_t start_offset;
  LogStartReason reason;
  std::int64_t limit;  // retention.ms or retention.bytes, for those reasons
  std::int64_t size;   // once the files have gone
};

// The cleaner is about to swap in segments from which it removed what was replaced, aborted or expired below
// end_offset. Published BEFORE the swap.
struct LogCompacted {
  sim::Name partition;
  std::int64_t end_offset;  // the end of the range whose keys it went by
  std::int64_t removed_records;
  std::int64_t size;  // after the swap
};

// The replica is no longer on this broker: its topic was deleted, or it was reassigned.
struct LogRemoved {
  sim::Name partition;
};

struct LogDirectoryFailed {
  sim::Name directory;
  std::int64_t full;  // 1: out of space; 0: any other error
};

// The log was put in this directory: on creation, at load, and when a move between directories completes.
struct LogPlaced {
  sim::Name partition;
  sim::Name directory;
};

// The leader's log began or ceased to hold an open transaction of this producer.
struct PartitionTransactionChanged {
  sim::Name partition;
  std::int64_t producer_id;
  std::int64_t open;    // 1 or 0
  std::int64_t offset;  // of its first batch, or of the marker
};

}  // namespace klamm::protocol::events
