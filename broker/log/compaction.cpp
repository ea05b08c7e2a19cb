#include "broker/log/compaction.h"

#include <map>
#include <set>
#include <string>

#include "protocol/records/control.h"

namespace klamm::broker {
namespace {

using protocol::Batches;
using protocol::BatchView;
using protocol::RecordView;
using protocol::Rule;

// Follows the transactions of a log that is read from front to back.
class TransactionTracker {
 public:
  explicit TransactionTracker(const std::vector<AbortedTransaction>& aborted) {
    for (const AbortedTransaction& transaction : aborted) {
      aborted_.emplace(std::pair(transaction.producer_id, transaction.last_offset), transaction);
    }
  }

  // The aborted transaction that a batch, or its marker, is part of.
  const AbortedTransaction* find_aborted(BatchView batch) const {
    if (!batch.is_transactional()) return nullptr;
    const auto next = aborted_.lower_bound({batch.producer_id(), batch.base_offset()});
    const bool found = next != aborted_.end() && next->second.producer_id == batch.producer_id() &&
                       next->second.first_offset <= batch.last_offset();
    return found ? &next->second : nullptr;
  }

  void note_data(BatchView batch) {
    if (batch.is_transactional()) with_data_.insert(batch.producer_id());
  }
  // Whether this pass met a batch of the transaction that the marker ends.
  bool end_transaction(BatchView marker) { return with_data_.erase(marker.producer_id()) > 0; }

 private:
  std::map<std::pair<ProducerId, Offset>, AbortedTransaction> aborted_;  // by producer and marker
  std::set<ProducerId> with_data_;
};

class Compactor {
 public:
  Compactor(const Log& log, size_t segment_count, Timestamp now, const protocol::Rules& rules)
      : log_(log),
        segments_(log.segments().first(segment_count)),
        end_offset_(log.end_of_segment(segment_count - 1)),
        marked_end_(rules.has(Rule::cleaner_keeps_batch_at_high_watermark) ? log.high_watermark() : end_offset_),
        now_(now),
        uses_delete_horizon_(rules.has(Rule::tombstone_delete_horizon)),
        transactions_(log.aborted_between(segments_.front().base_offset(), end_offset_)) {}

  std::optional<Compaction> run() {
    const size_t first_dirty = log_.segment_index(log_.first_dirty_offset());
    for (const Segment& segment : segments_.subspan(first_dirty)) map_keys(segment);
    // Before KIP-534, a segment's tombstones go once the clean part of the log reaches far enough past it.
    const Timestamp file_time_horizon =
        first_dirty == 0 ? 0 : segments_[first_dirty - 1].modified_ms() - log_.config().delete_retention_ms;

    for (std::span<const Segment> rest = segments_; !rest.empty();) {
      CleanedSegment& cleaned = result_.segments.emplace_back();
      cleaned.replaces = group_size(rest);
      for (const Segment& segment : rest.first(cleaned.replaces)) {
        segment_is_past_horizon_ = segment.modified_ms() <= file_time_horizon;
        size_t bytes_read = 0;
        for (const BatchView batch : Batches(segment.bytes())) {
          clean_batch(batch, cleaned);
          bytes_read += batch.size();
        }
        if (is_damaged_ || bytes_read != segment.bytes().size()) return std::nullopt;
      }
      rest = rest.subspan(cleaned.replaces);
    }
    return std::move(result_);
  }

 private:
  void map_keys(const Segment& segment) {
    for (const BatchView batch : Batches(segment.bytes())) {
      if (batch.is_control() || transactions_.find_aborted(batch)) continue;
      for (const RecordView& record : protocol::Records(batch)) {
        if (!record.key || record.offset < log_.first_dirty_offset()) continue;
        auto known = latest_offsets_.find(*record.key);
        if (known == latest_offsets_.end()) known = latest_offsets_.emplace(*record.key, Offset{0}).first;
        known->second = record.offset;
      }
    }
  }

