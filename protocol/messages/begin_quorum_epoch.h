// BeginQuorumEpoch: a new Raft leader announces itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct BeginQuorumEpochResponse;

struct BeginQuorumEpochRequest {
  static constexpr ApiKey api = ApiKey::begin_quorum_epoch;
  using Response = BeginQuorumEpochResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    Uuid voter_directory_id;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.voter_directory_id, since(1));
      wire(m.leader_id);
      wire(m.leader_epoch);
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

  struct LeaderEndpoint {
    std::string name;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name, since(1));
      wire(m.host, since(1));
      wire(m.port, since(1));
    }
  };

  std::optional<std::string> cluster_id;
  NodeId voter_id = -1;
  std::vector<Topic> topics;
  std::vector<LeaderEndpoint> leader_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.cluster_id);
    wire(m.voter_id, since(1));
    wire(m.topics);
    wire(m.leader_endpoints, since(1));
  }
};

struct BeginQuorumEpochResponse {
  static constexpr ApiKey api = ApiKey::begin_quorum_epoch;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.leader_id);
      wire(m.leader_epoch);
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

  struct NodeEndpoint {
    NodeId node_id = 0;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id, since(1));
      wire(m.host, since(1));
      wire(m.port, since(1));
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> topics;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.topics);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.node_endpoints, since(1)); }
};

}  // namespace klamm::protocol
