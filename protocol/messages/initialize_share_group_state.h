// InitializeShareGroupState: has the share coordinator start the state of partitions.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct InitializeShareGroupStateResponse;

struct InitializeShareGroupStateRequest {
  static constexpr ApiKey api = ApiKey::initialize_share_group_state;
  using Response = InitializeShareGroupStateResponse;

  struct Partition {
    PartitionIndex partition = 0;
    int32_t state_epoch = 0;
    Offset start_offset = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.state_epoch);
      wire(m.start_offset);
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

struct InitializeShareGroupStateResponse {
  static constexpr ApiKey api = ApiKey::initialize_share_group_state;

  using Partition = ShareStateOutcome;
  using Topic = ShareTopic<Partition>;

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
