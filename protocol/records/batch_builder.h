// Makes one record batch.
#pragma once

#include <cstdint>
#include <span>

#include "protocol/records/batch.h"
#include "protocol/records/record.h"
#include "sim/bytes.h"

namespace klamm::protocol {

struct BatchOptions {
  Compression compression = Compression::none;
  Offset base_offset = 0;
  LeaderEpoch leader_epoch = no_leader_epoch;
  ProducerId producer_id = no_producer_id;
  ProducerEpoch producer_epoch = no_producer_epoch;
  int32_t base_sequence = no_sequence;
  bool is_transactional = false;
  bool is_control = false;
  Timestamp log_append_time = no_timestamp;
  Timestamp delete_horizon = no_timestamp;
};

// For a batch that is to stand in for this one.
BatchOptions options_of(BatchView batch);

// Java's upper bound for a batch of this one record, which a producer holds against max.request.size.
size_t estimate_batch_size(NullableBytes key, NullableBytes value, std::span<const HeaderView> headers = {});

class BatchBuilder {
 public:
  explicit BatchBuilder(const BatchOptions& options = {});

  // Takes the next offset. Returns the bytes that the record takes, before compression.
  size_t append(Timestamp timestamp, NullableBytes key, NullableBytes value, std::span<const HeaderView> headers = {});
  size_t append(const RecordView& record);

  // Keeps the record's own offset, which must be above the last.
  void append_at_offset(const RecordView& record);

  // Stretches the batch's range to an offset whose record is gone.
  void set_last_offset(Offset offset) { last_offset_delta_ = static_cast<int32_t>(offset - options_.base_offset); }
  // For a batch that has lost all its records.
  void set_max_timestamp(Timestamp timestamp) { max_timestamp_ = timestamp; }

  // What append would return.
  size_t size_of(Timestamp timestamp, NullableBytes key, NullableBytes value,
                 std::span<const HeaderView> headers = {}) const;

  int32_t record_count() const { return record_count_; }
  // With the header, before compression.
  size_t size() const { return buffer_.size(); }
  void reserve(size_t size) { buffer_.reserve(size); }

  // A producer learns these only when it sends the batch.
  void set_producer(ProducerId id, ProducerEpoch epoch, int32_t base_sequence, bool is_transactional);

  // Compresses, and fills in the header. Call it once.
  sim::Bytes finish();

 private:
  static constexpr size_t initial_capacity = 256;

  bool has_base_timestamp() const { return record_count_ > 0 || options_.delete_horizon != no_timestamp; }
  size_t write_record(int32_t offset_delta, const RecordView& record);
  int64_t timestamp_delta(Timestamp timestamp) const;

  BatchOptions options_;
  sim::ByteBuffer buffer_;
  int32_t record_count_ = 0;
  int32_t last_offset_delta_ = -1;
  Timestamp base_timestamp_;
  Timestamp max_timestamp_ = no_timestamp;
};

// A copy of a finished batch under another producer id, epoch or sequence, for a retry after an epoch bump.
sim::Bytes with_producer(BatchView batch, ProducerId id, ProducerEpoch epoch, int32_t base_sequence,
                         bool is_transactional);

}  // namespace klamm::protocol
