// OffsetFetch: reads a group's committed offsets. From version 8 the topics sit inside `groups`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct OffsetFetchResponse;

struct OffsetFetchRequest {
  static constexpr ApiKey api = ApiKey::offset_fetch;
  using Response = OffsetFetchResponse;

  static constexpr int16_t batches_since = 8;

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<PartitionIndex> partition_indexes;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(9));
      wire(m.topic_id, since(10));
      wire(m.partition_indexes);
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::string> member_id;
    int32_t member_epoch = -1;
    std::optional<std::vector<Topic>> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.member_id, since(9));
      wire(m.member_epoch, since(9));
      wire(m.topics);
    }
  };

  std::string group_id;
  std::optional<std::vector<Topic>> topics;
  std::vector<Group> groups;
  bool require_stable = false;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id, until(7));
    wire(m.topics, until(7), null_since(2));
    wire(m.groups, since(8));
    wire(m.require_stable, since(7));
  }
};

struct OffsetFetchResponse {
  static constexpr ApiKey api = ApiKey::offset_fetch;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset committed_offset = 0;
    LeaderEpoch committed_leader_epoch = -1;
    std::optional<std::string> metadata;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.committed_offset);
      wire(m.committed_leader_epoch, since(5));
      wire(m.metadata);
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

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.topics);
      wire(m.error_code);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(3));
    wire(m.topics, until(7));
    wire(m.error_code, between(2, 7));
    wire(m.groups, since(8));
  }
};

}  // namespace klamm::protocol
