// FetchSnapshot: reads a piece of a snapshot of the metadata log (KIP-630).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct FetchSnapshotResponse;

struct FetchSnapshotRequest {
  static constexpr ApiKey api = ApiKey::fetch_snapshot;
  using Response = FetchSnapshotResponse;

  struct SnapshotId {
    Offset end_offset = 0;
    LeaderEpoch epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.end_offset);
      wire(m.epoch);
    }
  };

  struct Partition {
    PartitionIndex partition = 0;
    LeaderEpoch current_leader_epoch = 0;
    SnapshotId snapshot_id;
    int64_t position = 0;
    Uuid replica_directory_id;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.current_leader_epoch);
      wire(m.snapshot_id);
      wire(m.position);
    }
    static void tagged_fields(auto& wire, auto& m) { wire(0, m.replica_directory_id, since(1)); }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  std::optional<std::string> cluster_id;
  NodeId replica_id = -1;
  int32_t max_bytes = INT32_MAX;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.replica_id);
    wire(m.max_bytes);
    wire(m.topics);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.cluster_id, always); }
};

struct FetchSnapshotResponse {
  static constexpr ApiKey api = ApiKey::fetch_snapshot;

  struct SnapshotId {
    Offset end_offset = 0;
    LeaderEpoch epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.end_offset);
      wire(m.epoch);
    }
  };

  struct LeaderIdAndEpoch {
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;

    bool operator==(const LeaderIdAndEpoch&) const = default;

    static void fields(auto& wire, auto& m) {
      wire(m.leader_id);
      wire(m.leader_epoch);
    }
  };

  struct Partition {
    PartitionIndex index = 0;
    ErrorCode error_code = ErrorCode::none;
    SnapshotId snapshot_id;
    LeaderIdAndEpoch current_leader;
    int64_t size = 0;
    int64_t position = 0;
    sim::Bytes unaligned_records;

    static void fields(auto& wire, auto& m) {
      wire(m.index);
      wire(m.error_code);
      wire(m.snapshot_id);
      wire(m.size);
      wire(m.position);
      wire(m.unaligned_records);
    }
    static void tagged_fields(auto& wire, auto& m) { wire(0, m.current_leader, always); }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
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

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> topics;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.topics);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.node_endpoints, since(1)); }
};

}  // namespace klamm::protocol
