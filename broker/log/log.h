// One replica's log: segment files, with the leader epochs and producer state that follow from them.
//
// Only the appends and flush() block, and only at their end, when all else is done: for a slow disk, or for the sync
// that flush.messages asks for. No call throws. A disk error takes the directory offline, after which appends and reads
// give KAFKA_STORAGE_ERROR and other changes do nothing. A Log lives as long as its LogManager, even once removed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "broker/log/log_config.h"
#include "broker/log/types.h"
#include "protocol/events/log.h"

namespace klamm::broker {

class LogDirectory;

class Log {
 public:
  const protocol::TopicPartition& partition() const;
  protocol::Uuid topic_id() const;
  // The partition's name in events.
  sim::Name name() const;
  LogDirectory& directory() const;
  // False once it is removed, or its directory has failed.
  bool is_online() const;
  bool is_future() const;

  const LogConfig& config() const;
  void set_config(const LogConfig& config);

  Offset log_start_offset() const;
  Offset log_end_offset() const;
  // At load, from the checkpoint.
  Offset high_watermark() const;
  Offset last_stable_offset() const;
  Offset end_offset(Isolation isolation) const;
  int64_t size() const;

  // Clamps it between the log's start and end. It may fall; a leader must see to it that it does not.
  void set_high_watermark(Offset offset);

  // Takes exactly one batch: validates it, checks its producer's epoch and sequence, and gives it offsets.
  AppendResult append_as_leader(sim::ByteSpan batch, const AppendOptions& options);
  // Takes what a fetch returned. CORRUPT_MESSAGE for a bad checksum; OFFSET_OUT_OF_RANGE if it starts below the end.
  AppendResult append_as_follower(sim::ByteSpan batches);

  // OFFSET_OUT_OF_RANGE outside [log start, log end]. One read stays within one segment.
  ReadResult read(Offset offset, int64_t max_bytes, Isolation isolation, bool at_least_one_batch);
  // For a waiting fetch: what a read would return without a limit, or `unlimited` if more lies in a later segment.
  int64_t readable_bytes(Offset offset, Isolation isolation);

  // The first record at or after that time, whatever the high watermark.
  std::optional<TimestampedOffset> offset_for_timestamp(Timestamp timestamp);
  std::optional<TimestampedOffset> offset_of_max_timestamp();

  // A new leader's epoch starts at the log end.
  void assign_epoch_start(LeaderEpoch epoch);
  // no_leader_epoch if there is none.
  LeaderEpoch latest_epoch() const;
  LeaderEpoch epoch_at(Offset offset) const;
  // The greatest epoch up to this one, and where it ends; {-1, -1} for an epoch above the latest. Applies
  // Rule::epoch_answer_below_first_epoch. Blanking the epoch for KIP-279 is up to the caller.
  EpochEnd end_offset_for_epoch(LeaderEpoch epoch) const;

  // Removes the batch that holds the offset, and all after it.
  void truncate_to(Offset offset);
  void truncate_fully_and_start_at(Offset offset);
  // Does nothing if it is no higher. OFFSET_OUT_OF_RANGE above the high watermark.
  ErrorCode advance_log_start(Offset offset, protocol::events::LogStartReason reason);

  // KIP-890. With Rule::transaction_verification and transaction.partition.verification.enable, a write that opens a
  // transaction needs the guard from before its verification, or gets INVALID_TXN_STATE. Gives none if the
  // transaction is open here already, when there is nothing to verify. `bumps_epoch`: transaction version 2.
  VerificationGuard start_verification(ProducerId id, ProducerEpoch epoch, int32_t sequence, bool bumps_epoch);

  // Syncs all that is written, and moves the recovery point.
  void flush();
};

}  // namespace klamm::broker
