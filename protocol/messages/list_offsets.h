// ListOffsets: finds the offset at a time, or at either end of a partition.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ListOffsetsResponse;

struct ListOffsetsRequest {
  static constexpr ApiKey api = ApiKey::list_offsets;
  using Response = ListOffsetsResponse;

  // Timestamps that stand for a place in the log.
  static constexpr Timestamp latest = -1;
  static constexpr Timestamp earliest = -2;
  static constexpr Timestamp max_timestamp = -3;            // KIP-734
  static constexpr Timestamp earliest_local = -4;           // KIP-405
  static constexpr Timestamp latest_tiered = -5;            // KIP-1005
  static constexpr Timestamp earliest_pending_upload = -6;  // KIP-1023

  struct Partition {
    PartitionIndex partition_index = 0;
    LeaderEpoch current_leader_epoch = -1;
    int64_t timestamp = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.current_leader_epoch, since(4));
      wire(m.timestamp);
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

  NodeId replica_id = 0;
  int8_t isolation_level = 0;
  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.replica_id);
    wire(m.isolation_level, since(2));
    wire(m.topics);
    wire(m.timeout_ms, since(10));
  }
};

struct ListOffsetsResponse {
  static constexpr ApiKey api = ApiKey::list_offsets;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    int64_t timestamp = -1;
    Offset offset = -1;
    LeaderEpoch leader_epoch = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.timestamp);
      wire(m.offset);
      wire(m.leader_epoch, since(4));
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
    wire(m.throttle_time_ms, since(2));
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
