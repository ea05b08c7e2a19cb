// One replica's log: segment files, with the leader epochs and producer state that follow from them.
//
// Only the appends and flush() block, and only at their end, when all else is done: for a slow disk, or for the sync
// that flush.messages asks for. No call throws. A disk error takes the directory offline, after which appends and reads
// give KAFKA_STORAGE_ERROR and other changes do nothing. A Log lives as long as its LogManager, even once removed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "broker/log/leader_epoch_cache.h"
#include "broker/log/log_config.h"
#include "broker/log/log_folder.h"
#include "broker/log/producer_state.h"
#include "broker/log/segment.h"
#include "broker/log/types.h"
#include "protocol/events/log.h"

namespace klamm::broker {

// What the cleaner made of some neighbouring segments.
struct CleanedSegment {
  size_t replaces = 0;  // how many segments
  sim::ByteBuffer batches;
  std::vector<AbortedTransaction> aborted;
};

class Log {
 public:
  // An empty log, with nothing on the disk yet.
  Log(LogContext& context, LogDirectory& directory, protocol::TopicPartition partition, protocol::Uuid topic_id,
      bool is_future);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  const protocol::TopicPartition& partition() const { return partition_; }
  // The partition's name in events.
  sim::Name name() const { return name_; }
  LogDirectory& directory() const { return folder_.directory(); }
  // False once it is removed, or its directory has failed.
  bool is_online() const { return !removed_ && directory().is_online(); }
  bool is_future() const { return folder_.is_future(); }

  const LogConfig& config() const { return config_; }
  void set_config(const LogConfig& config);

  Offset log_start_offset() const { return log_start_offset_; }
  // Where its own files begin. What lies between the two starts is only in the object store.
  Offset local_log_start_offset() const { return std::max(log_start_offset_, segments_.front().base_offset()); }
  Offset log_end_offset() const { return log_end_offset_; }
  // At load, from the checkpoint.
  Offset high_watermark() const { return high_watermark_; }
  Offset last_stable_offset() const { return std::min(high_watermark_, first_unstable_offset()); }
  // Of a transaction that is open, or whose marker is not replicated; INT64_MAX if there is none.
  // If the transaction began below the log start, this may lie a little below it too.
  Offset first_unstable_offset() const {
    const Offset first = producers_.first_unstable_offset();
    return first >= log_start_offset_ ? first : unstable_offset_at_log_start();
  }
  Offset end_offset(Isolation isolation) const {
    if (isolation == Isolation::log_end) return log_end_offset_;
    return isolation == Isolation::high_watermark ? high_watermark_ : last_stable_offset();
  }
  int64_t size() const { return size_; }

  // Clamps it between the log's start and end. It may fall; a leader must see to it that it does not.
  void set_high_watermark(Offset offset) {
    offset = std::clamp(offset, log_start_offset_, log_end_offset_);
    if (offset != high_watermark_) move_high_watermark(offset);
  }

  // Takes exactly one batch: validates it, checks its producer's epoch and sequence, and gives it offsets.
  AppendResult append_as_leader(sim::ByteSpan bytes, const AppendOptions& options);
  // Takes what a fetch returned. CORRUPT_MESSAGE for a bad checksum; OFFSET_OUT_OF_RANGE if it starts below the end.
  AppendResult append_as_follower(sim::ByteSpan bytes);

  // OFFSET_OUT_OF_RANGE outside [local log start, log end]. One read stays within one segment.
  ReadResult read(Offset offset, int64_t max_bytes, Isolation isolation, bool at_least_one_batch);
  // For a waiting fetch: what a read would return without a limit, or `unlimited` if more lies in a later segment.
  int64_t readable_bytes(Offset offset, Isolation isolation);

  // The first record at or after that time, whatever the high watermark.
  std::optional<TimestampedOffset> offset_for_timestamp(Timestamp timestamp);
  std::optional<TimestampedOffset> offset_of_max_timestamp();

  // A new leader's epoch starts at the log end.
  void assign_epoch_start(LeaderEpoch epoch);
  // no_leader_epoch if there is none.
  LeaderEpoch latest_epoch() const { return epochs_.latest(); }
  LeaderEpoch epoch_at(Offset offset) const { return epochs_.epoch_at(offset); }
  // The greatest epoch up to this one, and where it ends; {-1, -1} for an epoch above the latest. Applies
  // Rule::epoch_answer_below_first_epoch. Blanking the epoch for KIP-279 is up to the caller.
  EpochEnd end_offset_for_epoch(LeaderEpoch epoch) const;

  // Removes the batch that holds the offset, and all after it.
  void truncate_to(Offset offset);
  void truncate_fully_and_start_at(Offset offset);
  // Does nothing if it is no higher. OFFSET_OUT_OF_RANGE above the high watermark.
  ErrorCode advance_log_start(Offset offset, protocol::events::LogStartReason reason, int64_t limit = 0);

  // KIP-890. With Rule::transaction_verification and transaction.partition.verification.enable, a write that opens a
  // transaction needs the guard from before its verification, or gets INVALID_TXN_STATE. Gives none if the
  // transaction is open here already, when there is nothing to verify. `bumps_epoch`: transaction version 2.
  VerificationGuard start_verification(ProducerId id, ProducerEpoch epoch, int32_t sequence, bool bumps_epoch);

  // Syncs all that is written, and moves the recovery point.
  void flush() { flush_up_to(log_end_offset_); }

