// Finds rows by a hash of what they hold, in about five bytes each. It keeps no keys: the rows have them.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace klamm::check {

class IdIndex {
 public:
  // Offers `is_it` each id that may have that hash, until it accepts one. Returns that, or -1.
  template <class Test>
  int32_t find(uint64_t hash, Test is_it) const {
    if (slots_.empty()) return -1;
    hash = spread(hash);
    for (size_t at = home_of(hash); slots_[at] != 0; at = after(at)) {
      if (((slots_[at] ^ hash) & ~id_mask_ & UINT32_MAX) == 0 && is_it(id_in(slots_[at]))) return id_in(slots_[at]);
    }
    return -1;
  }

  // `hash_of` gives the hash of any id that was added, and of this one.
  template <class Hash>
  void add(int32_t id, Hash hash_of) {
    const auto tag = static_cast<uint32_t>(id) + 1;
    const bool is_full = ++count_ * 8 > slots_.size() * 7;
    if (is_full || tag > id_mask_) {
      // Small steps keep a large index nearly full; a small one had rather be rebuilt seldom.
      const size_t size = !is_full ? slots_.size() : count_ < 50'000 ? count_ * 4 + 64 : count_ * 3 / 2;
      const uint32_t old_mask = id_mask_;
      id_mask_ |= UINT32_MAX >> std::countl_zero(tag * 2 | 0xffff);
      for (const uint32_t slot : std::exchange(slots_, std::vector<uint32_t>(size))) {
        if (slot != 0) place(slot & old_mask, hash_of(static_cast<int32_t>((slot & old_mask) - 1)));
      }
    }
    place(tag, hash_of(id));
  }

 private:
  static uint64_t spread(uint64_t hash) {
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32U) * 0xd6e8feb86659fd93;
    return hash;
  }
  size_t home_of(uint64_t hash) const { return (hash >> 32U) * slots_.size() >> 32U; }
  size_t after(size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  int32_t id_in(uint32_t slot) const { return static_cast<int32_t>((slot & id_mask_) - 1); }

  void place(uint32_t tag, uint64_t hash) {
    hash = spread(hash);
    size_t at = home_of(hash);
    while (slots_[at] != 0) at = after(at);
    slots_[at] = (static_cast<uint32_t>(hash) & ~id_mask_) | tag;
  }

  // 0 is free. The id plus one is in the low bits, and the rest hold some of its hash.
  std::vector<uint32_t> slots_;
  uint32_t id_mask_ = 0;
  size_t count_ = 0;
};

}  // namespace klamm::check
