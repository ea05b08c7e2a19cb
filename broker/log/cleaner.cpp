#include "broker/log/cleaner.h"

#include "broker/log/compaction.h"
#include "broker/log/log.h"
#include "broker/log/log_context.h"

namespace klamm::broker {
namespace {

int64_t total_size(std::span<const Segment> segments) {
  int64_t size = 0;
  for (const Segment& segment : segments) size += segment.size();
  return size;
}

// The cleaner works on whole segments, and stops before the one that this returns.
size_t first_uncleanable_segment(const Log& log, size_t first_dirty, LogContext& context) {
  const Offset stable = context.rules.has(protocol::Rule::cleaner_stops_at_high_watermark)
                            ? log.last_stable_offset()
                            : log.first_unstable_offset();
  const size_t limit = log.segment_index(stable);
  const int64_t lag = log.config().min_compaction_lag_ms;
  for (size_t index = first_dirty; lag > 0 && index < limit; ++index) {
    const Timestamp old_enough = time_after(log.segments()[index].largest_timestamp(), lag);
    if (context.host.calendar_ms() < old_enough) {
      context.cleaning.request_at(old_enough);
      return index;
    }
  }
  return limit;
}

// KIP-354: a record has waited for max.compaction.lag.ms.
bool is_overdue(const Log& log, size_t first_dirty, LogContext& context) {
  const int64_t lag = log.config().max_compaction_lag_ms;
  if (lag == unlimited) return false;
  bool overdue = false;
  for (const Segment& segment : log.segments().first(log.segments().size() - 1).subspan(first_dirty)) {
    if (segment.first_batch_timestamp() <= 0) continue;
    const Timestamp due = time_after(segment.first_batch_timestamp(), lag) + 1;
    if (context.host.calendar_ms() >= due) {
      overdue = true;
    } else {
      context.cleaning.request_at(due);
    }
  }
  return overdue;
}

}  // namespace

bool clean_if_dirty(Log& log, LogContext& context) {
  const std::span<const Segment> segments = log.segments();
  const size_t first_dirty = log.segment_index(log.first_dirty_offset());
  const size_t end = first_uncleanable_segment(log, first_dirty, context);
  const bool overdue = is_overdue(log, first_dirty, context);
  if (end <= first_dirty) return true;

  const int64_t clean_bytes = total_size(segments.first(first_dirty));
  const int64_t dirty_bytes = total_size(segments.subspan(first_dirty, end - first_dirty));
  if (dirty_bytes == 0) return true;
  const double dirty_ratio = static_cast<double>(dirty_bytes) / static_cast<double>(clean_bytes + dirty_bytes);
  if (!overdue && dirty_ratio <= log.config().min_cleanable_dirty_ratio) return true;

  const std::optional<Compaction> compaction = compact(log, end, context.host.calendar_ms(), context.rules);
  if (compaction) log.install_cleaned(compaction->segments, compaction->removed_records);
  return compaction.has_value();
}

}  // namespace klamm::broker
