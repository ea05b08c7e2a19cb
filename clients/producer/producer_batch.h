// Records on their way to one partition, which succeed, fail and are retried together. Java's ProducerBatch.
#pragma once

#include <memory>
#include <vector>

#include "clients/producer/deliveries.h"
#include "protocol/records/batch_builder.h"

namespace klamm::clients {

struct PartitionQueue;

struct ProducerIdentity {
  protocol::ProducerId id = protocol::no_producer_id;
  protocol::ProducerEpoch epoch = protocol::no_producer_epoch;

  bool valid() const { return id != protocol::no_producer_id; }
  friend auto operator<=>(const ProducerIdentity&, const ProducerIdentity&) = default;
};

// A record as it goes into a batch. It points into a ProducerRecord or into another batch.
struct RecordContent {
  protocol::Timestamp timestamp;
  protocol::NullableBytes key;
  protocol::NullableBytes value;
  std::vector<protocol::HeaderView> headers;

  size_t size_alone() const { return protocol::estimate_batch_size(key, value, headers); }
};

struct BatchLimits {
  size_t bytes;
  size_t records;
  protocol::Compression compression;
  // What a byte is expected to shrink to.
  double bytes_per_byte;
};

class ProducerBatch;
using BatchPtr = std::shared_ptr<ProducerBatch>;

class ProducerBatch {
 public:
  ProducerBatch(PartitionQueue& partition, const BatchLimits& limits, sim::Instant now);

  // A batch that has no room for a record takes no other either.
  bool make_room_for(const RecordContent& record);
  void append(const RecordContent& record, DeliveryPtr delivery, sim::Instant now);
  // Takes over all the records of an unnumbered batch, if they fit.
  bool absorb(ProducerBatch& other);
  bool full() const;
  size_t estimated_size() const;
  int32_t record_count() const { return static_cast<int32_t>(deliveries_.size()); }
  const std::vector<DeliveryPtr>& deliveries() const { return deliveries_; }

  // Closes the batch for good.
  const sim::Bytes& bytes();
  // Of a closed batch.
  double compression_ratio() const;
  size_t largest_record() const { return largest_record_; }
  // Its records from `first` on, in batches of about `limits.bytes` that keep its age and its sequence numbers.
  std::vector<BatchPtr> repack(size_t first, const BatchLimits& limits);

  bool has_sequence() const { return base_sequence_ != protocol::no_sequence; }
  int32_t base_sequence() const { return base_sequence_; }
  int32_t last_sequence() const { return protocol::add_to_sequence(base_sequence_, record_count() - 1); }
  ProducerIdentity identity() const { return identity_; }
  void number(ProducerIdentity identity, int32_t base_sequence, bool transactional);
  // Keeps `transactional`. Until it is next sent, an answer about the old numbers says nothing about it.
  void renumber(ProducerIdentity identity, int32_t base_sequence);

  PartitionQueue& queue;
  sim::Instant created;
  sim::Instant last_append;
  // The end of the backoff, once it has been retried.
  std::optional<sim::Instant> retry_at;
  int64_t attempts = 0;
  protocol::LeaderEpoch sent_in_epoch = protocol::no_leader_epoch;
  protocol::Uuid sent_to_topic;
  // Its share of buffer.memory. The pieces of a split batch have none.
  size_t reserved_bytes = 0;
  bool is_piece = false;
  bool renumbered = false;
  bool done = false;

 private:
  BatchLimits limits_;
  protocol::BatchBuilder builder_;
  std::vector<DeliveryPtr> deliveries_;
  sim::Bytes bytes_;
  size_t uncompressed_size_ = protocol::batch_header_size;
  size_t largest_record_ = 0;
  ProducerIdentity identity_;
  int32_t base_sequence_ = protocol::no_sequence;
  bool transactional_ = false;
  bool takes_records_ = true;
};

}  // namespace klamm::clients
