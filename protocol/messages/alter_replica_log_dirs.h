// AlterReplicaLogDirs: moves replicas between one broker's log directories.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterReplicaLogDirsResponse;

struct AlterReplicaLogDirsRequest {
  static constexpr ApiKey api = ApiKey::alter_replica_log_dirs;
  using Response = AlterReplicaLogDirsResponse;

  struct Topic {
    std::string name;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  struct Dir {
    std::string path;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.path);
      wire(m.topics);
    }
  };

  std::vector<Dir> dirs;

  static void fields(auto& wire, auto& m) { wire(m.dirs); }
};

struct AlterReplicaLogDirsResponse {
  static constexpr ApiKey api = ApiKey::alter_replica_log_dirs;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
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

  int32_t throttle_time_ms = 0;
  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.results);
  }
};

}  // namespace klamm::protocol
