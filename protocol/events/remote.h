// Tiered storage (KIP-405): what the object store keeps, and what brokers do with it.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// These three are the store's own.

struct ObjectStoreStarted {
  static constexpr sim::EventType type{"object_store_started", "cluster:name"};
  sim::Name cluster;
};

struct SegmentStored {
  static constexpr sim::EventType type{"segment_stored", "partition:name topic_id base_offset end_offset path:name"};
  sim::Name partition;
  int64_t topic_id;  // its lower half
  Offset base_offset;
  Offset end_offset;
  sim::Name path;  // of its batches, on the store's disk
};

struct StoredSegmentDeleted {
  static constexpr sim::EventType type{"stored_segment_deleted", "partition:name topic_id path:name"};
  sim::Name partition;
  int64_t topic_id;
  sim::Name path;
};

// The rest are a broker's.

// The replica's own files begin above its log start: it was loaded so, or is about to delete the segments from
// `from_offset` on, which local retention has passed. Published BEFORE they go.
struct LocalLogStartMoved {
  static constexpr sim::EventType type{"local_log_start_moved", "partition:name from_offset start_offset size"};
  sim::Name partition;
  Offset from_offset;  // start_offset, for a log that was loaded
  Offset start_offset;
  int64_t size;  // once the files have gone
};

// The replica has dropped its files, and takes the store's word for all below the offset. LogTruncated follows.
struct LogRestartedFromStore {
  static constexpr sim::EventType type{"log_restarted_from_store", "partition:name offset leader_epoch"};
  sim::Name partition;
  Offset offset;
  WideEpoch leader_epoch;  // of the record before it
};

// The broker has a replica whose topic has remote.storage.enable.
struct TieringStarted {
  static constexpr sim::EventType type{"tiering_started", "partition:name"};
  sim::Name partition;
};

enum class StoreUse : int64_t { copy, read, rebuild };
enum class StoreOutcome : int64_t { done, failed, timed_out };

// A fetch has stopped waiting for the store, or a copy or a follower's rebuild has failed. While the store is away
// these go on in an idle world.
struct StoreAwaited {
  static constexpr sim::EventType type{"store_awaited",
                                       "partition:name use:copy|read|rebuild outcome:done|failed|timed_out waited_ms",
                                       sim::Change::none};
  sim::Name partition;
  StoreUse use;
  StoreOutcome outcome;
  int64_t waited_ms;
};

}  // namespace klamm::protocol::events
