// DeleteShareGroupOffsets: makes an empty share group forget topics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteShareGroupOffsetsResponse;

struct DeleteShareGroupOffsetsRequest {
  static constexpr ApiKey api = ApiKey::delete_share_group_offsets;
  using Response = DeleteShareGroupOffsetsResponse;

  struct Topic {
    std::string topic_name;

    static void fields(auto& wire, auto& m) { wire(m.topic_name); }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.topics);
  }
};

struct DeleteShareGroupOffsetsResponse {
  static constexpr ApiKey api = ApiKey::delete_share_group_offsets;

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.topic_id);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.responses);
  }
};

}  // namespace klamm::protocol
