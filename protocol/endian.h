// Big-endian integers at unaligned addresses.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "protocol/distinct.h"

namespace klamm::protocol {

template <class Integer>
Integer swap_if_little_endian(Integer value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(Integer) == 1) {
    return value;
  } else if constexpr (sizeof(Integer) == 2) {
    return static_cast<Integer>(__builtin_bswap16(static_cast<uint16_t>(value)));
  } else if constexpr (sizeof(Integer) == 4) {
    return static_cast<Integer>(__builtin_bswap32(static_cast<uint32_t>(value)));
  } else {
    return static_cast<Integer>(__builtin_bswap64(static_cast<uint64_t>(value)));
  }
}

template <class Integer>
Integer load_big_endian(const uint8_t* at) {
  Integer value;
  std::memcpy(&value, at, sizeof value);
  return swap_if_little_endian(value);
}

template <class Integer>
void store_big_endian(uint8_t* at, Integer value) {
  value = swap_if_little_endian(value);
  std::memcpy(at, &value, sizeof value);
}

template <AnyDistinct T>
[[gnu::always_inline]] inline T load_big_endian(const uint8_t* at) {
  return T::of(load_big_endian<typename T::Integer>(at));
}

template <AnyDistinct T>
[[gnu::always_inline]] inline void store_big_endian(uint8_t* at, T number) {
  store_big_endian(at, number.value());
}

}  // namespace klamm::protocol
