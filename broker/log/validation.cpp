#include "broker/log/validation.h"

#include <algorithm>

#include "protocol/records/batch_builder.h"

namespace klamm::broker {
namespace {

using protocol::BatchView;
using protocol::RecordView;

ErrorCode check_header(sim::ByteSpan bytes, AppendOrigin origin, const LogConfig& config) {
  // Since Produce version 3, a partition's records are exactly one batch of format 2.
  const size_t size = protocol::whole_batch_size(bytes);
  if (size == 0 || size != bytes.size()) return ErrorCode::invalid_record;
  const BatchView batch(bytes.data());
  if (batch.magic() != protocol::batch_magic) return ErrorCode::invalid_record;
  if (origin == AppendOrigin::client && batch.base_offset() != 0) return ErrorCode::invalid_record;
  if (static_cast<int64_t>(size) > config.max_message_bytes) return ErrorCode::message_too_large;
  if (!batch.is_intact()) return ErrorCode::corrupt_message;
  if (batch.record_count() <= 0 || batch.last_offset_delta() != batch.record_count() - 1) {
    return ErrorCode::invalid_record;
  }
  if (origin == AppendOrigin::client &&
      (batch.is_control() || (batch.has_producer_id() && batch.base_sequence() < 0))) {
    return ErrorCode::invalid_record;
  }
  return ErrorCode::none;
}

ErrorCode check_record(BatchView batch, const RecordView& record, int32_t index, const LogConfig& config,
                       Timestamp now) {
  if (record.offset != batch.offset_at(index) || (config.compacts && !record.key)) return ErrorCode::invalid_record;
  if (config.uses_log_append_time || record.timestamp == protocol::no_timestamp) {
    return batch.has_log_append_time() ? ErrorCode::invalid_timestamp : ErrorCode::none;
  }
  const bool too_old =
      config.timestamp_before_max_ms != unlimited && record.timestamp < now - config.timestamp_before_max_ms;
  const bool too_new =
      config.timestamp_after_max_ms != unlimited && record.timestamp > now + config.timestamp_after_max_ms;
  return too_old || too_new ? ErrorCode::invalid_timestamp : ErrorCode::none;
}

sim::Bytes rebuild(BatchView batch, protocol::Compression compression, Timestamp log_append_time) {
  protocol::BatchOptions options = protocol::options_of(batch);
  options.compression = compression;
  options.log_append_time = log_append_time;
  protocol::BatchBuilder builder(options);
  for (const RecordView& record : protocol::Records(batch)) builder.append(record);
  return builder.finish();
}

sim::Bytes restamp(BatchView batch, Timestamp max_timestamp, bool is_log_append_time) {
  sim::ByteBuffer copy;
  copy.append(batch.bytes());
  protocol::BatchEditor(copy.data()).set_max_timestamp(max_timestamp, is_log_append_time);
  return copy.freeze();
}

}  // namespace

std::vector<BadRecord> find_bad_records(BatchView batch, const LogConfig& config, Timestamp now) {
  std::vector<BadRecord> bad;
  int32_t index = 0;
  for (const RecordView& record : protocol::Records(batch)) {
    const ErrorCode error = check_record(batch, record, index, config, now);
    if (error != ErrorCode::none) bad.push_back({index, error});
    ++index;
  }
  return bad;
}

ValidatedBatch validate_batch(sim::ByteSpan bytes, AppendOrigin origin, const LogConfig& config, Timestamp now) {
  if (const ErrorCode error = check_header(bytes, origin, config); error != ErrorCode::none) return {error};
  const BatchView batch(bytes.data());

  Timestamp max_timestamp = protocol::no_timestamp;
  int32_t index = 0;
  protocol::Records records(batch);
  for (const RecordView& record : records) {
    if (check_record(batch, record, index, config, now) != ErrorCode::none) {
      const std::vector<BadRecord> bad = find_bad_records(batch, config, now);
      const auto is_untimely = [](const BadRecord& one) { return one.error == ErrorCode::invalid_timestamp; };
      const bool any_untimely = std::any_of(bad.begin(), bad.end(), is_untimely);
      return {any_untimely ? ErrorCode::invalid_timestamp : ErrorCode::invalid_record, index};
    }
    max_timestamp = std::max(max_timestamp, record.timestamp);
    ++index;
  }
  if (records.is_malformed()) return {ErrorCode::invalid_record};

  ValidatedBatch result;
  if (config.compression && *config.compression != batch.compression() && !batch.is_control()) {
    result.rewritten = rebuild(batch, *config.compression, config.uses_log_append_time ? now : protocol::no_timestamp);
    if (static_cast<int64_t>(result.rewritten.size()) > config.max_message_bytes) return {ErrorCode::message_too_large};
  } else if (config.uses_log_append_time) {
    result.rewritten = restamp(batch, now, true);
  } else if (batch.max_timestamp() != max_timestamp || batch.has_log_append_time()) {
    result.rewritten = restamp(batch, max_timestamp, false);
  }
  return result;
}

}  // namespace klamm::broker
