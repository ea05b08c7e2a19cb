#include "clients/producer/producer_batch.h"

#include <algorithm>

namespace klamm::clients {

using protocol::batch_header_size;

ProducerBatch::ProducerBatch(PartitionQueue& partition, const BatchLimits& limits, sim::Instant now)
    : queue(partition),
      created(now),
      last_append(now),
      limits_(limits),
      builder_({.compression = limits.compression}) {}

size_t ProducerBatch::estimated_size() const {
  if (!bytes_.empty()) return bytes_.size();
  return batch_header_size +
         static_cast<size_t>(static_cast<double>(uncompressed_size_ - batch_header_size) * limits_.bytes_per_byte);
}

bool ProducerBatch::full() const {
  return !takes_records_ || deliveries_.size() >= limits_.records || estimated_size() >= limits_.bytes;
}

bool ProducerBatch::make_room_for(const RecordContent& record) {
  // The newcomer is counted uncompressed.
  takes_records_ =
      !full() &&
      estimated_size() + builder_.size_of(record.timestamp, record.key, record.value, record.headers) <= limits_.bytes;
  return takes_records_;
}

void ProducerBatch::append(const RecordContent& record, DeliveryPtr delivery, sim::Instant now) {
  uncompressed_size_ += builder_.append(record.timestamp, record.key, record.value, record.headers);
  largest_record_ = std::max(largest_record_, record.size_alone());
  deliveries_.push_back(std::move(delivery));
  last_append = now;
}

bool ProducerBatch::absorb(ProducerBatch& other) {
  const bool fits = uncompressed_size_ + other.uncompressed_size_ - batch_header_size <= limits_.bytes &&
                    deliveries_.size() + other.deliveries_.size() <= limits_.records;
  if (!fits) return false;
  protocol::Records records{protocol::BatchView{other.bytes().data()}};
  for (size_t index = 0; const protocol::RecordView* stored = records.next(); ++index) {
    append({stored->timestamp, stored->key, stored->value, stored->headers()}, other.deliveries_[index], created);
  }
  attempts = std::max(attempts, other.attempts);
  return true;
}

const sim::Bytes& ProducerBatch::bytes() {
  if (bytes_.empty()) {
    takes_records_ = false;
    builder_.set_producer(identity_.id, identity_.epoch, base_sequence_, transactional_);
    bytes_ = builder_.finish();
  }
  return bytes_;
}

double ProducerBatch::compression_ratio() const {
  return static_cast<double>(bytes_.size() - batch_header_size) /
         static_cast<double>(uncompressed_size_ - batch_header_size);
}

void ProducerBatch::number(ProducerIdentity identity, int32_t base_sequence, bool transactional) {
  identity_ = identity;
  base_sequence_ = base_sequence;
  transactional_ = transactional;
  if (bytes_.empty()) return;
  bytes_ = protocol::with_producer(protocol::BatchView{bytes_.data()}, identity.id, identity.epoch, base_sequence,
                                   transactional);
}

void ProducerBatch::renumber(ProducerIdentity identity, int32_t base_sequence) {
  number(identity, base_sequence, transactional_);
  renumbered = true;
}

std::vector<BatchPtr> ProducerBatch::repack(size_t first, const BatchLimits& limits) {
  std::vector<BatchPtr> pieces;
  protocol::Records records{protocol::BatchView{bytes().data()}};
  for (size_t index = 0; const protocol::RecordView* stored = records.next(); ++index) {
    if (index < first) continue;
    const RecordContent record{stored->timestamp, stored->key, stored->value, stored->headers()};
    if (pieces.empty() || !pieces.back()->make_room_for(record)) {
      BatchLimits piece_limits = limits;
      piece_limits.bytes = std::max(limits.bytes, record.size_alone());
      ProducerBatch& piece = *pieces.emplace_back(std::make_shared<ProducerBatch>(queue, piece_limits, created));
      piece.is_piece = true;
      if (has_sequence()) {
        piece.number(identity_, protocol::add_to_sequence(base_sequence_, static_cast<int32_t>(index)), transactional_);
      }
    }
    pieces.back()->append(record, deliveries_[index], created);
  }
  if (!pieces.empty()) pieces.back()->takes_records_ = false;
  return pieces;
}

}  // namespace klamm::clients
