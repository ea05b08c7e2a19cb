// WriteShareGroupState: a leader stores changes of delivery state with the share coordinator.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct WriteShareGroupStateResponse;

struct WriteShareGroupStateRequest {
  static constexpr ApiKey api = ApiKey::write_share_group_state;
  using Response = WriteShareGroupStateResponse;

  struct Partition {
    PartitionIndex partition = 0;
    int32_t state_epoch = 0;
    LeaderEpoch leader_epoch = 0;
    Offset start_offset = 0;
    int32_t delivery_complete_count = -1;
    std::vector<StateBatch> state_batches;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.state_epoch);
      wire(m.leader_epoch);
      wire(m.start_offset);
      wire(m.delivery_complete_count, since(1));
      wire(m.state_batches);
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

struct WriteShareGroupStateResponse {
  static constexpr ApiKey api = ApiKey::write_share_group_state;

  using Partition = ShareStateOutcome;
  using Topic = ShareTopic<Partition>;

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
