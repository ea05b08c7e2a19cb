// A fixed number of rows, packed column by column, of which any one can be read at once.
//
// A column is one 32-bit word of the row. It is predicted by a straight line, added perhaps to an earlier column, and
// only the error is kept, in as few bits as the worst needs. So constants, counters and copies take no room at all.
// One that leaves its line only now and then, as at the start of each batch, keeps just those turns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace klamm::check {

class PackedChunk {
 public:
  static constexpr size_t rows = 1024;
  static constexpr size_t most_words = 64;

  // `first_row` is followed by the others, each of that many words.
  PackedChunk(const void* first_row, size_t words_in_row);

  void read(size_t index, void* row) const;

 private:
  struct Column {
    int64_t slope;  // in 65,536ths a row
    uint8_t word;
    uint8_t follows;  // the word that it is added to; its own if there is none
    uint8_t bits;
    uint16_t turns;  // if any, they stand in place of the errors
  };

  std::vector<uint32_t> bases_;   // for each word
  std::vector<Column> columns_;   // those that are not constant
  std::vector<uint64_t> errors_;  // a turn is a row in its high half, and the error from there on in its low
};

}  // namespace klamm::check
