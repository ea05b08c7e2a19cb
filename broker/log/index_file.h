// A segment's index files: entries of one size in rising order, in Kafka's layouts. Each is made by its first entry.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "broker/log/log_folder.h"
#include "protocol/endian.h"

namespace klamm::broker {

// Offsets in the first two are relative to the segment's base offset.
struct OffsetIndexEntry {
  static constexpr std::string_view suffix = offset_index_suffix;
  static constexpr size_t size = 8;

  int32_t last_offset;
  uint32_t position;

  static OffsetIndexEntry read(const uint8_t* at) {
    return {protocol::load_big_endian<int32_t>(at), protocol::load_big_endian<uint32_t>(at + 4)};
  }
  void write(uint8_t* at) const {
    protocol::store_big_endian(at, last_offset);
    protocol::store_big_endian(at + 4, position);
  }
};

// The largest timestamp so far, and the last offset of the batch that brought it.
struct TimeIndexEntry {
  static constexpr std::string_view suffix = time_index_suffix;
  static constexpr size_t size = 12;

  Timestamp timestamp;
  int32_t last_offset;

  static TimeIndexEntry read(const uint8_t* at) {
    return {protocol::load_big_endian<int64_t>(at), protocol::load_big_endian<int32_t>(at + 8)};
  }
  void write(uint8_t* at) const {
    protocol::store_big_endian(at, timestamp);
    protocol::store_big_endian(at + 8, last_offset);
  }
};

// In order of abort marker. The first two bytes are a version, which is 0.
struct TransactionIndexEntry {
  static constexpr std::string_view suffix = transaction_index_suffix;
  static constexpr size_t size = 34;

  AbortedTransaction aborted;

  static TransactionIndexEntry read(const uint8_t* at) {
    const auto offset = [at](size_t position) { return protocol::load_big_endian<Offset>(at + position); };
    return {{protocol::load_big_endian<ProducerId>(at + 2), offset(10), offset(18), offset(26)}};
  }
  void write(uint8_t* at) const {
    protocol::store_big_endian(at, int16_t{0});
    protocol::store_big_endian(at + 2, aborted.producer_id);
    protocol::store_big_endian(at + 10, aborted.first_offset);
    protocol::store_big_endian(at + 18, aborted.last_offset);
    protocol::store_big_endian(at + 26, aborted.last_stable_offset);
  }
};

template <class Entry>
class IndexFile {
 public:
  const sim::File& file() const { return file_; }
  size_t bytes() const { return file_ ? file_.size() : 0; }
  size_t count() const { return bytes() / Entry::size; }
  Entry at(size_t index) const { return Entry::read(file_.read().data() + index * Entry::size); }
  std::optional<Entry> last() const { return before(count()); }
  std::optional<Entry> before(size_t index) const { return index == 0 ? std::nullopt : std::optional(at(index - 1)); }

  // How many entries from the front satisfy the predicate.
  template <class Predicate>
  size_t count_while(Predicate holds) const {
    size_t low = 0;
    size_t high = count();
    // Most readers are at the end of the log.
    if (high == 0 || holds(at(high - 1))) return high;
    while (low < high) {
      const size_t middle = (low + high) / 2;
      if (holds(at(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void load(const LogFolder& folder, Offset base_offset) {
    file_ = folder.disk().find(folder.path(base_offset, Entry::suffix));
  }
  void append(LogFolder& folder, Offset base_offset, const Entry& entry) {
    if (!file_) file_ = folder.create_file(base_offset, Entry::suffix);
    std::array<uint8_t, Entry::size> bytes;
    entry.write(bytes.data());
    file_.append(bytes);
  }
  void keep_first(size_t entries) {
    if (file_) file_.truncate(entries * Entry::size);
  }
  // Writes the file anew, so that it is durable without a wait.
  void rewrite(const LogFolder& folder, Offset base_offset) {
    if (!file_) return;
    folder.disk().replace(folder.path(base_offset, Entry::suffix), sim::Bytes::copy_of(file_.read()).span());
    load(folder, base_offset);
  }

 private:
  sim::File file_;
};

}  // namespace klamm::broker
