// DescribeQuorum: reads how far each follower of the metadata log has come.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeQuorumResponse;

struct DescribeQuorumRequest {
  static constexpr ApiKey api = ApiKey::describe_quorum;
  using Response = DescribeQuorumResponse;

  struct Partition {
    PartitionIndex partition_index = 0;

    static void fields(auto& wire, auto& m) { wire(m.partition_index); }
  };

  struct Topic {
    std::string topic_name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.partitions);
    }
  };

  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) { wire(m.topics); }
};

struct DescribeQuorumResponse {
  static constexpr ApiKey api = ApiKey::describe_quorum;

  struct Replica {
    NodeId replica_id = 0;
    Uuid replica_directory_id;
    Offset log_end_offset = 0;
    int64_t last_fetch_timestamp = -1;
    int64_t last_caught_up_timestamp = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.replica_id);
      wire(m.replica_directory_id, since(2));
      wire(m.log_end_offset);
      wire(m.last_fetch_timestamp, since(1));
      wire(m.last_caught_up_timestamp, since(1));
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;
    Offset high_watermark = 0;
    std::vector<Replica> current_voters;
    std::vector<Replica> observers;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message, since(2));
      wire(m.leader_id);
      wire(m.leader_epoch);
      wire(m.high_watermark);
      wire(m.current_voters);
      wire(m.observers);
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

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.host);
      wire(m.port);
    }
  };

  struct Node {
    NodeId node_id = 0;
    std::vector<Listener> listeners;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id);
      wire(m.listeners);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;
  std::vector<Node> nodes;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.error_message, since(2));
    wire(m.topics);
    wire(m.nodes, since(2));
  }
};

}  // namespace klamm::protocol
