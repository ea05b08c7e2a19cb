// AlterPartition: a leader asks the controller to change an ISR.
#pragma once

#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AlterPartitionResponse;

struct AlterPartitionRequest {
  static constexpr ApiKey api = ApiKey::alter_partition;
  using Response = AlterPartitionResponse;

  struct BrokerState {
    NodeId broker_id = 0;
    int64_t broker_epoch = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.broker_id, since(3));
      wire(m.broker_epoch, since(3));
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    LeaderEpoch leader_epoch = 0;
    std::vector<NodeId> new_isr;
    std::vector<BrokerState> new_isr_with_epochs;
    int8_t leader_recovery_state = 0;
    int32_t partition_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.leader_epoch);
      wire(m.new_isr, until(2));
      wire(m.new_isr_with_epochs, since(3));
      wire(m.leader_recovery_state);
      wire(m.partition_epoch);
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

  NodeId broker_id = 0;
  int64_t broker_epoch = -1;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.broker_id);
    wire(m.broker_epoch);
    wire(m.topics);
  }
};

struct AlterPartitionResponse {
  static constexpr ApiKey api = ApiKey::alter_partition;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    NodeId leader_id = 0;
    LeaderEpoch leader_epoch = 0;
    std::vector<NodeId> isr;
    int8_t leader_recovery_state = 0;
    int32_t partition_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.leader_id);
      wire(m.leader_epoch);
      wire(m.isr);
      wire(m.leader_recovery_state);
      wire(m.partition_epoch);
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

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
