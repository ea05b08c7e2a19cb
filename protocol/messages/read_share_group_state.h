// ReadShareGroupState: a leader loads the delivery state of partitions from the share coordinator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct ReadShareGroupStateResponse;

struct ReadShareGroupStateRequest {
  static constexpr ApiKey api = ApiKey::read_share_group_state;
  using Response = ReadShareGroupStateResponse;

  struct Partition {
    PartitionIndex partition = 0;
    LeaderEpoch leader_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.leader_epoch);
    }
  };

  using Topic = ShareTopic<Partition>;

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.topics);
  }
};

struct ReadShareGroupStateResponse {
  static constexpr ApiKey api = ApiKey::read_share_group_state;

  struct Partition {
    PartitionIndex partition = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int32_t state_epoch = 0;
    Offset start_offset = 0;
    std::vector<StateBatch> state_batches;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.state_epoch);
      wire(m.start_offset);
      wire(m.state_batches);
    }
  };

  using Topic = ShareTopic<Partition>;

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
