// Where a follower must cut its log, given what its leader says about an epoch (KIP-101, KIP-279).
#pragma once

#include "broker/log/log.h"

namespace klamm::broker {

struct Truncation {
  Offset offset;
  // False if the follower never had the epoch that the leader named. It must then ask about its new last epoch.
  bool is_final;
  // The leader could not say, so the offset is the follower's high watermark.
  bool is_guess = false;
};

Truncation find_truncation(const Log& log, EpochEnd leader);

}  // namespace klamm::broker
