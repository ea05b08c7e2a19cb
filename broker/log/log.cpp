// A log's offsets, its flushing and its life as a whole.
#include "broker/log/log.h"

#include <utility>

#include "broker/log/log_context.h"
#include "protocol/events/remote.h"

namespace klamm::broker {

namespace events = protocol::events;

Log::Log(LogContext& context, LogDirectory& directory, protocol::TopicPartition partition, protocol::Uuid topic_id,
         bool is_future)
    : context_(context),
      partition_(std::move(partition)),
      name_(context.host.intern(events::partition_name(context.cluster_id, partition_.topic, partition_.partition))),
      folder_(directory, partition_, topic_id, is_future),
      producers_(context),
      active_since_ms_(context.host.calendar_ms()),
      last_flush_ms_(active_since_ms_),
      holds_group_offsets_(partition_.topic == "__consumer_offsets") {
  segments_.emplace_back(folder_, Offset{0});
}

// These hold whatever a disk has done to the bytes. A damaged offset may be negative, and may leave two segments with
// one base offset.
void Log::assert_offsets() const {
  KLAMM_ASSERT(segments_.front().base_offset() <= log_start_offset_ || context_.has_object_store);
  KLAMM_ASSERT(log_start_offset_ <= high_watermark_);
  KLAMM_ASSERT(high_watermark_ <= log_end_offset_);
  KLAMM_ASSERT(segments_.back().base_offset() <= log_end_offset_);
  KLAMM_ASSERT(recovery_point_ <= log_end_offset_);
}

void Log::announce(int64_t discarded_bytes) {
  context_.host.emit(events::LogOpened{name_, log_start_offset_, log_end_offset_, size_, discarded_bytes,
                                       static_cast<int64_t>(folder_.topic_id().low)});
  context_.host.emit(events::LogPlaced{name_, context_.host.intern(directory().path())});
  if (const Offset local_start = local_log_start_offset(); local_start > log_start_offset_)
    context_.host.emit(events::LocalLogStartMoved{name_, local_start, local_start, size_});
}

void Log::set_config(const LogConfig& config) {
  if (future_) future_->set_config(config);
  const bool is_first = !std::exchange(claimed_, true);
  config_ = config;
  if (!context_.has_object_store) {
    config_.is_tiered = config_.copies_to_store = false;
  } else if (!config_.is_tiered) {
    forget_stored_segments();
  }
  if (is_first) start_segment_clock();
  request_retention();
  if (config_.compacts && segments_.size() > 1) context_.cleaning.request();
  request_timed_flush();
}

void Log::move_high_watermark(Offset offset) {
  // The cleaner may have been stopped short by the last stable offset.
  if (config_.compacts && last_stable_offset() < segments_.back().base_offset()) context_.cleaning.request();
  high_watermark_ = offset;
  producers_.on_high_watermark(offset);
  directory().note_moved(Checkpoint::high_watermark);
  request_retention();
}

Offset Log::checkpointed(Checkpoint kind) const {
  switch (kind) {
    case Checkpoint::high_watermark: return high_watermark_;
    case Checkpoint::recovery_point: return recovery_point_;
    case Checkpoint::log_start: return log_start_offset_;
    case Checkpoint::first_dirty: break;
  }
  return first_dirty_offset_;
}

size_t Log::segment_index(Offset offset) const {
  if (offset >= segments_.back().base_offset()) return segments_.size() - 1;
  const auto later = std::partition_point(segments_.begin() + 1, segments_.end(),
                                          [&](const Segment& segment) { return segment.base_offset() <= offset; });
  return static_cast<size_t>(later - segments_.begin()) - 1;
}

void Log::assign_epoch_start(LeaderEpoch epoch) {
  attempt([&] {
    epochs_.assign(epoch, log_end_offset_);
    epochs_.save_if_changed(folder_);
  });
}

EpochEnd Log::end_offset_for_epoch(LeaderEpoch epoch) const {
  return epochs_.end_of(epoch, log_end_offset_, context_.rules.has(protocol::Rule::epoch_answer_below_first_epoch));
}

VerificationGuard Log::start_verification(ProducerId id, ProducerEpoch epoch, int32_t sequence, bool bumps_epoch) {
  context_.producer_expiry.request_at(context_.host.calendar_ms() + context_.producer_id_expiration_ms);
  return producers_.start_verification(id, epoch, sequence, bumps_epoch);
}

void Log::expire_producers() {
  const Timestamp now = context_.host.calendar_ms();
  std::vector<events::ProducerExpired> known;
  for (const auto& [id, producer] : producers_.entries()) known.push_back({name_, id, now - producer.last_timestamp});
  const Timestamp next = producers_.expire(now);
  std::erase_if(known, [this](const events::ProducerExpired& each) { return producers_.find(each.producer_id); });
  for (const events::ProducerExpired& expired : known) context_.host.emit(expired);
  if (next < unlimited) context_.producer_expiry.request_at(next);
}

void Log::flush_up_to(Offset offset) {
  attempt([&] {
    std::vector<sim::File> files;
    for (size_t index = first_unflushed_segment(); index < segments_.size(); ++index) {
      if (segments_[index].base_offset() < offset) segments_[index].collect_files(files);
    }
    const Offset newest_segment = segments_.back().base_offset();
    const uint32_t truncations = truncations_;
    for (sim::File& file : files) file.sync();
    // What now lies below the offset may not be what was synced.
    if (truncations != truncations_ || !is_online()) return;

    confirm_segments_up_to(newest_segment);
    if (offset <= recovery_point_) return;
    recovery_point_ = offset;
    assert_offsets();
    last_flush_ms_ = context_.host.calendar_ms();
    directory().note_moved(Checkpoint::recovery_point);
  });
}

void Log::confirm_segments_up_to(Offset base_offset) {
  while (!provisional_.empty() && provisional_.front() <= base_offset) {
    folder_.disk().remove(folder_.path(provisional_.front(), provisional_suffix));
    provisional_.erase(provisional_.begin());
  }
}

void Log::request_timed_flush() {
  if (config_.flush_ms < unlimited && recovery_point_ < log_end_offset_) {
    context_.timed_flush.request_at(last_flush_ms_ + config_.flush_ms);
  }
}

void Log::flush_if_old() {
  if (context_.host.calendar_ms() - last_flush_ms_ >= config_.flush_ms) flush();
  if (is_online()) request_timed_flush();
}

void Log::close() {
  if (!folder_.exists()) return;
  attempt([&] { segments_.back().seal(); });
  flush();
  attempt([&] { take_snapshot(log_end_offset_); });
}

void Log::remove() {
  if (removed_) return;
  directory().drop(*this);
  if (folder_.exists()) {
    attempt([&] {
      folder_.delete_later(config_.file_delete_delay_ms);
      // A later log of the same name must not inherit these offsets.
      directory().save(Checkpoint::high_watermark);
      directory().save_all_but_high_watermarks();
    });
  }
  removed_ = true;
  segments_.assign(1, Segment(folder_, log_end_offset_));
  producers_.clear();
}

void Log::promote(Offset high_watermark) {
  set_high_watermark(high_watermark);
  attempt([&] {
    folder_.promote();
    directory().save(Checkpoint::high_watermark);
    directory().save_all_but_high_watermarks();
  });
  if (config_.compacts) context_.cleaning.request();
  context_.host.emit(events::LogPlaced{name_, context_.host.intern(directory().path())});
}

}  // namespace klamm::broker
