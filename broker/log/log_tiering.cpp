// A log whose older segments are in the object store (KIP-405). What speaks to the store is in broker/remote/.
#include "broker/log/log.h"
#include "broker/log/log_context.h"
#include "protocol/events/remote.h"

namespace klamm::broker {

namespace events = protocol::events;

void Log::note_stored_up_to(Offset offset) {
  if (offset <= stored_end_ || !is_online()) return;
  KLAMM_ASSERT(offset <= log_end_offset_);
  stored_end_ = offset;
  request_retention();
}

std::optional<SegmentCopy> Log::copy_of_segment(size_t index) {
  KLAMM_ASSERT(index + 1 < segments_.size());
  const Segment& segment = segments_[index];
  SegmentCopy copy;
  const bool was_read = attempt([&] {
    copy.batches = sim::Bytes::copy_of(segment.bytes());
    segment.collect_aborted(segment.base_offset(), Offset{INT64_MAX}, copy.aborted);
    copy.state = state_at(end_of_segment(index));
  });
  return was_read ? std::optional{std::move(copy)} : std::nullopt;
}

LogState Log::state_at(Offset offset) const {
  const sim::File snapshot = folder_.disk().find(folder_.path(offset, snapshot_suffix));
  return {offset, epochs_.entries_between(Offset{0}, offset),
          snapshot ? sim::Bytes::copy_of(snapshot.read()) : sim::Bytes{}};
}

void Log::restart_from(const LogState& state, Offset log_start) {
  attempt([&] {
    restart_at(state.offset);
    log_start_offset_ = std::min(log_start, state.offset);
    stored_end_ = state.offset;
    for (const EpochStart& entry : state.epochs) epochs_.assign(entry.epoch, entry.start_offset);
    epochs_.truncate_from_start(log_start_offset_);
    epochs_.save_if_changed(folder_);
    if (!state.producers.empty())
      folder_.disk().replace(folder_.path(state.offset, snapshot_suffix), state.producers.span());
    directory().save_all_but_high_watermarks();
    if (!is_future())
      context_.host.emit(events::LogRestartedFromStore{name_, state.offset, epochs_.epoch_at(state.offset - 1)});
    finish_truncation();
  });
}

void Log::restart_beside(Log& current) {
  const Offset local_start = current.local_log_start_offset();
  if (local_start == current.log_start_offset()) return truncate_fully_and_start_at(local_start);
  LogState state;
  if (current.attempt([&] { state = current.state_at(local_start); })) restart_from(state, current.log_start_offset());
}

// A log is loaded before its topic's settings are known, and tiering can be turned off.
void Log::forget_stored_segments() {
  stored_end_ = 0;
  const Offset local_start = local_log_start_offset();
  if (local_start == log_start_offset_) return;
  attempt([&] {
    if (!is_future())
      context_.host.emit(events::LogStartMoved{name_, local_start, events::LogStartReason::tiering_off, 0, size_});
    move_log_start(local_start);
  });
}

// However old they are, segments stay until the store has them.
void Log::delete_stored_segments(size_t count) {
  const bool active_is_due = count == segments_.size();
  size_t stored = 0;
  while (stored < count && stored + 1 < segments_.size() && end_of_segment(stored) <= stored_end_) ++stored;
  // Only a segment that has rolled is copied.
  if (active_is_due && stored + 1 == segments_.size()) roll();
  if (stored == 0) return;
  const Offset start = segments_[stored].base_offset();
  if (!is_future() && start > local_log_start_offset())
    context_.host.emit(events::LocalLogStartMoved{name_, local_log_start_offset(), start, size_from(stored)});
  discard_segments(0, stored);
  assert_offsets();
}

}  // namespace klamm::broker
