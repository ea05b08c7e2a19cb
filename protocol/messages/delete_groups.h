// DeleteGroups: removes empty groups with their offsets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteGroupsResponse;

struct DeleteGroupsRequest {
  static constexpr ApiKey api = ApiKey::delete_groups;
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups_names;

  static void fields(auto& wire, auto& m) { wire(m.groups_names); }
};

struct DeleteGroupsResponse {
  static constexpr ApiKey api = ApiKey::delete_groups;

  struct Group {
    std::string group_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.error_code);
      wire(m.error_message, since(3));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
