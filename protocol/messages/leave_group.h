// LeaveGroup: takes members out of a group at once.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct LeaveGroupResponse;

struct LeaveGroupRequest {
  static constexpr ApiKey api = ApiKey::leave_group;
  using Response = LeaveGroupResponse;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::optional<std::string> reason;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id, since(3));
      wire(m.group_instance_id, since(3));
      wire(m.reason, since(5));
    }
  };

  std::string group_id;
  std::string member_id;
  std::vector<Member> members;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.member_id, until(2));
    wire(m.members, since(3));
  }
};

struct LeaveGroupResponse {
  static constexpr ApiKey api = ApiKey::leave_group;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id, since(3));
      wire(m.group_instance_id, since(3));
      wire(m.error_code, since(3));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Member> members;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.error_code);
    wire(m.members, since(3));
  }
};

}  // namespace klamm::protocol
