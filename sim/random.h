// A named stream of random numbers (SplitMix64) that is the same under every compiler and library.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/time.h"

namespace klamm::sim {

class Random {
 public:
  // Streams of one seed with different names are independent.
  Random(uint64_t seed, std::string_view name);

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  // From 0 to bound - 1.
  uint64_t below(uint64_t bound) { return static_cast<uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64); }
  // Both ends included.
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(below(high - low + 1)); }
  Duration between(Duration low, Duration high) { return Duration{between(low.count(), high.count())}; }
  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

 private:
  uint64_t state_;
};

}  // namespace klamm::sim
