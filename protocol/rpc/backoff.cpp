#include "protocol/rpc/backoff.h"

#include <algorithm>

namespace klamm::protocol {

sim::Duration Backoff::delay(int64_t attempts, sim::Random& random) const {
  if (maximum <= initial || initial <= 0s) return std::min(initial, maximum);
  sim::Duration term = initial;
  for (; attempts > 0 && term < maximum; --attempts) term = std::min(term * 2, maximum);
  return std::min(random.between(term - term / 5, term + term / 5), maximum);
}

}  // namespace klamm::protocol
