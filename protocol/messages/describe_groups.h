// DescribeGroups: reads groups' state and members.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeGroupsResponse;

struct DescribeGroupsRequest {
  static constexpr ApiKey api = ApiKey::describe_groups;
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;

  static void fields(auto& wire, auto& m) {
    wire(m.groups);
    wire(m.include_authorized_operations, since(3));
  }
};

struct DescribeGroupsResponse {
  static constexpr ApiKey api = ApiKey::describe_groups;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    sim::Bytes member_metadata;
    sim::Bytes member_assignment;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id);
      wire(m.group_instance_id, since(4));
      wire(m.client_id);
      wire(m.client_host);
      wire(m.member_metadata);
      wire(m.member_assignment);
    }
  };

  struct Group {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    std::string protocol_type;
    std::string protocol_data;
    std::vector<Member> members;
    int32_t authorized_operations = INT32_MIN;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message, since(6));
      wire(m.group_id);
      wire(m.group_state);
      wire(m.protocol_type);
      wire(m.protocol_data);
      wire(m.members);
      wire(m.authorized_operations, since(3));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.groups);
  }
};

}  // namespace klamm::protocol
