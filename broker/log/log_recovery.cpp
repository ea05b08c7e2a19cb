// Rebuilding a log from its files alone.
#include "broker/log/log.h"
#include "broker/log/log_context.h"

namespace klamm::broker {

using protocol::Batches;
using protocol::BatchView;

int64_t Log::load(const CheckpointedOffsets& checkpointed, bool was_shut_down_cleanly) {
  folder_.load();
  const std::vector<Offset> base_offsets = folder_.list(log_suffix);
  if (!base_offsets.empty()) segments_.clear();
  for (const Offset base_offset : base_offsets) segments_.emplace_back(folder_, base_offset).load(config_);
  for (const Segment& segment : segments_) size_ += segment.size();
  provisional_ = folder_.list(provisional_suffix);
  epochs_.load(folder_);
  recovery_point_ = checkpointed[Checkpoint::recovery_point];

  // Even after a clean shutdown, the log's end cannot be found if a length near it is damaged.
  const bool needs_recovery =
      !base_offsets.empty() && (!was_shut_down_cleanly || !segments_.back().position_of(INT64_MAX));
  const size_t first_recovered = needs_recovery ? first_unflushed_segment() : segments_.size();
  const int64_t discarded_bytes = recover_from(first_recovered);
  log_end_offset_ = segments_.back().read_next_offset();
  log_start_offset_ = checkpointed[Checkpoint::log_start];
  if (!context_.has_object_store) log_start_offset_ = local_log_start_offset();
  if (log_start_offset_ > log_end_offset_) {
    restart_at(log_start_offset_);
  } else {
    rebuild_producers(first_recovered);
  }

  recovery_point_ = was_shut_down_cleanly ? log_end_offset_ : std::min(recovery_point_, log_end_offset_);
  const Offset first_dirty = checkpointed[Checkpoint::first_dirty];
  first_dirty_offset_ = first_dirty <= log_end_offset_ ? first_dirty : Offset{0};
  set_high_watermark(std::max(checkpointed[Checkpoint::high_watermark], local_log_start_offset()));
  assert_offsets();
  epochs_.truncate_from_end(log_end_offset_);
  epochs_.truncate_from_start(log_start_offset_);
  epochs_.save_if_changed(folder_);
  if (!provisional_.empty()) request_flush_of_rolled_segments();
  return discarded_bytes;
}

size_t Log::first_unflushed_segment() const {
  return segment_index(provisional_.empty() ? recovery_point_ : std::min(recovery_point_, provisional_.front() - 1));
}

// Returns how many bytes it discarded.
int64_t Log::recover_from(size_t first) {
  const int64_t size_before = size_;
  for (size_t index = first; index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    const int64_t discarded = segment.recover(config_);
    size_ -= discarded;
    for (const BatchView batch : Batches(segment.bytes())) {
      if (batch.leader_epoch() > epochs_.latest()) epochs_.assign(batch.leader_epoch(), batch.base_offset());
    }
    if (index + 1 == segments_.size()) break;
    const Offset next = segments_[index + 1].base_offset();
    const bool lost_its_end =
        std::binary_search(provisional_.begin(), provisional_.end(), next) && segment.read_next_offset() < next;
    if (discarded > 0 || lost_its_end) discard_segments(index + 1, segments_.size());
  }
  return size_before - size_;
}

// Replays the log from the latest snapshot. Recovered segments get their transaction indexes back on the way.
void Log::rebuild_producers(size_t first_recovered_segment) {
  const bool has_recovered = first_recovered_segment < segments_.size();
  const Offset from =
      restore_snapshot(has_recovered ? segments_[first_recovered_segment].base_offset() : log_end_offset_);
  for (size_t index = segment_index(from); index < segments_.size(); ++index) {
    Segment& segment = segments_[index];
    if (const std::optional<size_t> position = segment.position_of(from)) {
      for (const BatchView batch : Batches(segment.bytes().subspan(*position))) {
        if (!batch.has_producer_id()) continue;
        const TransactionChange change = producers_.apply(batch);
        if (change.kind == TransactionChange::Kind::aborted && index >= first_recovered_segment) {
          segment.add_aborted(change.range);
        }
      }
    }
    take_snapshot(end_of_segment(index));
  }
  // LogLoader recovers with a state of its own, and the log then has only what the last snapshot of that holds.
  if (has_recovered && log_end_offset_ > log_start_offset_) restore_snapshot(log_end_offset_);
  producers_.on_high_watermark(high_watermark_);
  // Whether any is due is for the next check to find out.
  context_.producer_expiry.request();
}

// Loads the newest sound snapshot up to `latest`, and removes those that are of no more use. Returns the offset from
// which the log must be replayed.
Offset Log::restore_snapshot(Offset latest) {
  producers_.clear();
  last_snapshot_offset_ = std::min(log_start_offset_, latest);
  const std::vector<Offset> offsets = folder_.list(snapshot_suffix);
  bool restored = false;
  for (auto offset = offsets.rbegin(); offset != offsets.rend(); ++offset) {
    const std::string path = folder_.path(*offset, snapshot_suffix);
    const bool in_range = *offset > log_start_offset_ && *offset <= latest;
    if (in_range && !restored && producers_.restore(folder_.disk().find(path).read())) {
      restored = true;
      last_snapshot_offset_ = *offset;
    } else if (!in_range || !restored || segments_[segment_index(*offset)].base_offset() != *offset) {
      folder_.disk().remove(path);
    }
  }
  producers_.expire(context_.host.calendar_ms());
  return last_snapshot_offset_;
}

void Log::take_snapshot(Offset offset) {
  if (offset <= last_snapshot_offset_) return;
  folder_.disk().replace(folder_.path(offset, snapshot_suffix), producers_.snapshot().span());
  last_snapshot_offset_ = offset;
}

}  // namespace klamm::broker
