// ListConfigResources: lists the things that have settings.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ListConfigResourcesResponse;

struct ListConfigResourcesRequest {
  static constexpr ApiKey api = ApiKey::list_config_resources;
  using Response = ListConfigResourcesResponse;

  std::vector<int8_t> resource_types;

  static void fields(auto& wire, auto& m) { wire(m.resource_types, since(1)); }
};

struct ListConfigResourcesResponse {
  static constexpr ApiKey api = ApiKey::list_config_resources;

  struct ConfigResource {
    std::string resource_name;
    int8_t resource_type = 16;

    static void fields(auto& wire, auto& m) {
      wire(m.resource_name);
      wire(m.resource_type, since(1));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<ConfigResource> config_resources;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.config_resources);
  }
};

}  // namespace klamm::protocol
