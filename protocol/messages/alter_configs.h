// AlterConfigs: replaces all the settings of a topic or broker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterConfigsResponse;

struct AlterConfigsRequest {
  static constexpr ApiKey api = ApiKey::alter_configs;
  using Response = AlterConfigsResponse;

  struct Config {
    std::string name;
    std::optional<std::string> value;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.value);
    }
  };

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& wire, auto& m) {
      wire(m.resource_type);
      wire(m.resource_name);
      wire(m.configs);
    }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void fields(auto& wire, auto& m) {
    wire(m.resources);
    wire(m.validate_only);
  }
};

struct AlterConfigsResponse {
  static constexpr ApiKey api = ApiKey::alter_configs;

  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
      wire(m.resource_type);
      wire(m.resource_name);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Resource> responses;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.responses);
  }
};

}  // namespace klamm::protocol
