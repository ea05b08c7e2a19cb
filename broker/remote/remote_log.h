// The part of one replica's log that is in the object store, and the task that tends it: a leader copies segments and
// applies retention, and a follower learns how far the leader has got.
//
// Leaders roll at different offsets, and unclean elections leave segments that no log continues. So a stored segment
// counts only as far as its epochs are the log's.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "broker/remote/segment_catalog.h"
#include "broker/remote/store_client.h"
#include "broker/replication/partition.h"
#include "protocol/events/remote.h"

namespace klamm::broker {

// Like its partition, it lasts as long as the process.
class RemoteLog {
 public:
  RemoteLog(Broker& broker, StoreClient& store, Partition& partition);

  // Starts, restarts or ends the task, after a change of the partition's role or its topic's settings.
  void follow_metadata();

  // These block. Whatever the partition's role, they go by its log.

  // As Log::read, for an offset between the log's start and its local start.
  ReadResult read(Offset offset, int64_t max_bytes, Isolation isolation, bool at_least_one_batch);
  // The first record below the local start that is no older. Its offset is no_offset if there is none.
  std::pair<ErrorCode, TimestampedOffset> offset_for_timestamp(Timestamp timestamp);
  // For a follower: the state at the end of the segment that holds that offset in that epoch.
  std::optional<LogState> state_after(Offset offset, LeaderEpoch epoch);

  void report(protocol::events::StoreUse use, protocol::events::StoreOutcome outcome, sim::PulseInstant since);

 private:
  enum class Duty : uint8_t { none, follow, lead };

  // Null unless it has one that is tiered.
  Log* log() const;
  Log* led_log() const { return partition_.is_leader() ? log() : nullptr; }
  StoreResponse call(StoreRequest request);

  // remote_log.cpp
  static Offset agreed_end(const StoredSegment& segment, const Log& log);
  const StoredSegment* segment_holding(Offset offset, LeaderEpoch epoch) const;
  bool list_from(Offset offset);
  bool list_up_to_local_start();
  void note_stored(Log& log) const;
  std::vector<AbortedTransaction> aborted_between(Log& log, Offset from, Offset to) const;

  // remote_log_task.cpp
  void run();
  void lead();
  void find_log_start(Log& log);
  bool copy_next_segment();
  void apply_retention();
  int64_t total_size(const Log& log) const;
  bool remove(SegmentId id);
  void remove_all();

  Broker& broker_;
  StoreClient& store_;
  Partition& partition_;
  sim::Name name_;
  Duty duty_ = Duty::none;
  LeaderEpoch led_epoch_ = protocol::no_leader_epoch;
  // As far as this broker knows. A leader lists them all once, and then knows what it adds and removes.
  SegmentCatalog segments_;
  bool knows_all_ = false;
  // Since that listing, every segment that ends in an earlier epoch than this has been removed.
  LeaderEpoch swept_below_ = protocol::no_leader_epoch;
  // Only keeps `skip` from jumping past the oldest segment's expiry.
  sim::Timer expiry_;
  sim::Task task_;
};

}  // namespace klamm::broker
