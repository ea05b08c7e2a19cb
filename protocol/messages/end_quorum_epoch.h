// EndQuorumEpoch: a Raft leader resigns and names its preferred successors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct EndQuorumEpochResponse;

struct EndQuorumEpochRequest {
  static constexpr ApiKey api = ApiKey::end_quorum_epoch;
  using Response = EndQuorumEpochResponse;

  struct Candidate {
    NodeId candidate_id = 0;
    Uuid candidate_directory_id;

    static void fields(auto& wire, auto& m) {
      wire(m.candidate_id, since(1));
      wire(m.candidate_directory_id, since(1));
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;
    std::vector<NodeId> preferred_successors;
    std::vector<Candidate> preferred_candidates;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.leader_id);
      wire(m.leader_epoch);
      wire(m.preferred_successors, until(0));
      wire(m.preferred_candidates, since(1));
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
  std::vector<Topic> topics;
  std::vector<LeaderEndpoint> leader_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.cluster_id);
    wire(m.topics);
    wire(m.leader_endpoints, since(1));
  }
};

struct EndQuorumEpochResponse {
  static constexpr ApiKey api = ApiKey::end_quorum_epoch;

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
