// Metadata: lists brokers, topics and who leads each partition.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct MetadataResponse;

struct MetadataRequest {
  static constexpr ApiKey api = ApiKey::metadata;
  using Response = MetadataResponse;

  struct Topic {
    Uuid topic_id;
    std::optional<std::string> name;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id, since(10));
      wire(m.name, always, null_since(10));
    }
  };

  std::optional<std::vector<Topic>> topics;
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  static void fields(auto& wire, auto& m) {
    wire(m.topics, always, null_since(1));
    wire(m.allow_auto_topic_creation, since(4));
    wire(m.include_cluster_authorized_operations, between(8, 10));
    wire(m.include_topic_authorized_operations, since(8));
  }
};

struct MetadataResponse {
  static constexpr ApiKey api = ApiKey::metadata;

  struct Broker {
    NodeId node_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id);
      wire(m.host);
      wire(m.port);
      wire(m.rack, since(1));
    }
  };

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    PartitionIndex partition_index = 0;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = -1;
    std::vector<NodeId> replica_nodes;
    std::vector<NodeId> isr_nodes;
    std::vector<NodeId> offline_replicas;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.partition_index);
      wire(m.leader_id);
      wire(m.leader_epoch, since(7));
      wire(m.replica_nodes);
      wire(m.isr_nodes);
      wire(m.offline_replicas, since(5));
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
      wire(m.name, always, null_since(12));
      wire(m.topic_id, since(10));
      wire(m.is_internal, since(1));
      wire(m.partitions);
      wire(m.topic_authorized_operations, since(8));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  NodeId controller_id = -1;
  std::vector<Topic> topics;
  int32_t cluster_authorized_operations = INT32_MIN;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(3));
    wire(m.brokers);
    wire(m.cluster_id, since(2));
    wire(m.controller_id, since(1));
    wire(m.topics);
    wire(m.cluster_authorized_operations, between(8, 10));
    wire(m.error_code, since(13));
  }
};

}  // namespace klamm::protocol
