// What a log knows of its producers (KIP-98): their epochs, last batches and open transactions.
// All of it follows from the batches, except the verifications in progress.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "broker/log/types.h"
#include "protocol/records/batch.h"

namespace klamm::broker {

struct LogContext;

struct RememberedBatch {
  int32_t last_sequence = protocol::no_sequence;
  int32_t offset_delta = 0;
  Offset last_offset = protocol::no_offset;
  Timestamp timestamp = protocol::no_timestamp;
};

struct ProducerEntry {
  static constexpr size_t remembered_batches = 5;

  // Of this epoch; one with no offset if there is none.
  const RememberedBatch& last_batch() const { return batches[newest]; }
  bool has_batches() const { return last_batch().last_offset != protocol::no_offset; }
  bool is_in_transaction() const { return transaction_start != protocol::no_offset; }

  ProducerEpoch epoch = protocol::no_producer_epoch;
  LeaderEpoch coordinator_epoch = -1;
  Timestamp last_timestamp = protocol::no_timestamp;
  Offset transaction_start = protocol::no_offset;
  std::array<RememberedBatch, remembered_batches> batches;  // a ring
  size_t newest = 0;
};

// What a batch did to its producer's transaction.
struct TransactionChange {
  enum class Kind : uint8_t { none, opened, committed, aborted };

  Kind kind = Kind::none;
  AbortedTransaction range{};  // if it ended, either way
};

class ProducerState {
 public:
  explicit ProducerState(const LogContext& context) : context_(context) {}

  const ProducerEntry* find(ProducerId id) const;
  const std::map<ProducerId, ProducerEntry>& entries() const { return producers_; }
  const RememberedBatch* find_duplicate(protocol::BatchView batch) const;
  // Whether a leader may append the batch, which has a producer id.
  ErrorCode check(protocol::BatchView batch, const AppendOptions& options, Offset log_end) const;
  // For a batch that is in the log.
  TransactionChange apply(protocol::BatchView batch);

  VerificationGuard start_verification(ProducerId id, ProducerEpoch epoch, int32_t sequence, bool bumps_epoch);

  // Where the oldest transaction starts that is open, or whose marker is not yet replicated; else INT64_MAX.
  Offset first_unstable_offset() const { return first_unstable_offset_; }
  void on_high_watermark(Offset high_watermark) {
    if (!unreplicated_.empty()) forget_markers_below(high_watermark);
  }
  void on_log_start(Offset log_start);

  // Forgets those that have been idle for too long. Returns when the next will have been, or `unlimited`.
  Timestamp expire(Timestamp now);
  void clear();

  // A .snapshot file, which keeps only the last batch of each producer.
  sim::Bytes snapshot() const;
  // False, and no change, if the file is damaged.
  bool restore(sim::ByteSpan snapshot);

 private:
  struct Verification {
    VerificationGuard guard;
    Timestamp started;
    ProducerEpoch epoch;
    int32_t lowest_sequence;
    bool bumps_epoch;
  };

  const Verification* find_verification(ProducerId id) const;
  ErrorCode check_marker(protocol::BatchView batch, const ProducerEntry& producer, bool bumps_epoch) const;
  ErrorCode check_sequence(protocol::BatchView batch, const ProducerEntry& producer, Offset log_end) const;
  TransactionChange apply_marker(protocol::BatchView batch);
  void end_verification(protocol::BatchView batch);
  void forget_markers_below(Offset offset);
  void update_first_unstable_offset();

  const LogContext& context_;
  std::map<ProducerId, ProducerEntry> producers_;
  std::map<Offset, ProducerId> open_;      // by first offset
  std::map<Offset, Offset> unreplicated_;  // from first offset to marker
  std::map<ProducerId, Verification> verifications_;
  Offset first_unstable_offset_ = INT64_MAX;
};

}  // namespace klamm::broker
