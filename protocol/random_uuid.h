// The id of a topic, an incarnation or a group's member.
#pragma once

#include "protocol/types.h"
#include "sim/random.h"

namespace klamm::protocol {

inline Uuid random_uuid(sim::Random& random) {
  const uint64_t high = random.next();
  return {high, random.next()};
}

}  // namespace klamm::protocol
