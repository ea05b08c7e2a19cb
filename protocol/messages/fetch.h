// Fetch: reads record batches, for consumers, followers and Raft voters alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct FetchResponse;

struct FetchRequest {
  static constexpr ApiKey api = ApiKey::fetch;
  using Response = FetchResponse;

  struct ReplicaState {
    NodeId replica_id = -1;
    int64_t replica_epoch = -1;

    bool operator==(const ReplicaState&) const = default;
    static void fields(auto& wire, auto& m) {
      wire(m.replica_id, since(15));
      wire(m.replica_epoch, since(15));
    }
  };

  struct Partition {
    PartitionIndex partition = 0;
    LeaderEpoch current_leader_epoch = -1;
    Offset fetch_offset = 0;
    LeaderEpoch last_fetched_epoch = -1;
    Offset log_start_offset = -1;
    int32_t partition_max_bytes = 0;
    Uuid replica_directory_id;
    Offset high_watermark = INT64_MAX;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.current_leader_epoch, since(9));
      wire(m.fetch_offset);
      wire(m.last_fetched_epoch, since(12));
      wire(m.log_start_offset, since(5));
      wire(m.partition_max_bytes);
    }
    static void tagged_fields(auto& wire, auto& m) {
      wire(0, m.replica_directory_id, since(17));
      wire(1, m.high_watermark, since(18), Offset{INT64_MAX});
    }
  };

  struct Topic {
    std::string topic;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic, until(12));
      wire(m.topic_id, since(13));
      wire(m.partitions);
    }
  };

  struct ForgottenTopic {
    std::string topic;
    Uuid topic_id;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic, between(7, 12));
      wire(m.topic_id, since(13));
      wire(m.partitions, since(7));
    }
  };

  std::optional<std::string> cluster_id;
  NodeId replica_id = -1;
  ReplicaState replica_state;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int8_t isolation_level = 0;
  int32_t session_id = 0;
  int32_t session_epoch = -1;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;
  std::string rack_id;

  static void fields(auto& wire, auto& m) {
    wire(m.replica_id, until(14));
    wire(m.max_wait_ms);
    wire(m.min_bytes);
    wire(m.max_bytes);
    wire(m.isolation_level);
    wire(m.session_id, since(7));
    wire(m.session_epoch, since(7));
    wire(m.topics);
    wire(m.forgotten_topics_data, since(7));
    wire(m.rack_id, since(11));
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.cluster_id, since(12));
    wire(1, m.replica_state, since(15));
  }
};

struct FetchResponse {
  static constexpr ApiKey api = ApiKey::fetch;

  struct DivergingEpoch {
    LeaderEpoch epoch = -1;
    Offset end_offset = -1;

    bool operator==(const DivergingEpoch&) const = default;
    static void fields(auto& wire, auto& m) {
      wire(m.epoch, since(12));
      wire(m.end_offset, since(12));
    }
  };

  struct CurrentLeader {
    NodeId leader_id = -1;
    LeaderEpoch leader_epoch = -1;

    bool operator==(const CurrentLeader&) const = default;
    static void fields(auto& wire, auto& m) {
      wire(m.leader_id, since(12));
      wire(m.leader_epoch, since(12));
    }
  };

  struct SnapshotId {
    Offset end_offset = -1;
    LeaderEpoch epoch = -1;

    bool operator==(const SnapshotId&) const = default;
    static void fields(auto& wire, auto& m) {
      wire(m.end_offset);
      wire(m.epoch);
    }
  };

  struct AbortedTransaction {
    ProducerId producer_id = 0;
    Offset first_offset = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.producer_id);
      wire(m.first_offset);
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset high_watermark = 0;
    Offset last_stable_offset = -1;
    Offset log_start_offset = -1;
    DivergingEpoch diverging_epoch;
    CurrentLeader current_leader;
    SnapshotId snapshot_id;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    NodeId preferred_read_replica = -1;
    sim::Bytes records;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.high_watermark);
      wire(m.last_stable_offset);
      wire(m.log_start_offset, since(5));
      wire(m.aborted_transactions);
      wire(m.preferred_read_replica, since(11));
      wire(m.records);
    }
    static void tagged_fields(auto& wire, auto& m) {
      wire(0, m.diverging_epoch, since(12));
      wire(1, m.current_leader, since(12));
      wire(2, m.snapshot_id, since(12));
    }
  };

  struct Topic {
    std::string topic;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic, until(12));
      wire(m.topic_id, since(13));
      wire(m.partitions);
    }
  };

  struct NodeEndpoint {
    NodeId node_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id, since(16));
      wire(m.host, since(16));
      wire(m.port, since(16));
      wire(m.rack, since(16));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t session_id = 0;
  std::vector<Topic> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code, since(7));
    wire(m.session_id, since(7));
    wire(m.responses);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.node_endpoints, since(16)); }
};

}  // namespace klamm::protocol
