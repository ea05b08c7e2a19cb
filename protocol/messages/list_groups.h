// ListGroups: lists the groups that a broker coordinates.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ListGroupsResponse;

struct ListGroupsRequest {
  static constexpr ApiKey api = ApiKey::list_groups;
  using Response = ListGroupsResponse;

  std::vector<std::string> states_filter;
  std::vector<std::string> types_filter;

  static void fields(auto& wire, auto& m) {
    wire(m.states_filter, since(4));
    wire(m.types_filter, since(5));
  }
};

struct ListGroupsResponse {
  static constexpr ApiKey api = ApiKey::list_groups;

  struct Group {
    std::string group_id;
    std::string protocol_type;
    std::string group_state;
    std::string group_type;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.protocol_type);
      wire(m.group_state, since(4));
      wire(m.group_type, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.error_code);
    wire(m.groups);
  }
};

}  // namespace klamm::protocol
