// A figure over time in a bounded number of buckets. Only buckets with a value exist, so skipped days cost nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/time.h"

namespace klamm::check {

class Series {
 public:
  struct Bucket {
    int64_t index;  // it begins at index × width
    int64_t sum;
    int64_t peak;
    int64_t last;
  };

  // In the order of time.
  void add(sim::Duration at, int64_t value);

  // 1, 2, 10, 20, 100, ... ms, so that each width is a multiple of all before it.
  sim::Duration width() const { return width_; }
  const std::vector<Bucket>& buckets() const { return buckets_; }

 private:
  void put(const Bucket& bucket);

  sim::Duration width_ = 1ms;
  int64_t next_factor_ = 2;
  std::vector<Bucket> buckets_;
};

}  // namespace klamm::check
