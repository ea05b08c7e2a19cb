// TxnOffsetCommit: stores a group's positions as part of a transaction.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct TxnOffsetCommitResponse;

struct TxnOffsetCommitRequest {
  static constexpr ApiKey api = ApiKey::txn_offset_commit;
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    Offset committed_offset = 0;
    LeaderEpoch committed_leader_epoch = -1;
    std::optional<std::string> committed_metadata;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.committed_offset);
      wire(m.committed_leader_epoch, since(2));
      wire(m.committed_metadata);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;
    Uuid topic_id;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(5));
      wire(m.topic_id, since(6));
      wire(m.partitions);
    }
  };

  std::string transactional_id;
  std::string group_id;
  ProducerId producer_id = 0;
  ProducerEpoch producer_epoch = 0;
  int32_t generation_id = -1;
  std::string member_id;
  std::optional<std::string> group_instance_id;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.transactional_id);
    wire(m.group_id);
    wire(m.producer_id);
    wire(m.producer_epoch);
    wire(m.generation_id, since(3));
    wire(m.member_id, since(3));
    wire(m.group_instance_id, since(3));
    wire(m.topics);
  }
};

struct TxnOffsetCommitResponse {
  static constexpr ApiKey api = ApiKey::txn_offset_commit;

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
    std::vector<Partition> partitions;
    Uuid topic_id;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(5));
      wire(m.topic_id, since(6));
      wire(m.partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
