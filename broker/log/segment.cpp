#include "broker/log/segment.h"

#include <algorithm>

#include "protocol/records/record.h"

namespace klamm::broker {

using protocol::Batches;
using protocol::BatchView;

std::optional<size_t> Segment::position_of(Offset offset) const {
  const sim::ByteSpan all = bytes();
  const auto entry = offsets_.before(
      offsets_.count_while([&](OffsetIndexEntry indexed) { return base_offset_ + indexed.last_offset <= offset; }));
  size_t position = entry && entry->position < all.size() ? entry->position : 0;
  for (const BatchView batch : Batches(all.subspan(position))) {
    if (batch.last_offset() >= offset) return position;
    position += batch.size();
  }
  return position == all.size() ? std::optional(position) : std::nullopt;
}

Offset Segment::read_next_offset() const {
  const sim::ByteSpan all = bytes();
  const auto entry = offsets_.last();
  Offset next = base_offset_;
  for (const BatchView batch : Batches(all.subspan(entry && entry->position < all.size() ? entry->position : 0))) {
    if (can_hold(batch.last_offset())) next = std::max(next, batch.next_offset());
  }
  return next;
}

std::optional<TimestampedOffset> Segment::find_timestamp(Timestamp timestamp, Offset from) const {
  const auto entry =
      times_.before(times_.count_while([&](TimeIndexEntry indexed) { return indexed.timestamp <= timestamp; }));
  const std::optional<size_t> position = position_of(std::max(from, base_offset_ + (entry ? entry->last_offset : 0)));
  if (!position) return std::nullopt;
  for (const BatchView batch : Batches(bytes().subspan(*position))) {
    if (batch.max_timestamp() < timestamp) continue;
    for (const protocol::RecordView& record : protocol::Records(batch)) {
      if (record.timestamp >= timestamp && record.offset >= from) {
        return TimestampedOffset{record.timestamp, record.offset, batch.leader_epoch()};
      }
    }
  }
  return std::nullopt;
}

bool Segment::collect_aborted(Offset from, Offset to, std::vector<AbortedTransaction>& aborted) const {
  size_t index = aborted_.count_while([&](TransactionIndexEntry entry) { return entry.aborted.last_offset < from; });
  for (; index < aborted_.count(); ++index) {
    const AbortedTransaction transaction = aborted_.at(index).aborted;
    if (transaction.first_offset < to) aborted.push_back(transaction);
    if (transaction.last_stable_offset >= to) return true;
  }
  return false;
}

bool Segment::has_full_index(const LogConfig& config) const {
  const auto limit = static_cast<size_t>(config.segment_index_bytes);
  // The time index keeps a slot for seal().
  return offsets_.bytes() + OffsetIndexEntry::size > limit || times_.bytes() + 2 * TimeIndexEntry::size > limit;
}

void Segment::create_file() { file_ = folder_->create_file(base_offset_, log_suffix); }

uint8_t* Segment::write(sim::ByteSpan batches) {
  if (!file_) create_file();
  return file_.append(batches).data();
}

void Segment::index(BatchView batch, size_t position, const LogConfig& config) {
  const auto last_offset = static_cast<int32_t>(batch.last_offset() - base_offset_);
  if (position == 0) first_batch_timestamp_ = batch.max_timestamp();
  if (batch.max_timestamp() > max_timestamp()) max_timestamp_ = {batch.max_timestamp(), last_offset};
  if (bytes_since_index_entry_ > config.index_interval_bytes) {
    offsets_.append(*folder_, base_offset_, {last_offset, static_cast<uint32_t>(position)});
    seal();
    bytes_since_index_entry_ = 0;
  }
  bytes_since_index_entry_ += static_cast<int64_t>(batch.size());
}

void Segment::seal() {
  const auto last = times_.last();
  if (max_timestamp() > (last ? last->timestamp : protocol::no_timestamp)) {
    times_.append(*folder_, base_offset_, max_timestamp_);
  }
}

void Segment::collect_files(std::vector<sim::File>& files) const {
  for (const sim::File* file : {&file_, &offsets_.file(), &times_.file(), &aborted_.file()}) {
    if (*file) files.push_back(*file);
  }
}

void Segment::load(const LogConfig& config) {
  file_ = folder_->disk().find(folder_->path(base_offset_, log_suffix));
  offsets_.load(*folder_, base_offset_);
  times_.load(*folder_, base_offset_);
  aborted_.load(*folder_, base_offset_);

  const auto last = times_.last();
  if (!last) return reindex(config);
  max_timestamp_ = *last;
  if (protocol::whole_batch_size(bytes()) > 0) first_batch_timestamp_ = BatchView(bytes().data()).max_timestamp();
}

void Segment::reindex(const LogConfig& config) {
  offsets_.keep_first(0);
  times_.keep_first(0);
  max_timestamp_ = {protocol::no_timestamp, 0};
  first_batch_timestamp_ = protocol::no_timestamp;
  bytes_since_index_entry_ = 0;
  size_t position = 0;
  for (const BatchView batch : Batches(bytes())) {
    if (can_hold(batch.last_offset())) index(batch, position, config);
    position += batch.size();
  }
}

int64_t Segment::recover(const LogConfig& config) {
  size_t valid_bytes = 0;
  Offset next = base_offset_;
  for (const BatchView batch : Batches(bytes())) {
    if (!batch.is_intact() || batch.base_offset() < next || !can_hold(batch.last_offset())) break;
    valid_bytes += batch.size();
    next = batch.next_offset();
  }
  const int64_t discarded = size() - static_cast<int64_t>(valid_bytes);
  file_.truncate(valid_bytes);
  aborted_.keep_first(0);
  reindex(config);
  seal();
  return discarded;
}

Offset Segment::truncate_to(Offset offset, const LogConfig& config) {
  size_t kept_bytes = 0;
  Offset end = offset;
  for (const BatchView batch : Batches(bytes())) {
    if (batch.last_offset() >= offset) {
      end = std::clamp(batch.base_offset(), base_offset_, offset);
      break;
    }
    kept_bytes += batch.size();
  }
  if (file_) file_.truncate(kept_bytes);
  aborted_.keep_first(
      aborted_.count_while([&](TransactionIndexEntry entry) { return entry.aborted.last_offset < end; }));
  reindex(config);
  return end;
}

void Segment::delete_later(int64_t delay_ms) {
  for (const auto suffix : {log_suffix, offset_index_suffix, time_index_suffix, transaction_index_suffix}) {
    const std::string path = folder_->path(base_offset_, suffix);
    if (folder_->disk().find(path)) folder_->directory().delete_later(path, delay_ms);
  }
}

void Segment::write_cleaned(sim::ByteSpan batches, std::span<const AbortedTransaction> aborted) {
  sim::Disk& disk = folder_->disk();
  disk.replace(folder_->path(base_offset_, log_suffix).append(cleaned_suffix), batches);
  if (aborted.empty()) return;
  sim::ByteBuffer entries;
  for (const AbortedTransaction& transaction : aborted) {
    TransactionIndexEntry{transaction}.write(entries.extend(TransactionIndexEntry::size));
  }
  disk.replace(folder_->path(base_offset_, transaction_index_suffix).append(cleaned_suffix), entries.span());
}

void Segment::adopt_cleaned(Timestamp modified_ms, const LogConfig& config) {
  for (const auto suffix : {log_suffix, transaction_index_suffix}) {
    const std::string path = folder_->path(base_offset_, suffix);
    const std::string cleaned = path + std::string(cleaned_suffix);
    if (folder_->disk().find(cleaned)) folder_->disk().rename(cleaned, path);
  }
  load(config);
  file_.set_modified_ms(modified_ms);
  seal();
  offsets_.rewrite(*folder_, base_offset_);
  times_.rewrite(*folder_, base_offset_);
}

}  // namespace klamm::broker
