// The zigzag varints inside records.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace klamm::protocol {

constexpr uint64_t zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

constexpr size_t varint_size(int64_t value) { return (static_cast<size_t>(std::bit_width(zigzag(value) | 1)) + 6) / 7; }

// Returns the end of what it wrote.
inline uint8_t* put_varint(uint8_t* at, int64_t value) {
  uint64_t bits = zigzag(value);
  for (; bits >= 0x80; bits >>= 7) *at++ = static_cast<uint8_t>(bits | 0x80);
  *at++ = static_cast<uint8_t>(bits);
  return at;
}

// Advances `at`. False if the varint runs into `end`, or is too long.
inline bool take_varint(const uint8_t*& at, const uint8_t* end, int64_t& value) {
  uint64_t bits = 0;
  for (int shift = 0; at != end && shift < 64; shift += 7) {
    const uint8_t byte = *at++;
    bits |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) {
      value = static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
      return true;
    }
  }
  return false;
}

}  // namespace klamm::protocol
