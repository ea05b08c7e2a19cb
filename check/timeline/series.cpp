#include "check/timeline/series.h"

#include <algorithm>
#include <utility>

namespace klamm::check {
namespace {

constexpr size_t most_buckets = 2'000;

}  // namespace

void Series::put(const Bucket& bucket) {
  if (buckets_.empty() || buckets_.back().index != bucket.index) return buckets_.push_back(bucket);
  Bucket& known = buckets_.back();
  known = {bucket.index, known.sum + bucket.sum, std::max(known.peak, bucket.peak), bucket.last};
}

void Series::add(sim::Duration at, int64_t value) {
  put({at / width_, value, value, value});
  while (buckets_.size() > most_buckets) {
    const int64_t factor = std::exchange(next_factor_, 10 / next_factor_);
    width_ *= factor;
    for (Bucket bucket : std::exchange(buckets_, {})) {
      bucket.index /= factor;
      put(bucket);
    }
  }
}

}  // namespace klamm::check
