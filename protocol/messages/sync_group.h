// SyncGroup: a rebalance's second phase, in which the leader's assignment is handed out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct SyncGroupResponse;

struct SyncGroupRequest {
  static constexpr ApiKey api = ApiKey::sync_group;
  using Response = SyncGroupResponse;

  struct Assignment {
    std::string member_id;
    sim::Bytes assignment;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id);
      wire(m.assignment);
    }
  };

  std::string group_id;
  int32_t generation_id = 0;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  std::vector<Assignment> assignments;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.generation_id);
    wire(m.member_id);
    wire(m.group_instance_id, since(3));
    wire(m.protocol_type, since(5));
    wire(m.protocol_name, since(5));
    wire(m.assignments);
  }
};

struct SyncGroupResponse {
  static constexpr ApiKey api = ApiKey::sync_group;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  sim::Bytes assignment;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.error_code);
    wire(m.protocol_type, since(5));
    wire(m.protocol_name, since(5));
    wire(m.assignment);
  }
};

}  // namespace klamm::protocol
