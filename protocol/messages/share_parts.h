// What several requests of share groups have in common (KIP-932).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

template <class Partition>
struct ShareTopic {
  Uuid topic_id;
  std::vector<Partition> partitions;

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.partitions);
  }
};

enum class AcknowledgeType : int8_t { gap, accept, release, reject, renew };

struct AcknowledgementBatch {
  Offset first_offset = 0;
  Offset last_offset = 0;
  std::vector<AcknowledgeType> acknowledge_types;  // one for all, or one for each offset

  static void fields(auto& wire, auto& m) {
    wire(m.first_offset);
    wire(m.last_offset);
    wire(m.acknowledge_types);
  }
};

struct AcknowledgedPartition {
  PartitionIndex partition_index = 0;
  std::vector<AcknowledgementBatch> acknowledgement_batches;

  static void fields(auto& wire, auto& m) {
    wire(m.partition_index);
    wire(m.acknowledgement_batches);
  }
};

struct ShareLeaderHint {
  int32_t leader_id = 0;
  LeaderEpoch leader_epoch = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.leader_id);
    wire(m.leader_epoch);
  }
};

struct ShareLeaderEndpoint {
  NodeId node_id = 0;
  std::string host;
  int32_t port = 0;
  std::optional<std::string> rack;

  static void fields(auto& wire, auto& m) {
    wire(m.node_id);
    wire(m.host);
    wire(m.port);
    wire(m.rack);
  }
};

enum class DeliveryState : int8_t { available = 0, acquired = 1, acknowledged = 2, archived = 4 };

struct StateBatch {
  Offset first_offset = 0;
  Offset last_offset = 0;
  DeliveryState delivery_state = DeliveryState::available;
  int16_t delivery_count = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.first_offset);
    wire(m.last_offset);
    wire(m.delivery_state);
    wire(m.delivery_count);
  }
};

// The share coordinator's answer to a change of one partition's state.
struct ShareStateOutcome {
  PartitionIndex partition = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;

  static void fields(auto& wire, auto& m) {
    wire(m.partition);
    wire(m.error_code);
    wire(m.error_message);
  }
};

}  // namespace klamm::protocol
