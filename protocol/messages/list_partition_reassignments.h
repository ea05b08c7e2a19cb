// ListPartitionReassignments: lists the moves in progress.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ListPartitionReassignmentsResponse;

struct ListPartitionReassignmentsRequest {
  static constexpr ApiKey api = ApiKey::list_partition_reassignments;
  using Response = ListPartitionReassignmentsResponse;

  struct Topic {
    std::string name;
    std::vector<PartitionIndex> partition_indexes;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partition_indexes);
    }
  };

  int32_t timeout_ms = 60000;
  std::optional<std::vector<Topic>> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.timeout_ms);
    wire(m.topics);
  }
};

struct ListPartitionReassignmentsResponse {
  static constexpr ApiKey api = ApiKey::list_partition_reassignments;

  struct Partition {
    PartitionIndex partition_index = 0;
    std::vector<NodeId> replicas;
    std::vector<NodeId> adding_replicas;
    std::vector<NodeId> removing_replicas;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.replicas);
      wire(m.adding_replicas);
      wire(m.removing_replicas);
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
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
