// AssignReplicasToDirs: tells the controller which directory holds a replica (KIP-858).
#pragma once

#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AssignReplicasToDirsResponse;

struct AssignReplicasToDirsRequest {
  static constexpr ApiKey api = ApiKey::assign_replicas_to_dirs;
  using Response = AssignReplicasToDirsResponse;

  struct Partition {
    PartitionIndex partition_index = 0;

    static void fields(auto& wire, auto& m) { wire(m.partition_index); }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.id);
      wire(m.topics);
    }
  };

  NodeId broker_id = 0;
  int64_t broker_epoch = -1;
  std::vector<Directory> directories;

  static void fields(auto& wire, auto& m) {
    wire(m.broker_id);
    wire(m.broker_epoch);
    wire(m.directories);
  }
};

struct AssignReplicasToDirsResponse {
  static constexpr ApiKey api = ApiKey::assign_replicas_to_dirs;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.id);
      wire(m.topics);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Directory> directories;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.directories);
  }
};

}  // namespace klamm::protocol
