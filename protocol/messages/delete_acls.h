// DeleteAcls: removes the access rules that match filters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteAclsResponse;

struct DeleteAclsRequest {
  static constexpr ApiKey api = ApiKey::delete_acls;
  using Response = DeleteAclsResponse;

  struct Filter {
    int8_t resource_type_filter = 0;
    std::optional<std::string> resource_name_filter;
    int8_t pattern_type_filter = 3;
    std::optional<std::string> principal_filter;
    std::optional<std::string> host_filter;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.resource_type_filter);
      wire(m.resource_name_filter);
      wire(m.pattern_type_filter, since(1));
      wire(m.principal_filter);
      wire(m.host_filter);
      wire(m.operation);
      wire(m.permission_type);
    }
  };

  std::vector<Filter> filters;

  static void fields(auto& wire, auto& m) { wire(m.filters); }
};

struct DeleteAclsResponse {
  static constexpr ApiKey api = ApiKey::delete_acls;

  struct MatchingAcl {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;
    int8_t pattern_type = 3;
    std::string principal;
    std::string host;
    int8_t operation = 0;
    int8_t permission_type = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
      wire(m.resource_type);
      wire(m.resource_name);
      wire(m.pattern_type, since(1));
      wire(m.principal);
      wire(m.host);
      wire(m.operation);
      wire(m.permission_type);
    }
  };

  struct FilterResult {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<MatchingAcl> matching_acls;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
      wire(m.matching_acls);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<FilterResult> filter_results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.filter_results);
  }
};

}  // namespace klamm::protocol
