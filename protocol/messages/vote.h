// Vote: a Raft candidate asks for a vote.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct VoteResponse;

struct VoteRequest {
  static constexpr ApiKey api = ApiKey::vote;
  using Response = VoteResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    LeaderEpoch replica_epoch = 0;
    NodeId replica_id = 0;
    Uuid replica_directory_id;
    Uuid voter_directory_id;
    LeaderEpoch last_offset_epoch = 0;
    Offset last_offset = 0;
    bool pre_vote = false;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.replica_epoch);
      wire(m.replica_id);
      wire(m.replica_directory_id, since(1));
      wire(m.voter_directory_id, since(1));
      wire(m.last_offset_epoch);
      wire(m.last_offset);
      wire(m.pre_vote, since(2));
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

  std::optional<std::string> cluster_id;
  NodeId voter_id = -1;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.cluster_id);
    wire(m.voter_id, since(1));
    wire(m.topics);
  }
};

struct VoteResponse {
  static constexpr ApiKey api = ApiKey::vote;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;
    bool vote_granted = false;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.leader_id);
      wire(m.leader_epoch);
      wire(m.vote_granted);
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
