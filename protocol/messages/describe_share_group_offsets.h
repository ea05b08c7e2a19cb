// DescribeShareGroupOffsets: shows where a share group's partitions start, and their lag.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeShareGroupOffsetsResponse;

struct DescribeShareGroupOffsetsRequest {
  static constexpr ApiKey api = ApiKey::describe_share_group_offsets;
  using Response = DescribeShareGroupOffsetsResponse;

  struct Topic {
    std::string topic_name;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.partitions);
    }
  };

  struct Group {
    std::string group_id;
    std::optional<std::vector<Topic>> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.topics);
    }
  };

  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) { wire(m.groups); }
};

struct DescribeShareGroupOffsetsResponse {
  static constexpr ApiKey api = ApiKey::describe_share_group_offsets;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset start_offset = 0;
    LeaderEpoch leader_epoch = 0;
    int64_t lag = -1;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.start_offset);
      wire(m.leader_epoch);
      wire(m.lag, since(1));
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  struct Topic {
    std::string topic_name;
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_name);
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.group_id);
      wire(m.topics);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.groups);
  }
};

}  // namespace klamm::protocol
