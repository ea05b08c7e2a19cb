// DeleteTopics: removes topics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteTopicsResponse;

struct DeleteTopicsRequest {
  static constexpr ApiKey api = ApiKey::delete_topics;
  using Response = DeleteTopicsResponse;

  struct Topic {
    std::optional<std::string> name;
    Uuid topic_id;

    static void fields(auto& wire, auto& m) {
      wire(m.name, since(6));
      wire(m.topic_id, since(6));
    }
  };

  std::vector<Topic> topics;
  std::vector<std::string> topic_names;
  int32_t timeout_ms = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.topics, since(6));
    wire(m.topic_names, until(5));
    wire(m.timeout_ms);
  }
};

struct DeleteTopicsResponse {
  static constexpr ApiKey api = ApiKey::delete_topics;

  struct Topic {
    std::optional<std::string> name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.name, always, null_since(6));
      wire(m.topic_id, since(6));
      wire(m.error_code);
      wire(m.error_message, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> responses;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.responses);
  }
};

}  // namespace klamm::protocol
