// The settings by which a mirror translates groups' offsets, with MirrorMaker 2's defaults.
#pragma once

#include <cstdint>

#include "sim/time.h"

namespace klamm::clients {

struct TranslationConfig {
  int64_t max_lag = 100;                                         // offset.lag.max
  sim::Duration flush_interval = std::chrono::seconds{60};       // offset.flush.interval.ms
  sim::Duration checkpoint_interval = std::chrono::seconds{60};  // emit.checkpoints.interval.seconds
  sim::Duration sync_interval = std::chrono::seconds{60};        // sync.group.offsets.interval.seconds
  sim::Duration refresh_interval = std::chrono::minutes{10};     // refresh.groups.interval.seconds

  bool operator==(const TranslationConfig&) const = default;
};

}  // namespace klamm::clients