  // For tiered storage.

  // Below it, the store is known to have what this log has.
  Offset stored_end_offset() const { return stored_end_; }
  void note_stored_up_to(Offset offset);
  LeaderEpoch earliest_epoch() const { return epochs_.earliest(); }
  std::vector<EpochStart> epochs_between(Offset from, Offset to) const { return epochs_.entries_between(from, to); }
  // Of one that has rolled. Nothing after a disk error.
  std::optional<SegmentCopy> copy_of_segment(size_t index);
  // Drops its files and goes on from there, as if it had deleted all before by local retention.
  void restart_from(const LogState& state, Offset log_start);
  // For a future log: starts again where the current one's files do.
  void restart_beside(Log& current);

  // For the directory and the cleaner.

  Offset checkpointed(Checkpoint kind) const;
  // Never empty. The last is the active one.
  std::span<const Segment> segments() const { return segments_; }
  // The last that starts at or below the offset, else the first.
  size_t segment_index(Offset offset) const;
  Offset end_of_segment(size_t index) const {
    return index + 1 < segments_.size() ? segments_[index + 1].base_offset() : log_end_offset_;
  }
  const ProducerState& producers() const { return producers_; }
  // Those that overlap [from, to), in order of marker. Throws sim::DiskError.
  std::vector<AbortedTransaction> aborted_between(Offset from, Offset to) const;
  Offset first_dirty_offset() const { return std::max(first_dirty_offset_, log_start_offset_); }
  // Puts them in place of the oldest segments, and moves the first dirty offset past them.
  void install_cleaned(const std::vector<CleanedSegment>& cleaned, int64_t removed_records);

 private:
  friend class LogManager;

  template <class Work>
  bool attempt(Work&& work) {
    return !removed_ && directory().attempt(work);
  }

  // log.cpp
  void assert_offsets() const;
  void announce(int64_t discarded_bytes);
  void move_high_watermark(Offset offset);
  void flush_up_to(Offset offset);
  void confirm_segments_up_to(Offset base_offset);
  void flush_rolled_segments() { flush_up_to(segments_.back().base_offset()); }
  void request_timed_flush();
  void flush_if_old();
  void expire_producers();
  void close();
  void remove();
  void promote(Offset high_watermark);

  // log_append.cpp
  size_t append_one_epoch(sim::ByteSpan bytes);
  void start_epoch(LeaderEpoch epoch, Offset offset);
  bool should_roll(int64_t bytes, Timestamp max_timestamp, Offset last_offset) const;
  void roll();
  void request_flush_of_rolled_segments();
  void start_segment_clock();
  TransactionChange absorb(protocol::BatchView batch, size_t position);
  void publish_append(Offset base_offset, LeaderEpoch epoch);
  ErrorCode finish_append();

  // log_read.cpp
  struct Range {
    size_t segment = 0;
    size_t begin = 0;
    size_t end = 0;
    bool is_damaged = false;
  };
  Range locate(Offset offset, Offset limit) const;
  Offset unstable_offset_at_log_start() const;

  // log_recovery.cpp
  // Returns how many bytes recovery discarded.
  int64_t load(const CheckpointedOffsets& checkpointed, bool was_shut_down_cleanly);
  size_t first_unflushed_segment() const;
  int64_t recover_from(size_t first);
  void rebuild_producers(size_t first_recovered_segment);
  Offset restore_snapshot(Offset latest);
  void take_snapshot(Offset offset);

  // log_removal.cpp
  void discard_segments(size_t first, size_t last);
  void restart_at(Offset offset);
  void finish_truncation();
  void move_log_start(Offset offset);
  // True if the log start moved.
  bool apply_retention();
  bool may_delete(size_t index) const;
  bool is_below_log_start(size_t index) const;
  Timestamp expiry_of(size_t index) const;
  template <class Predicate>
  size_t count_deletable(Predicate is_due) const;
  void delete_oldest(size_t count, protocol::events::LogStartReason reason, int64_t limit);
  int64_t size_from(size_t index) const;
  void request_retention();

  // log_tiering.cpp
  LogState state_at(Offset offset) const;
  void forget_stored_segments();
  void delete_stored_segments(size_t count);

  LogContext& context_;
  protocol::TopicPartition partition_;
  sim::Name name_;
  LogFolder folder_;
  LogConfig config_;
  std::vector<Segment> segments_;
  LeaderEpochCache epochs_;
  ProducerState producers_;

  Offset log_start_offset_ = 0;
  Offset log_end_offset_ = 0;
  Offset high_watermark_ = 0;
  Offset recovery_point_ = 0;
  Offset first_dirty_offset_ = 0;
  Offset last_snapshot_offset_ = 0;
  Offset stored_end_ = 0;
  int64_t size_ = 0;

  // Base offsets of the segments whose predecessor is not synced yet; see roll().
  std::vector<Offset> provisional_;
  Timestamp active_since_ms_ = 0;
  int64_t roll_jitter_ms_ = 0;
  Timestamp last_flush_ms_ = 0;
  uint32_t truncations_ = 0;
  bool holds_group_offsets_;
  bool removed_ = false;

  // The manager's.
  Log* future_ = nullptr;
  Log* moved_to_ = nullptr;  // the future log that has replaced it, with all its records
  bool claimed_ = false;
  bool is_uncleanable_ = false;
};

}  // namespace klamm::broker
