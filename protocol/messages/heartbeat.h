// Heartbeat: keeps a group member's session alive, and tells it of a rebalance.
#pragma once

#include <optional>
#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct HeartbeatResponse;

struct HeartbeatRequest {
  static constexpr ApiKey api = ApiKey::heartbeat;
  using Response = HeartbeatResponse;

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.generation_id);
    wire(m.member_id);
    wire(m.group_instance_id, since(3));
  }
};

struct HeartbeatResponse {
  static constexpr ApiKey api = ApiKey::heartbeat;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.error_code);
  }
};

}  // namespace klamm::protocol
