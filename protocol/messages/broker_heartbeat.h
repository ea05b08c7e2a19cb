// BrokerHeartbeat: renews a broker's lease, and carries fencing and controlled shutdown.
#pragma once

#include <optional>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct BrokerHeartbeatResponse;

struct BrokerHeartbeatRequest {
  static constexpr ApiKey api = ApiKey::broker_heartbeat;
  using Response = BrokerHeartbeatResponse;

  NodeId broker_id = 0;
  int64_t broker_epoch = -1;
  Offset current_metadata_offset = 0;
  bool want_fence = false;
  bool want_shut_down = false;
  std::vector<Uuid> offline_log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;

  static void fields(auto& wire, auto& m) {
    wire(m.broker_id);
    wire(m.broker_epoch);
    wire(m.current_metadata_offset);
    wire(m.want_fence);
    wire(m.want_shut_down);
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.offline_log_dirs, since(1));
    wire(1, m.cordoned_log_dirs, since(2));
  }
};

struct BrokerHeartbeatResponse {
  static constexpr ApiKey api = ApiKey::broker_heartbeat;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  bool is_caught_up = false;
  bool is_fenced = true;
  bool should_shut_down = false;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.is_caught_up);
    wire(m.is_fenced);
    wire(m.should_shut_down);
  }
};

}  // namespace klamm::protocol
