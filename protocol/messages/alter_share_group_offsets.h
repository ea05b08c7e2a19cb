// AlterShareGroupOffsets: moves the start of an empty share group's partitions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterShareGroupOffsetsResponse;

struct AlterShareGroupOffsetsRequest {
  static constexpr ApiKey api = ApiKey::alter_share_group_offsets;
  using Response = AlterShareGroupOffsetsResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset start_offset = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.start_offset);
    }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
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

struct AlterShareGroupOffsetsResponse {
  static constexpr ApiKey api = ApiKey::alter_share_group_offsets;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.topic_id);
      wire(m.partitions);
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
