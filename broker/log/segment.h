// A file of record batches from one base offset on, with its three indexes. Calls throw sim::DiskError.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "broker/log/index_file.h"
#include "broker/log/log_config.h"
#include "protocol/records/batch.h"

namespace klamm::broker {

class Segment {
 public:
  // Touches no file.
  Segment(LogFolder& folder, Offset base_offset) : folder_(&folder), base_offset_(base_offset) {}

  Offset base_offset() const { return base_offset_; }
  int64_t size() const { return file_ ? static_cast<int64_t>(file_.size()) : 0; }
  int64_t offset_index_bytes() const { return static_cast<int64_t>(offsets_.bytes()); }
  int64_t time_index_bytes() const { return static_cast<int64_t>(times_.bytes()); }
  // Valid until the next write.
  sim::ByteSpan bytes() const { return file_ ? file_.read() : sim::ByteSpan{}; }

  Timestamp modified_ms() const { return file_ ? file_.modified_ms() : 0; }
  Timestamp max_timestamp() const { return max_timestamp_.timestamp; }
  // What retention goes by: the file's time only if no record has one.
  Timestamp largest_timestamp() const { return max_timestamp() >= 0 ? max_timestamp() : modified_ms(); }
  // The largest in the first batch, from which the segment's age counts.
  Timestamp first_batch_timestamp() const { return first_batch_timestamp_; }

  // Of the first batch that ends at or after the offset; size() if there is none; nothing if damage is in the way.
  std::optional<size_t> position_of(Offset offset) const;
  // One past the last batch's last offset.
  Offset read_next_offset() const;
  std::optional<TimestampedOffset> find_timestamp(Timestamp timestamp, Offset from) const;
  // Adds those that overlap [from, to). True once no later segment can hold another.
  bool collect_aborted(Offset from, Offset to, std::vector<AbortedTransaction>& aborted) const;

  bool can_hold(Offset offset) const { return offset >= base_offset_ && offset - base_offset_ <= INT32_MAX; }
  bool has_full_index(const LogConfig& config) const;

  void create_file();
  // Returns where the bytes now are, so that a leader can stamp them. Each batch must then be passed to index().
  uint8_t* write(sim::ByteSpan batches);
  void index(protocol::BatchView batch, size_t position, const LogConfig& config);
  void add_aborted(const AbortedTransaction& aborted) { aborted_.append(*folder_, base_offset_, {aborted}); }
  // Puts the largest timestamp in the time index, where the next load finds it.
  void seal();
  void collect_files(std::vector<sim::File>& files) const;

  // Opens the files, and trusts them.
  void load(const LogConfig& config);
  // Cuts off the first batch that is torn, corrupt or out of order, and all after it; returns how many bytes that was.
  // Leaves the transaction index empty, for the replay of producers to fill.
  int64_t recover(const LogConfig& config);
  // Removes the batch that holds the offset and all after it. Returns where the segment's offsets now end.
  Offset truncate_to(Offset offset, const LogConfig& config);
  void delete_later(int64_t delay_ms);

  // The cleaner writes a successor beside the segment, deletes the old files, and then puts it in their place.
  void write_cleaned(sim::ByteSpan batches, std::span<const AbortedTransaction> aborted);
  void adopt_cleaned(Timestamp modified_ms, const LogConfig& config);

 private:
  void reindex(const LogConfig& config);

  LogFolder* folder_;
  Offset base_offset_;
  sim::File file_;
  IndexFile<OffsetIndexEntry> offsets_;
  IndexFile<TimeIndexEntry> times_;
  IndexFile<TransactionIndexEntry> aborted_;
  TimeIndexEntry max_timestamp_{protocol::no_timestamp, 0};
  Timestamp first_batch_timestamp_ = protocol::no_timestamp;
  int64_t bytes_since_index_entry_ = 0;
};

}  // namespace klamm::broker
