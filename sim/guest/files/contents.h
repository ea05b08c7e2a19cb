// A file's bytes, and what a power loss would take back of them.
#pragma once

#include <list>
#include <optional>
#include <string>

#include "sim/bytes.h"
#include "sim/guest/memory_file.h"
#include "sim/random.h"

namespace klamm::sim::guest {

// What the files of one host share.
struct Storage {
  static constexpr int64_t capacity = int64_t{2} << 30;
  static constexpr int64_t largest_file = int64_t{1} << 30;
  static constexpr int64_t page_bytes = 4096;

  // A range of `pages` that has never been used.
  int64_t reserve(int64_t size) { return std::exchange(reserved, reserved + (size / page_bytes + 1) * page_bytes); }

  MemoryFile pages{int64_t{1} << 60};  // all that programs map for sharing
  int64_t reserved = 0;
  int64_t used = 0;  // by files' bytes
};

class Contents {
 public:
  explicit Contents(Storage& storage) : storage_(storage) {}
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents();

  int64_t size() const { return mapped_ ? mapped_->size : size_; }
  // Gives how many bytes there were.
  size_t read(int64_t offset, std::span<uint8_t> room) const;
  std::string text() const;
  // What takes room on the disk: all but the zeros that were never written at its end, and mapped pages as last synced.
  ByteSpan stored() const { return as_bytes(bytes_); }
  // Of those, behind the program's back.
  void flip_bit(uint64_t bit) { bytes_[bit / 8] = static_cast<char>(bytes_[bit / 8] ^ (1U << (bit % 8))); }
  void write(int64_t offset, ByteSpan bytes, Instant now);
  void resize(int64_t size, Instant now);
  void sync();
  void lose_power(Instant now, Random& random);

  // Moves it to the shared pages for good, and gives its offset there.
  int64_t map();
  bool is_mapped() const { return mapped_.has_value(); }
  bool is_mapped_at(int64_t offset) const;

 private:
  // How to take back one write, or one change of size.
  struct Undo {
    Instant at;
    int64_t size;
    int64_t offset;
    std::string bytes;
  };
  // Programs change these pages unseen. `bytes_` then holds what the disk has.
  struct Mapped {
    int64_t offset;
    int64_t size;
  };

  void remember(int64_t begin, int64_t end, Instant now);
  void write_back(Instant now);
  void put(int64_t offset, std::string_view bytes);
  void cut(int64_t size);
  std::string touched_pages() const;
  void keep_some_pages(Random& random);

  Storage& storage_;
  std::string bytes_;  // the rest, up to `size_`, is zeros
  int64_t size_ = 0;
  std::list<Undo> unsynced_;
  int64_t undo_bytes_ = 0;
  std::optional<Mapped> mapped_;
};

}  // namespace klamm::sim::guest
