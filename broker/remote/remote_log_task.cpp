// The periodic work, after RLMCopyTask, RLMExpirationTask and RLMFollowerTask.
#include <algorithm>
#include <utility>

#include "broker/remote/remote_log.h"

namespace klamm::broker {

using protocol::events::LogStartReason;

void RemoteLog::follow_metadata() {
  const Duty duty = !log() ? Duty::none : partition_.is_leader() ? Duty::lead : Duty::follow;
  // Another broker may have led in between.
  const bool is_new_term = duty == Duty::lead && partition_.leader_epoch() != led_epoch_;
  if (duty == duty_ && !is_new_term) return;
  const Duty before = std::exchange(duty_, duty);
  led_epoch_ = partition_.leader_epoch();
  task_.cancel();
  expiry_.cancel();
  segments_.clear();
  knows_all_ = false;
  if (duty != Duty::none) {
    if (before == Duty::none) broker_.host.emit(protocol::events::TieringStarted{name_});
    task_ = broker_.host.spawn([this] { run(); });
    return;
  }
  // Only the leader deletes, and it tries once: what it misses stays in the store for good.
  const bool is_turned_off = partition_.is_leader() && !partition_.topic().config.is_tiered;
  if (is_turned_off || (before == Duty::lead && partition_.role() == Partition::Role::deleted))
    task_ = broker_.host.spawn([this] { remove_all(); });
}

void RemoteLog::run() {
  const sim::Duration interval = broker_.config.settings.duration("remote.log.manager.task.interval.ms");
  for (; log(); broker_.host.sleep(interval, sim::TimerKind::beat)) {
    if (duty_ == Duty::lead) {
      lead();
      continue;
    }
    const Offset stored_end = log()->stored_end_offset();
    const bool awaits_copy = log()->config().copies_to_store && stored_end < log()->segments().back().base_offset();
    if (!awaits_copy || !list_from(stored_end) || !log()) continue;
    note_stored(*log());
    segments_.erase_below(log()->log_start_offset());
  }
}

void RemoteLog::lead() {
  const sim::PulseInstant began = broker_.host.pulse_now();
  if (!knows_all_) {
    segments_.clear();
    swept_below_ = protocol::no_leader_epoch;
    knows_all_ = list_from(Offset{0});
    if (!knows_all_) return report(protocol::events::StoreUse::copy, protocol::events::StoreOutcome::failed, began);
  }
  if (!led_log()) return;
  note_stored(*led_log());
  find_log_start(*led_log());
  while (led_log() && led_log()->config().copies_to_store && copy_next_segment()) continue;
  apply_retention();
}

// The last leader may have applied retention without this replica hearing of it, and a checkpoint may be old.
void RemoteLog::find_log_start(Log& log) {
  Offset start = log.local_log_start_offset();
  for (const auto& [id, segment] : segments_) {
    const Offset end = agreed_end(segment, log);
    if (end <= log.log_start_offset()) continue;
    start = std::min(start, log.epochs_between(segment.id.base_offset, end).front().start_offset);
    break;
  }
  if (start <= log.log_start_offset()) return;
  log.advance_log_start(start, LogStartReason::follow_leader);
  partition_.on_log_start_moved();
}

// Returns whether it has copied one.
bool RemoteLog::copy_next_segment() {
  Log& log = *led_log();
  const size_t index = log.segment_index(std::max(log.stored_end_offset(), log.log_start_offset()));
  const Offset end = log.end_of_segment(index);
  if (index + 1 == log.segments().size() || end > log.last_stable_offset()) return false;
  std::optional<SegmentCopy> copy = log.copy_of_segment(index);
  const Segment& local = log.segments()[index];
  std::vector<EpochStart> epochs = log.epochs_between(local.base_offset(), end);
  if (!copy || epochs.empty()) return false;
  StoredSegment segment{{local.base_offset(), end, epochs.back().epoch},
                        local.largest_timestamp(),
                        local.size(),
                        std::move(epochs),
                        std::move(copy->aborted)};

  const sim::PulseInstant began = broker_.host.pulse_now();
  const StoreResponse response = call({.kind = StoreRequest::Kind::put,
                                       .segment = segment,
                                       .batches = std::move(copy->batches),
                                       .state = std::move(copy->state)});
  if (response.error != ErrorCode::none) {
    report(protocol::events::StoreUse::copy, protocol::events::StoreOutcome::failed, began);
    return false;
  }
  const StoredSegment& stored = segments_.add(std::move(segment));
  if (!led_log()) return false;
  led_log()->note_stored_up_to(agreed_end(stored, *led_log()));
  return led_log()->stored_end_offset() >= end;
}

// What is both stored and local counts once.
int64_t RemoteLog::total_size(const Log& log) const {
  int64_t size = 0;
  for (const Segment& segment : log.segments()) {
    if (segment.base_offset() >= log.stored_end_offset() - 1) size += segment.size();
  }
  for (const auto& [id, segment] : segments_) {
    if (agreed_end(segment, log) == id.end_offset) size += segment.size;
  }
  return size;
}

// The log start moves first, so that nobody is sent to a segment that is going.
void RemoteLog::apply_retention() {
  expiry_.cancel();
  if (!led_log()) return;
  Log& log = *led_log();
  const LogConfig& config = log.config();
  const Timestamp now = broker_.host.calendar_ms();
  const LeaderEpoch first_epoch = log.earliest_epoch();
  int64_t excess = config.retention_bytes < unlimited ? total_size(log) - config.retention_bytes : 0;
  Offset start = log.log_start_offset();
  LogStartReason reason = LogStartReason::retention_time;
  std::vector<SegmentId> doomed;
  bool has_met_keeper = false;
  for (const auto& [id, segment] : segments_) {
    if (has_met_keeper && first_epoch == swept_below_ && id.base_offset >= log.log_start_offset()) break;
    if (id.last_epoch < first_epoch || (id.last_epoch == first_epoch && id.end_offset <= log.log_start_offset())) {
      doomed.push_back(id);
      continue;
    }
    if (has_met_keeper || agreed_end(segment, log) != id.end_offset) continue;
    const Timestamp expiry = time_after(segment.largest_timestamp, config.retention_ms);
    const bool is_old = now >= expiry;
    has_met_keeper = (!is_old && excess < std::max<int64_t>(segment.size, 1)) || id.end_offset > log.high_watermark();
    if (has_met_keeper) {
      if (!is_old && config.retention_ms < unlimited && expiry - now < sim::to_millis(sim::forever))
        expiry_.arm(sim::millis(expiry - now));
      continue;
    }
    excess -= segment.size;
    start = std::max(start, id.end_offset);
    if (!is_old) reason = LogStartReason::retention_size;
    doomed.push_back(id);
  }
  if (start > log.log_start_offset()) {
    const int64_t limit = reason == LogStartReason::retention_time ? config.retention_ms : config.retention_bytes;
    if (log.advance_log_start(start, reason, limit) != ErrorCode::none) return;
    partition_.on_log_start_moved();
  }
  for (const SegmentId& id : doomed) {
    if (!led_log() || !remove(id)) return;
  }
  swept_below_ = first_epoch;
}

bool RemoteLog::remove(SegmentId id) {
  const ErrorCode error = call({.kind = StoreRequest::Kind::remove, .id = id}).error;
  if (error != ErrorCode::unknown_server_error) segments_.erase(id);
  return error != ErrorCode::unknown_server_error;
}

void RemoteLog::remove_all() {
  if (!list_from(Offset{0})) return;
  while (!segments_.empty() && remove(segments_.begin()->first)) continue;
}

}  // namespace klamm::broker
