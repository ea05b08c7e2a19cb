// DeleteRecords: moves the log start offset forward.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DeleteRecordsResponse;

struct DeleteRecordsRequest {
  static constexpr ApiKey api = ApiKey::delete_records;
  using Response = DeleteRecordsResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset offset = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.offset);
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

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.timeout_ms);
  }
};

struct DeleteRecordsResponse {
  static constexpr ApiKey api = ApiKey::delete_records;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset low_watermark = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.low_watermark);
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

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
