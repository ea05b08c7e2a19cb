// The broker settings that replication goes by.
#pragma once

#include <cstdint>

#include "sim/time.h"

namespace klamm::protocol {
class Settings;
}

namespace klamm::broker {

struct ReplicationConfig {
  explicit ReplicationConfig(const protocol::Settings& broker);

  sim::Duration max_lag;
  sim::Duration fetch_wait;
  sim::Duration fetch_backoff;
  sim::Duration socket_timeout;
  sim::Duration request_timeout;
  int32_t fetch_min_bytes;
  int32_t fetch_partition_max_bytes;
  int32_t fetch_response_max_bytes;
  int32_t receive_buffer_bytes;
  int32_t fetchers_per_leader;
  bool selects_by_rack;
};

}  // namespace klamm::broker
