// AlterPartitionReassignments: starts or cancels moves of replicas between brokers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterPartitionReassignmentsResponse;

struct AlterPartitionReassignmentsRequest {
  static constexpr ApiKey api = ApiKey::alter_partition_reassignments;
  using Response = AlterPartitionReassignmentsResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    std::optional<std::vector<NodeId>> replicas;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.replicas);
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

  int32_t timeout_ms = 60000;
  bool allow_replication_factor_change = true;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.timeout_ms);
    wire(m.allow_replication_factor_change, since(1));
    wire(m.topics);
  }
};

struct AlterPartitionReassignmentsResponse {
  static constexpr ApiKey api = ApiKey::alter_partition_reassignments;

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
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  bool allow_replication_factor_change = true;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.allow_replication_factor_change, since(1));
    wire(m.error_code);
    wire(m.error_message);
    wire(m.responses);
  }
};

}  // namespace klamm::protocol
