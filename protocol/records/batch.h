// Record batches in format 2 (KIP-98), read in place. The same bytes travel in requests and lie in segment files.
//
//   for (const BatchView batch : Batches(bytes.span()))
//     for (const RecordView& record : Records(batch)) ...   // protocol/records/record.h
#pragma once

#include <cstdint>

#include "protocol/endian.h"
#include "protocol/records/compression.h"
#include "protocol/types.h"
#include "sim/bytes.h"

namespace klamm::protocol {

// Where each member of a batch's header starts.
namespace batch_layout {
inline constexpr size_t base_offset = 0;
inline constexpr size_t length = 8;
inline constexpr size_t leader_epoch = 12;
inline constexpr size_t magic = 16;
inline constexpr size_t crc = 17;
inline constexpr size_t attributes = 21;
inline constexpr size_t last_offset_delta = 23;
inline constexpr size_t base_timestamp = 27;
inline constexpr size_t max_timestamp = 35;
inline constexpr size_t producer_id = 43;
inline constexpr size_t producer_epoch = 51;
inline constexpr size_t base_sequence = 53;
inline constexpr size_t record_count = 57;

inline constexpr int16_t compression_mask = 0x07;
inline constexpr int16_t log_append_time_flag = 0x08;
inline constexpr int16_t transactional_flag = 0x10;
inline constexpr int16_t control_flag = 0x20;
inline constexpr int16_t delete_horizon_flag = 0x40;
}  // namespace batch_layout

inline constexpr size_t batch_prefix_size = 12;  // base offset and length, which the length does not count
inline constexpr size_t batch_header_size = 61;
inline constexpr int8_t batch_magic = 2;

// Sequence numbers wrap from the largest int32 to zero.
constexpr int32_t add_to_sequence(int32_t sequence, int32_t increment) {
  return static_cast<int32_t>((int64_t{sequence} + increment) & INT32_MAX);
}

uint32_t crc32c(sim::ByteSpan bytes);

// Does not own the bytes, which must hold a whole batch: Batches sees to that.
class BatchView {
 public:
  explicit BatchView(const uint8_t* start) : start_(start) {}

  size_t size() const { return batch_prefix_size + get<uint32_t>(batch_layout::length); }
  sim::ByteSpan bytes() const { return {start_, size()}; }
  // The records as stored, perhaps compressed.
  sim::ByteSpan payload() const { return {start_ + batch_header_size, size() - batch_header_size}; }

  Offset base_offset() const { return get<Offset>(batch_layout::base_offset); }
  int32_t last_offset_delta() const { return get<int32_t>(batch_layout::last_offset_delta); }
  // Compaction keeps the range of offsets and sequences, whichever records it removes.
  Offset last_offset() const { return offset_at(last_offset_delta()); }
  Offset next_offset() const { return offset_at(int64_t{last_offset_delta()} + 1); }
  // Wraps rather than overflows: the bytes may be anyone's.
  Offset offset_at(int64_t delta) const {
    return Offset::of(get<uint64_t>(batch_layout::base_offset) + static_cast<uint64_t>(delta));
  }
  int32_t record_count() const { return get<int32_t>(batch_layout::record_count); }
  LeaderEpoch leader_epoch() const { return get<LeaderEpoch>(batch_layout::leader_epoch); }
  int8_t magic() const { return get<int8_t>(batch_layout::magic); }
  uint32_t crc() const { return get<uint32_t>(batch_layout::crc); }

  int16_t attributes() const { return get<int16_t>(batch_layout::attributes); }
  Compression compression() const { return static_cast<Compression>(attributes() & batch_layout::compression_mask); }
  bool has_log_append_time() const { return (attributes() & batch_layout::log_append_time_flag) != 0; }
  bool is_transactional() const { return (attributes() & batch_layout::transactional_flag) != 0; }
  bool is_control() const { return (attributes() & batch_layout::control_flag) != 0; }
  // Then the base timestamp is when the batch's tombstones may go (KIP-534).
  bool has_delete_horizon() const { return (attributes() & batch_layout::delete_horizon_flag) != 0; }

  Timestamp base_timestamp() const { return get<int64_t>(batch_layout::base_timestamp); }
  Timestamp max_timestamp() const { return get<int64_t>(batch_layout::max_timestamp); }

  ProducerId producer_id() const { return get<ProducerId>(batch_layout::producer_id); }
  bool has_producer_id() const { return producer_id() > no_producer_id; }
  ProducerEpoch producer_epoch() const { return get<ProducerEpoch>(batch_layout::producer_epoch); }
  int32_t base_sequence() const { return get<int32_t>(batch_layout::base_sequence); }
  int32_t last_sequence() const {
    return base_sequence() == no_sequence ? no_sequence : add_to_sequence(base_sequence(), last_offset_delta());
  }

  uint32_t compute_crc() const { return crc32c(bytes().subspan(batch_layout::attributes)); }
  // Format 2, and the checksum holds.
  bool is_intact() const { return magic() == batch_magic && crc() == compute_crc(); }

 private:
  template <class Integer>
  Integer get(size_t position) const {
    return load_big_endian<Integer>(start_ + position);
  }

  const uint8_t* start_;
};

// The size of the batch that `bytes` start with, or 0 if it is cut short or its length is impossible.
inline size_t whole_batch_size(sim::ByteSpan bytes) {
  if (bytes.size() < batch_header_size) return 0;
  const size_t size = BatchView(bytes.data()).size();
  return size >= batch_header_size && size <= bytes.size() ? size : 0;
}

// The whole batches at the front of some bytes. A fetch may end in part of one, which is passed over.
class Batches {
 public:
  struct End {};

  class Iterator {
   public:
    explicit Iterator(sim::ByteSpan rest) : rest_(rest), size_(whole_batch_size(rest)) {}
    BatchView operator*() const { return BatchView(rest_.data()); }
    Iterator& operator++() { return *this = Iterator(rest_.subspan(size_)); }
    bool operator==(End /*end*/) const { return size_ == 0; }

   private:
    sim::ByteSpan rest_;
    size_t size_;
  };

  explicit Batches(sim::ByteSpan bytes) : bytes_(bytes) {}
  explicit Batches(const sim::Bytes& bytes) : bytes_(bytes.span()) {}
  Iterator begin() const { return Iterator(bytes_); }
  End end() const { return {}; }

 private:
  sim::ByteSpan bytes_;
};

// Changes the header of a whole batch in place, and keeps its checksum right.
class BatchEditor {
 public:
  explicit BatchEditor(uint8_t* start) : start_(start) {}

  // The checksum does not cover these two, so that a leader can assign them cheaply.
  void set_base_offset(Offset offset) { store_big_endian(start_ + batch_layout::base_offset, offset); }
  void set_leader_epoch(LeaderEpoch epoch) { store_big_endian(start_ + batch_layout::leader_epoch, epoch); }

  void set_max_timestamp(Timestamp timestamp, bool is_log_append_time);
  void set_producer(ProducerId id, ProducerEpoch epoch, int32_t base_sequence, bool is_transactional);
  void update_crc();

 private:
  void set_flag(int16_t flag, bool value);

  uint8_t* start_;
};

}  // namespace klamm::protocol
