// DescribeConfigs: reads the settings of topics and brokers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeConfigsResponse;

struct DescribeConfigsRequest {
  static constexpr ApiKey api = ApiKey::describe_configs;
  using Response = DescribeConfigsResponse;

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::optional<std::vector<std::string>> configuration_keys;

    static void fields(auto& wire, auto& m) {
      wire(m.resource_type);
      wire(m.resource_name);
      wire(m.configuration_keys);
    }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;

  static void fields(auto& wire, auto& m) {
    wire(m.resources);
    wire(m.include_synonyms, since(1));
    wire(m.include_documentation, since(3));
  }
};

struct DescribeConfigsResponse {
  static constexpr ApiKey api = ApiKey::describe_configs;

  struct Synonym {
    std::string name;
    std::optional<std::string> value;
    int8_t source = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.value);
      wire(m.source);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    bool is_default = false;
    int8_t config_source = -1;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    int8_t config_type = 0;
    std::optional<std::string> documentation;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.value);
      wire(m.read_only);
      wire(m.is_default, until(0));
      wire(m.config_source, since(1));
      wire(m.is_sensitive);
      wire(m.synonyms, since(1));
      wire(m.config_type, since(3));
      wire(m.documentation, since(3));
    }
  };

  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
      wire(m.resource_type);
      wire(m.resource_name);
      wire(m.configs);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Resource> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
