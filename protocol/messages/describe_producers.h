// DescribeProducers: reads a partition's producer state (KIP-664).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeProducersResponse;

struct DescribeProducersRequest {
  static constexpr ApiKey api = ApiKey::describe_producers;
  using Response = DescribeProducersResponse;

  struct Topic {
    std::string name;
    std::vector<PartitionIndex> partition_indexes;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partition_indexes);
    }
  };

  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) { wire(m.topics); }
};

struct DescribeProducersResponse {
  static constexpr ApiKey api = ApiKey::describe_producers;

  struct Producer {
    ProducerId producer_id = 0;
    int32_t producer_epoch = 0;  // wider here than a ProducerEpoch
    int32_t last_sequence = -1;
    int64_t last_timestamp = -1;
    LeaderEpoch coordinator_epoch = 0;
    Offset current_txn_start_offset = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.producer_id);
      wire(m.producer_epoch);
      wire(m.last_sequence);
      wire(m.last_timestamp);
      wire(m.coordinator_epoch);
      wire(m.current_txn_start_offset);
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Producer> active_producers;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.active_producers);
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
