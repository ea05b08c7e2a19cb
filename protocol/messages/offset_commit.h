// OffsetCommit: stores a group's positions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct OffsetCommitResponse;

struct OffsetCommitRequest {
  static constexpr ApiKey api = ApiKey::offset_commit;
  using Response = OffsetCommitResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset committed_offset = 0;
    LeaderEpoch committed_leader_epoch = -1;
    std::optional<std::string> committed_metadata;
    Timestamp commit_timestamp = no_timestamp;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.committed_offset);
      wire(m.committed_leader_epoch, since(6));
      wire(m.commit_timestamp, until(1));
      wire(m.committed_metadata);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(9));
      wire(m.topic_id, since(10));
      wire(m.partitions);
    }
  };

  std::string group_id;
  int32_t generation_id_or_member_epoch = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  int64_t retention_time_ms = -1;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.generation_id_or_member_epoch);
    wire(m.member_id);
    wire(m.group_instance_id, since(7));
    wire(m.retention_time_ms, between(2, 4));
    wire(m.topics);
  }
};

struct OffsetCommitResponse {
  static constexpr ApiKey api = ApiKey::offset_commit;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(9));
      wire(m.topic_id, since(10));
      wire(m.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(3));
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
