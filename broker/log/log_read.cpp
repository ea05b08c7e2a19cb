// Reading by offset and by time.
#include "broker/log/log.h"
#include "broker/log/log_context.h"

namespace klamm::broker {

using protocol::BatchView;

// The bytes of the first segment that has a batch from the offset on, up to the limit.
Log::Range Log::locate(Offset offset, Offset limit) const {
  for (size_t index = segment_index(offset); index < segments_.size(); ++index) {
    const Segment& segment = segments_[index];
    if (segment.base_offset() >= limit) break;
    const auto size = static_cast<size_t>(segment.size());
    const std::optional<size_t> begin = segment.position_of(offset);
    if (begin == size) continue;
    const std::optional<size_t> end = limit >= end_of_segment(index) ? size : segment.position_of(limit);
    if (!begin || !end) return {.is_damaged = true};
    return {index, *begin, std::max(*begin, *end)};
  }
  return {};
}

// Kafka looks the log start up in the segments, and takes the offset of the batch that it finds.
Offset Log::unstable_offset_at_log_start() const {
  if (!is_online() || !context_.rules.has(protocol::Rule::stable_offset_at_batch_start)) return log_start_offset_;
  try {
    const Range range = locate(log_start_offset_, log_end_offset_);
    if (range.begin == range.end) return log_start_offset_;
    return BatchView(segments_[range.segment].bytes().subspan(range.begin).data()).base_offset();
  } catch (const sim::DiskError&) {
    return log_start_offset_;  // The next read takes the directory offline.
  }
}

ReadResult Log::read(Offset offset, int64_t max_bytes, Isolation isolation, bool at_least_one_batch) {
  if (!is_online()) return {ErrorCode::kafka_storage_error};
  if (offset < local_log_start_offset() || offset > log_end_offset_) return {ErrorCode::offset_out_of_range};
  const Offset limit = end_offset(isolation);
  ReadResult result;
  if (offset >= limit) return result;

  const bool was_read = attempt([&] {
    const Range range = locate(offset, limit);
    if (range.is_damaged) result.error = ErrorCode::corrupt_message;
    if (range.begin == range.end) return;
    const sim::ByteSpan available = segments_[range.segment].bytes().subspan(range.begin, range.end - range.begin);
    const size_t first_batch = BatchView(available.data()).size();
    const size_t wanted =
        std::max(static_cast<size_t>(std::max<int64_t>(max_bytes, 0)), at_least_one_batch ? first_batch : size_t{0});
    result.records = sim::Bytes::copy_of(available.first(std::min(wanted, available.size())));
    result.first_batch_incomplete = wanted > 0 && wanted < first_batch;

    if (isolation != Isolation::last_stable_offset) return;
    Offset end = offset;
    for (const BatchView batch : protocol::Batches(result.records)) end = batch.next_offset();
    if (end > offset) result.aborted = aborted_between(offset, end);
  });
  if (!was_read) return {ErrorCode::kafka_storage_error};
  return result;
}

int64_t Log::readable_bytes(Offset offset, Isolation isolation) {
  const Offset limit = end_offset(isolation);
  if (offset >= limit) return 0;
  // An error is worth answering at once, too.
  int64_t bytes = unlimited;
  attempt([&] {
    const Range range = locate(offset, limit);
    if (range.is_damaged || end_of_segment(segment_index(offset)) < limit) return;
    bytes = static_cast<int64_t>(range.end - range.begin);
  });
  return bytes;
}

std::vector<AbortedTransaction> Log::aborted_between(Offset from, Offset to) const {
  std::vector<AbortedTransaction> aborted;
  for (const Segment& segment : segments().subspan(segment_index(from))) {
    if (segment.collect_aborted(from, to, aborted)) break;
  }
  return aborted;
}

std::optional<TimestampedOffset> Log::offset_for_timestamp(Timestamp timestamp) {
  std::optional<TimestampedOffset> found;
  attempt([&] {
    for (const Segment& segment : segments().subspan(segment_index(log_start_offset_))) {
      if (segment.max_timestamp() >= timestamp) found = segment.find_timestamp(timestamp, log_start_offset_);
      if (found) return;
    }
  });
  return found;
}

std::optional<TimestampedOffset> Log::offset_of_max_timestamp() {
  Timestamp largest = protocol::no_timestamp;
  for (const Segment& segment : segments_) largest = std::max(largest, segment.max_timestamp());
  return largest < 0 ? std::nullopt : offset_for_timestamp(largest);
}

}  // namespace klamm::broker
