// OffsetDelete: removes some of a group's committed offsets (KIP-496).
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct OffsetDeleteResponse;

struct OffsetDeleteRequest {
  static constexpr ApiKey api = ApiKey::offset_delete;
  using Response = OffsetDeleteResponse;

  struct Partition {
    PartitionIndex partition_index = 0;

    static void fields(auto& wire, auto& m) { wire(m.partition_index); }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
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

struct OffsetDeleteResponse {
  static constexpr ApiKey api = ApiKey::offset_delete;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.throttle_time_ms);
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
