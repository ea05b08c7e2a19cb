// Lists with a row for each record. The newest rows are a plain vector, which is all that a short run has; older ones
// are packed into a few bytes each.
//
//   const Send send = sends[id];    // by value
//   sends.edit(id).offset = 7;      // the reference lasts until another row is edited or added
#pragma once

#include <cstddef>
#include <map>
#include <type_traits>
#include <vector>

#include "check/history/packed_chunk.h"

namespace klamm::check {

template <class Row>
class PackedList {
  static constexpr size_t words_in_row = sizeof(Row) / sizeof(uint32_t);
  static_assert(std::is_trivially_copyable_v<Row> && sizeof(Row) % sizeof(uint32_t) == 0 &&
                words_in_row <= PackedChunk::most_words);

 public:
  // Lists of single numbers are many: there is one for each partition and each host.
  static constexpr size_t most_loose_rows = (words_in_row > 2 ? 16 : 2) * PackedChunk::rows;

  struct Iterator {
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    const PackedList* list = nullptr;
    size_t index = 0;

    Row operator*() const { return (*list)[index]; }
    Iterator& operator++() {
      ++index;
      return *this;
    }
    Iterator operator++(int) { return {list, index++}; }
    bool operator==(const Iterator&) const = default;
  };

  size_t size() const { return packed_ + newest_.size(); }
  bool empty() const { return newest_.empty(); }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  // Constant, so that a write to the copy does not compile.
  std::add_const_t<Row> operator[](size_t index) const {
    return index >= packed_ ? newest_[index - packed_] : older(index);
  }

  Row& edit(size_t index) { return index >= packed_ ? newest_[index - packed_] : edit_older(index); }

  void push_back(Row row) {
    if (newest_.size() == most_loose_rows) pack_older_half();
    newest_.push_back(row);
  }

 private:
  [[gnu::noinline]] Row older(size_t index) const {
    if (!edited_.empty()) {
      if (const auto found = edited_.find(index); found != edited_.end()) return found->second;
    }
    Row row;
    chunks_[index / PackedChunk::rows].read(index % PackedChunk::rows, &row);
    return row;
  }

  [[gnu::noinline]] Row& edit_older(size_t index) {
    if (edited_.size() == most_loose_rows && !edited_.contains(index)) pack_edits();
    const auto [entry, is_new] = edited_.try_emplace(index);
    if (is_new) chunks_[index / PackedChunk::rows].read(index % PackedChunk::rows, &entry->second);
    return entry->second;
  }

  static PackedChunk pack(Row* rows) {
#if __has_builtin(__builtin_clear_padding)
    for (size_t index = 0; index < PackedChunk::rows; ++index) __builtin_clear_padding(rows + index);
#endif
    return {rows, words_in_row};
  }

  [[gnu::noinline]] void pack_older_half() {
    constexpr size_t half = most_loose_rows / 2;
    for (size_t first = 0; first < half; first += PackedChunk::rows) chunks_.push_back(pack(&newest_[first]));
    newest_.erase(newest_.begin(), newest_.begin() + half);
    packed_ += half;
  }

  void pack_edits() {
    std::vector<Row> rows(PackedChunk::rows);
    for (auto next = edited_.begin(); next != edited_.end();) {
      const size_t number = next->first / PackedChunk::rows;
      for (size_t index = 0; index < PackedChunk::rows; ++index) {
        if (next != edited_.end() && next->first == number * PackedChunk::rows + index) {
          rows[index] = (next++)->second;
        } else {
          chunks_[number].read(index, &rows[index]);
        }
      }
      chunks_[number] = pack(rows.data());
    }
    edited_.clear();
  }

  std::vector<Row> newest_;
  size_t packed_ = 0;
  std::vector<PackedChunk> chunks_;
  std::map<size_t, Row> edited_;  // in place of packed rows, until they are worth packing anew
};

// A Table for keys that run into millions: records, copies, offsets and serial numbers.
template <class Value>
class PackedTable {
 public:
  explicit PackedTable(Value absent = {}) : absent_(absent) {}

  std::add_const_t<Value> get(int64_t key) const {
    const auto index = static_cast<size_t>(key);
    return index < values_.size() ? values_[index] : absent_;
  }
  // The reference lasts until the next call with another key.
  Value& operator[](int64_t key) {
    const auto index = static_cast<size_t>(key);
    while (index >= values_.size()) values_.push_back(absent_);
    return values_.edit(index);
  }

 private:
  PackedList<Value> values_;
  Value absent_;
};

}  // namespace klamm::check
