// CreateAcls: adds access rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct CreateAclsResponse;

struct CreateAclsRequest {
  static constexpr ApiKey api = ApiKey::create_acls;
  using Response = CreateAclsResponse;

  struct Creation {
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t resource_pattern_type = 3;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.resource_type);
      wire(m.resource_name);
      wire(m.resource_pattern_type, since(1));
      wire(m.principal);
      wire(m.host);
      wire(m.operation);
      wire(m.permission_type);
    }
  };

  std::vector<Creation> creations;

  static void fields(auto& wire, auto& m) { wire(m.creations); }
};

struct CreateAclsResponse {
  static constexpr ApiKey api = ApiKey::create_acls;

  struct Result {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Result> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
