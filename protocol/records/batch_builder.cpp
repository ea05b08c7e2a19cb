#include "protocol/records/batch_builder.h"

#include <cstring>
#include <string>

#include "protocol/records/varint.h"

namespace klamm::protocol {
namespace {

// A record's length, attributes, timestamp delta and offset delta at their longest.
constexpr size_t max_record_overhead = 21;

size_t field_size(NullableBytes bytes) {
  return bytes ? varint_size(static_cast<int64_t>(bytes->size())) + bytes->size() : varint_size(-1);
}

uint8_t* put_raw(uint8_t* at, std::string_view bytes) {
  if (!bytes.empty()) std::memcpy(at, bytes.data(), bytes.size());
  return at + bytes.size();
}

uint8_t* put_field(uint8_t* at, NullableBytes bytes) {
  return bytes ? put_raw(put_varint(at, static_cast<int64_t>(bytes->size())), *bytes) : put_varint(at, -1);
}

size_t headers_size(std::span<const HeaderView> headers) {
  size_t size = 0;
  for (const HeaderView& header : headers) size += field_size(header.key) + field_size(header.value);
  return size;
}

size_t content_size(NullableBytes key, NullableBytes value, size_t header_count, size_t header_bytes) {
  return field_size(key) + field_size(value) + varint_size(static_cast<int64_t>(header_count)) + header_bytes;
}

size_t body_size(int64_t timestamp_delta, int32_t offset_delta, size_t content) {
  return 1 + varint_size(timestamp_delta) + varint_size(offset_delta) + content;
}

size_t with_length(size_t body) { return varint_size(static_cast<int64_t>(body)) + body; }

int16_t attributes_of(const BatchOptions& options) {
  int attributes = static_cast<int>(options.compression);
  if (options.log_append_time != no_timestamp) attributes |= batch_layout::log_append_time_flag;
  if (options.is_transactional) attributes |= batch_layout::transactional_flag;
  if (options.is_control) attributes |= batch_layout::control_flag;
  if (options.delete_horizon != no_timestamp) attributes |= batch_layout::delete_horizon_flag;
  return static_cast<int16_t>(attributes);
}

}  // namespace

size_t estimate_batch_size(NullableBytes key, NullableBytes value, std::span<const HeaderView> headers) {
  return batch_header_size + max_record_overhead + content_size(key, value, headers.size(), headers_size(headers));
}

BatchOptions options_of(BatchView batch) {
  return {.compression = batch.compression(),
          .base_offset = batch.base_offset(),
          .leader_epoch = batch.leader_epoch(),
          .producer_id = batch.producer_id(),
          .producer_epoch = batch.producer_epoch(),
          .base_sequence = batch.base_sequence(),
          .is_transactional = batch.is_transactional(),
          .is_control = batch.is_control(),
          .log_append_time = batch.has_log_append_time() ? batch.max_timestamp() : no_timestamp,
          .delete_horizon = batch.has_delete_horizon() ? batch.base_timestamp() : no_timestamp};
}

BatchBuilder::BatchBuilder(const BatchOptions& options)
    : options_(options), buffer_(initial_capacity), base_timestamp_(options.delete_horizon) {
  buffer_.resize(batch_header_size);
}

size_t BatchBuilder::append(Timestamp timestamp, NullableBytes key, NullableBytes value,
                            std::span<const HeaderView> headers) {
  if (headers.empty()) return append({.timestamp = timestamp, .key = key, .value = value});
  std::string encoded(headers_size(headers), '\0');
  auto* at = reinterpret_cast<uint8_t*>(encoded.data());
  for (const HeaderView& header : headers) at = put_field(put_field(at, header.key), header.value);
  return append({.timestamp = timestamp,
                 .key = key,
                 .value = value,
                 .header_count = static_cast<int32_t>(headers.size()),
                 .encoded_headers = encoded});
}

size_t BatchBuilder::append(const RecordView& record) { return write_record(last_offset_delta_ + 1, record); }

void BatchBuilder::append_at_offset(const RecordView& record) {
  write_record(static_cast<int32_t>(record.offset - options_.base_offset), record);
}

size_t BatchBuilder::size_of(Timestamp timestamp, NullableBytes key, NullableBytes value,
                             std::span<const HeaderView> headers) const {
  const size_t content = content_size(key, value, headers.size(), headers_size(headers));
  return with_length(body_size(timestamp_delta(timestamp), last_offset_delta_ + 1, content));
}

void BatchBuilder::set_producer(ProducerId id, ProducerEpoch epoch, int32_t base_sequence, bool is_transactional) {
  options_.producer_id = id;
  options_.producer_epoch = epoch;
  options_.base_sequence = base_sequence;
  options_.is_transactional = is_transactional;
}

int64_t BatchBuilder::timestamp_delta(Timestamp timestamp) const {
  if (!has_base_timestamp()) return 0;
  return static_cast<int64_t>(static_cast<uint64_t>(timestamp) - static_cast<uint64_t>(base_timestamp_));
}

size_t BatchBuilder::write_record(int32_t offset_delta, const RecordView& record) {
  if (!has_base_timestamp()) base_timestamp_ = record.timestamp;
  const int64_t time_delta = timestamp_delta(record.timestamp);
  const size_t body = body_size(
      time_delta, offset_delta,
      content_size(record.key, record.value, static_cast<size_t>(record.header_count), record.encoded_headers.size()));
  const size_t size = with_length(body);

  uint8_t* at = put_varint(buffer_.extend(size), static_cast<int64_t>(body));
  *at++ = 0;
  at = put_varint(put_varint(at, time_delta), offset_delta);
  at = put_field(put_field(at, record.key), record.value);
  put_raw(put_varint(at, record.header_count), record.encoded_headers);

  ++record_count_;
  last_offset_delta_ = offset_delta;
  if (record.timestamp > max_timestamp_) max_timestamp_ = record.timestamp;
  return size;
}

sim::Bytes BatchBuilder::finish() {
  if (record_count_ == 0) options_.compression = Compression::none;
  if (options_.compression != Compression::none) {
    sim::ByteBuffer compressed;
    compressed.resize(batch_header_size);
    compress(options_.compression, buffer_.span().subspan(batch_header_size), compressed);
    buffer_ = std::move(compressed);
  }

  uint8_t* header = buffer_.data();
  const bool stamped = options_.log_append_time != no_timestamp;
  store_big_endian(header + batch_layout::base_offset, options_.base_offset);
  store_big_endian(header + batch_layout::length, static_cast<int32_t>(buffer_.size() - batch_prefix_size));
  store_big_endian(header + batch_layout::leader_epoch, options_.leader_epoch);
  store_big_endian(header + batch_layout::magic, batch_magic);
  store_big_endian(header + batch_layout::attributes, attributes_of(options_));
  store_big_endian(header + batch_layout::last_offset_delta, last_offset_delta_);
  store_big_endian(header + batch_layout::base_timestamp, base_timestamp_);
  store_big_endian(header + batch_layout::max_timestamp, stamped ? options_.log_append_time : max_timestamp_);
  store_big_endian(header + batch_layout::producer_id, options_.producer_id);
  store_big_endian(header + batch_layout::producer_epoch, options_.producer_epoch);
  store_big_endian(header + batch_layout::base_sequence, options_.base_sequence);
  store_big_endian(header + batch_layout::record_count, record_count_);
  BatchEditor(header).update_crc();
  return buffer_.freeze();
}

sim::Bytes with_producer(BatchView batch, ProducerId id, ProducerEpoch epoch, int32_t base_sequence,
                         bool is_transactional) {
  sim::ByteBuffer copy;
  copy.append(batch.bytes());
  BatchEditor(copy.data()).set_producer(id, epoch, base_sequence, is_transactional);
  return copy.freeze();
}

}  // namespace klamm::protocol
