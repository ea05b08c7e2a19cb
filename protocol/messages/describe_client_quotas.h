// DescribeClientQuotas: lists the quotas of users and clients.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeClientQuotasResponse;

struct DescribeClientQuotasRequest {
  static constexpr ApiKey api = ApiKey::describe_client_quotas;
  using Response = DescribeClientQuotasResponse;

  struct Component {
    std::string entity_type;
    int8_t match_type = 0;
    std::optional<std::string> match;

    static void fields(auto& wire, auto& m) {
      wire(m.entity_type);
      wire(m.match_type);
      wire(m.match);
    }
  };

  std::vector<Component> components;
  bool strict = false;

  static void fields(auto& wire, auto& m) {
    wire(m.components);
    wire(m.strict);
  }
};

struct DescribeClientQuotasResponse {
  static constexpr ApiKey api = ApiKey::describe_client_quotas;

  struct Entity {
    std::string entity_type;
    std::optional<std::string> entity_name;

    static void fields(auto& wire, auto& m) {
      wire(m.entity_type);
      wire(m.entity_name);
    }
  };

  struct Value {
    std::string key;
    double value = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.key);
      wire(m.value);
    }
  };

  struct Entry {
    std::vector<Entity> entity;
    std::vector<Value> values;

    static void fields(auto& wire, auto& m) {
      wire(m.entity);
      wire(m.values);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::vector<Entry>> entries;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.entries);
  }
};

}  // namespace klamm::protocol
