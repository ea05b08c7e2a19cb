// Kafka's exponential backoff: it doubles with each failure up to a maximum, with 20% jitter.
#pragma once

#include "sim/random.h"

namespace klamm::protocol {

struct Backoff {
  sim::Duration initial;
  // If it is not above `initial`, the backoff is constant and has no jitter.
  sim::Duration maximum;

  // `attempts` is 0 after the first failure.
  sim::Duration delay(int64_t attempts, sim::Random& random) const;
};

}  // namespace klamm::protocol
