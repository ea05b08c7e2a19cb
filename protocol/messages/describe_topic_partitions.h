// DescribeTopicPartitions: reads partitions page by page, with their eligible leader replicas (KIP-966).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeTopicPartitionsResponse;

struct DescribeTopicPartitionsRequest {
  static constexpr ApiKey api = ApiKey::describe_topic_partitions;
  using Response = DescribeTopicPartitionsResponse;

  struct Topic {
    std::string name;

    static void fields(auto& wire, auto& m) { wire(m.name); }
  };

  struct Cursor {
    std::string topic_name;
    PartitionIndex partition_index = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.partition_index);
    }
  };

  std::vector<Topic> topics;
  int32_t response_partition_limit = 2000;
  std::optional<Cursor> cursor;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.response_partition_limit);
    wire(m.cursor);
  }
};

struct DescribeTopicPartitionsResponse {
  static constexpr ApiKey api = ApiKey::describe_topic_partitions;

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    PartitionIndex partition_index = 0;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = -1;
    std::vector<NodeId> replica_nodes;
    std::vector<NodeId> isr_nodes;
    std::optional<std::vector<NodeId>> eligible_leader_replicas;
    std::optional<std::vector<NodeId>> last_known_elr;
    std::vector<NodeId> offline_replicas;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.partition_index);
      wire(m.leader_id);
      wire(m.leader_epoch);
      wire(m.replica_nodes);
      wire(m.isr_nodes);
      wire(m.eligible_leader_replicas);
      wire(m.last_known_elr);
      wire(m.offline_replicas);
    }
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> name;
    Uuid topic_id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    int32_t topic_authorized_operations = INT32_MIN;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.name);
      wire(m.topic_id);
      wire(m.is_internal);
      wire(m.partitions);
      wire(m.topic_authorized_operations);
    }
  };

  struct Cursor {
    std::string topic_name;
    PartitionIndex partition_index = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.partition_index);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  std::optional<Cursor> next_cursor;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.topics);
    wire(m.next_cursor);
  }
};

}  // namespace klamm::protocol
