// DeleteShareGroupState: has the share coordinator drop the state of partitions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteShareGroupStateResponse;

struct DeleteShareGroupStateRequest {
  static constexpr ApiKey api = ApiKey::delete_share_group_state;
  using Response = DeleteShareGroupStateResponse;

  struct Partition {
    PartitionIndex partition = 0;

    static void fields(auto& wire, auto& m) { wire(m.partition); }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.topics);
  }
};

struct DeleteShareGroupStateResponse {
  static constexpr ApiKey api = ApiKey::delete_share_group_state;

  struct Partition {
    PartitionIndex partition = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