  // Neighbours merge while, as they are before cleaning, they would fit one segment.
  size_t group_size(std::span<const Segment> segments) const {
    int64_t bytes = 0;
    int64_t offset_index_bytes = 0;
    int64_t time_index_bytes = 0;
    size_t count = 0;
    for (const Segment& segment : segments) {
      bytes += segment.size();
      offset_index_bytes += segment.offset_index_bytes();
      time_index_bytes += segment.time_index_bytes();
      const bool fits = bytes <= log_.config().segment_bytes &&
                        std::max(offset_index_bytes, time_index_bytes) <= log_.config().segment_index_bytes &&
                        segments.front().can_hold(segment.read_next_offset());
      if (count > 0 && !fits) break;
      ++count;
    }
    return count;
  }

  void clean_batch(BatchView batch, CleanedSegment& cleaned) {
    const AbortedTransaction* aborted = transactions_.find_aborted(batch);
    // A marker must stay while any of its records does, and for delete.retention.ms after that.
    bool is_spent_marker = false;
    if (!batch.is_control()) {
      transactions_.note_data(batch);
    } else if (!transactions_.end_transaction(batch)) {
      is_spent_marker = true;
    } else if (aborted) {
      cleaned.aborted.push_back(*aborted);
    }

    const bool deletes_expire =
        uses_delete_horizon_ ? batch.has_delete_horizon() && batch.base_timestamp() <= now_ : segment_is_past_horizon_;
    bool keeps_deletes = is_spent_marker;
    kept_.clear();
    protocol::Records records(batch);
    for (const RecordView& record : records) {
      const bool stays = batch.is_control() ? !(is_spent_marker && deletes_expire)
                                            : !aborted && is_latest(record) && (record.value || !deletes_expire);
      if (!stays) continue;
      kept_.push_back(record);
      keeps_deletes = keeps_deletes || !record.value;
    }
    is_damaged_ = is_damaged_ || records.is_malformed() || !batch.is_intact();
    if (is_damaged_) return;
    if (!batch.is_control()) result_.removed_records += batch.record_count() - static_cast<int64_t>(kept_.size());

    if (kept_.empty() && !must_keep_header(batch)) return;
    const bool needs_horizon = uses_delete_horizon_ && keeps_deletes && !kept_.empty() && !batch.has_delete_horizon();
    if (!needs_horizon && static_cast<int64_t>(kept_.size()) == batch.record_count()) {
      cleaned.batches.append(batch.bytes());
    } else {
      cleaned.batches.append(rebuild(batch, needs_horizon).span());
    }
  }

  bool is_latest(const RecordView& record) const {
    if (!record.key) return false;
    const auto latest = latest_offsets_.find(*record.key);
    return latest == latest_offsets_.end() || record.offset >= latest->second;
  }

  // An empty batch still tells a reader where the records end, and a follower a producer's last sequence.
  bool must_keep_header(BatchView batch) const {
    if (batch.next_offset() == marked_end_) return true;
    const ProducerEntry* producer = log_.producers().find(batch.producer_id());
    if (!producer) return false;
    return producer->has_batches() ? batch.last_offset() == producer->last_batch().last_offset
                                   : batch.is_control() && batch.producer_epoch() == producer->epoch;
  }

  sim::Bytes rebuild(BatchView batch, bool needs_horizon) const {
    protocol::BatchOptions options = protocol::options_of(batch);
    if (needs_horizon) options.delete_horizon = now_ + log_.config().delete_retention_ms;
    if (kept_.empty()) options.delete_horizon = protocol::no_timestamp;
    protocol::BatchBuilder builder(options);
    for (const RecordView& record : kept_) builder.append_at_offset(record);
    builder.set_last_offset(batch.last_offset());
    if (kept_.empty()) builder.set_max_timestamp(batch.max_timestamp());
    return builder.finish();
  }

  const Log& log_;
  std::span<const Segment> segments_;
  Offset end_offset_;
  Offset marked_end_;  // the batch that ends here stays, even if empty
  Timestamp now_;
  bool uses_delete_horizon_;
  TransactionTracker transactions_;
  std::map<std::string, Offset, std::less<>> latest_offsets_;
  std::vector<RecordView> kept_;
  bool segment_is_past_horizon_ = false;
  bool is_damaged_ = false;
  Compaction result_;
};

}  // namespace

std::optional<Compaction> compact(const Log& log, size_t segment_count, Timestamp now, const protocol::Rules& rules) {
  return Compactor(log, segment_count, now, rules).run();
}

}  // namespace klamm::broker
