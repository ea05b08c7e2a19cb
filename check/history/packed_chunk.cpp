#include "check/history/packed_chunk.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace klamm::check {
namespace {

constexpr int slope_fraction_bits = 16;

// All sums wrap, so that a clock's low word may pass 2^32 within a chunk.
uint32_t rise(int64_t slope, size_t index) {
  return static_cast<uint32_t>(slope * static_cast<int64_t>(index) >> slope_fraction_bits);
}

struct Line {
  int64_t slope;
  uint32_t base;  // so low that no error is negative
  int bits;
  size_t turns = 0;

  size_t words() const { return turns > 0 ? turns : bits * PackedChunk::rows / 64; }
};

// Level or rising by one, with a turn wherever the values do otherwise.
Line line_with_turns(const uint32_t* values) {
  std::array<size_t, 2> turns{};
  for (size_t index = 1; index < PackedChunk::rows; ++index) {
    for (const uint32_t step : {0U, 1U}) turns[step] += values[index] - values[index - 1] != step ? 1 : 0;
  }
  const int64_t step = turns[1] < turns[0] ? 1 : 0;
  return {step << slope_fraction_bits, values[0], 0, turns[step]};
}

Line line_under(const uint32_t* values, int64_t slope) {
  int32_t least = 0;
  int32_t most = 0;
  for (size_t index = 0; index < PackedChunk::rows; ++index) {
    const auto error = static_cast<int32_t>(values[index] - values[0] - rise(slope, index));
    least = error < least ? error : least;
    most = error > most ? error : most;
  }
  const uint32_t range = static_cast<uint32_t>(most) - static_cast<uint32_t>(least);
  return {slope, values[0] + static_cast<uint32_t>(least), static_cast<int>(std::bit_width(range))};
}

Line best_line_under(const uint32_t* values) {
  constexpr auto last = static_cast<int64_t>(PackedChunk::rows) - 1;
  const Line level = line_under(values, 0);
  if (level.bits == 0) return level;
  const int64_t climb = static_cast<int32_t>(values[last] - values[0]);
  const Line sloped = line_under(values, (climb << slope_fraction_bits) / last);
  return std::ranges::min({level, sloped, line_with_turns(values)}, {}, &Line::words);
}

}  // namespace

PackedChunk::PackedChunk(const void* first_row, size_t words_in_row) : bases_(words_in_row) {
  std::vector<uint32_t> table(rows * words_in_row);  // by word, then row
  const auto* source = static_cast<const char*>(first_row);
  for (size_t index = 0; index < rows; ++index) {
    for (size_t word = 0; word < words_in_row; ++word, source += sizeof(uint32_t))
      std::memcpy(&table[word * rows + index], source, sizeof(uint32_t));
  }

  std::array<uint32_t, rows> differences{};
  const auto against = [&](size_t word, size_t follows) {
    const uint32_t* values = &table[word * rows];
    if (follows == word) return values;
    std::transform(values, values + rows, &table[follows * rows], differences.data(), std::minus{});
    return static_cast<const uint32_t*>(differences.data());
  };
  size_t words = 0;
  for (size_t word = 0; word < words_in_row; ++word) {
    size_t follows = word;
    Line best = best_line_under(against(word, word));
    for (size_t earlier = 0; earlier < columns_.size() && best.words() > 0; ++earlier) {
      const Line line = best_line_under(against(word, columns_[earlier].word));
      if (line.words() >= best.words()) continue;
      best = line;
      follows = columns_[earlier].word;
    }
    bases_[word] = best.base;
    words += best.words();
    if (best.words() == 0 && best.slope == 0 && follows == word) continue;
    columns_.push_back({best.slope, static_cast<uint8_t>(word), static_cast<uint8_t>(follows),
                        static_cast<uint8_t>(best.bits), static_cast<uint16_t>(best.turns)});
  }
  columns_.shrink_to_fit();

  errors_.resize(words);
  uint64_t* errors = errors_.data();
  for (const Column& column : columns_) {
    const uint32_t* values = against(column.word, column.follows);
    uint64_t last_error = 0;
    for (size_t index = 0; index < rows; ++index) {
      const uint64_t error = values[index] - bases_[column.word] - rise(column.slope, index);
      if (column.turns > 0 && error != last_error) *errors++ = uint64_t{index} << 32U | error;
      last_error = error;
      if (column.bits == 0) continue;
      const size_t bit = index * column.bits;
      errors[bit / 64] |= error << bit % 64;
      if (bit % 64 + column.bits > 64) errors[bit / 64 + 1] |= error >> (64 - bit % 64);
    }
    errors += column.bits * rows / 64;
  }
}

void PackedChunk::read(size_t index, void* row) const {
  uint32_t words[most_words];
  std::memcpy(words, bases_.data(), bases_.size() * sizeof(uint32_t));
  const uint64_t* errors = errors_.data();
  for (const Column& column : columns_) {
    uint32_t& word = words[column.word];
    word += rise(column.slope, index) + (column.follows == column.word ? 0 : words[column.follows]);
    if (column.turns > 0) {
      const uint64_t* later = std::lower_bound(errors, errors + column.turns, uint64_t{index + 1} << 32U);
      if (later != errors) word += static_cast<uint32_t>(later[-1]);
      errors += column.turns;
    }
    if (column.bits == 0) continue;
    const size_t bit = index * column.bits;
    uint64_t error = errors[bit / 64] >> bit % 64;
    if (bit % 64 + column.bits > 64) error |= errors[bit / 64 + 1] << (64 - bit % 64);
    word += static_cast<uint32_t>(error & ((uint64_t{1} << column.bits) - 1));
    errors += column.bits * rows / 64;
  }
  std::memcpy(row, words, bases_.size() * sizeof(uint32_t));
}

}  // namespace klamm::check
