// CreatePartitions: adds partitions to topics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct CreatePartitionsResponse;

struct CreatePartitionsRequest {
  static constexpr ApiKey api = ApiKey::create_partitions;
  using Response = CreatePartitionsResponse;

  struct Assignment {
    std::vector<NodeId> broker_ids;

    static void fields(auto& wire, auto& m) { wire(m.broker_ids); }
  };

  struct Topic {
    std::string name;
    int32_t count = 0;
    std::optional<std::vector<Assignment>> assignments;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.count);
      wire(m.assignments);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;
  bool validate_only = false;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.timeout_ms);
    wire(m.validate_only);
  }
};

struct CreatePartitionsResponse {
  static constexpr ApiKey api = ApiKey::create_partitions;

  struct Topic {
    std::string name;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
