// JoinGroup: a rebalance's first phase, in which members announce themselves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct JoinGroupResponse;

struct JoinGroupRequest {
  static constexpr ApiKey api = ApiKey::join_group;
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;
    sim::Bytes metadata;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.metadata);
    }
  };

  std::string group_id;
  int32_t session_timeout_ms = 0;
  int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::string protocol_type;
  std::vector<Protocol> protocols;
  std::optional<std::string> reason;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.session_timeout_ms);
    wire(m.rebalance_timeout_ms, since(1));
    wire(m.member_id);
    wire(m.group_instance_id, since(5));
    wire(m.protocol_type);
    wire(m.protocols);
    wire(m.reason, since(8));
  }
};

struct JoinGroupResponse {
  static constexpr ApiKey api = ApiKey::join_group;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    sim::Bytes metadata;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id);
      wire(m.group_instance_id, since(5));
      wire(m.metadata);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t generation_id = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(2));
    wire(m.error_code);
    wire(m.generation_id);
    wire(m.protocol_type, since(7));
    wire(m.protocol_name, always, null_since(7));
    wire(m.leader);
    wire(m.skip_assignment, since(9));
    wire(m.member_id);
    wire(m.members);
  }
};

}  // namespace klamm::protocol
