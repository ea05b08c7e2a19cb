// DescribeLogDirs: lists a broker's log directories and what they hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeLogDirsResponse;

struct DescribeLogDirsRequest {
  static constexpr ApiKey api = ApiKey::describe_log_dirs;
  using Response = DescribeLogDirsResponse;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  std::optional<std::vector<Topic>> topics;

  static void fields(auto& wire, auto& m) { wire(m.topics); }
};

struct DescribeLogDirsResponse {
  static constexpr ApiKey api = ApiKey::describe_log_dirs;

  struct Partition {
    PartitionIndex partition_index = 0;
    int64_t partition_size = 0;
    int64_t offset_lag = 0;
    bool is_future_key = false;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.partition_size);
      wire(m.offset_lag);
      wire(m.is_future_key);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  struct Dir {
    ErrorCode error_code = ErrorCode::none;
    std::string log_dir;
    std::vector<Topic> topics;
    int64_t total_bytes = -1;
    int64_t usable_bytes = -1;
    bool is_cordoned = false;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.log_dir);
      wire(m.topics);
      wire(m.total_bytes, since(4));
      wire(m.usable_bytes, since(4));
      wire(m.is_cordoned, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Dir> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code, since(3));
    wire(m.results);
  }
};

}  // namespace klamm::protocol
