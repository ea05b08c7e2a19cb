// OffsetForLeaderEpoch: asks where a leader epoch ended (KIP-101).
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct OffsetForLeaderEpochResponse;

struct OffsetForLeaderEpochRequest {
  static constexpr ApiKey api = ApiKey::offset_for_leader_epoch;
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    PartitionIndex partition = 0;
    LeaderEpoch current_leader_epoch = -1;
    LeaderEpoch leader_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.current_leader_epoch, since(2));
      wire(m.leader_epoch);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  NodeId replica_id = -2;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.replica_id, since(3));
    wire(m.topics);
  }
};

struct OffsetForLeaderEpochResponse {
  static constexpr ApiKey api = ApiKey::offset_for_leader_epoch;

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    PartitionIndex partition = 0;
    LeaderEpoch leader_epoch = -1;
    Offset end_offset = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.partition);
      wire(m.leader_epoch, since(1));
      wire(m.end_offset);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(2));
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
