// DeleteShareGroupState: has the share coordinator drop the state of partitions.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct DeleteShareGroupStateResponse;

struct DeleteShareGroupStateRequest {
  static constexpr ApiKey api = ApiKey::delete_share_group_state;
  using Response = DeleteShareGroupStateResponse;

  struct Partition {
    PartitionIndex partition = 0;

    static void fields(auto& wire, auto& m) { wire(m.partition); }
  };

  using Topic = ShareTopic<Partition>;

  std::string group_id;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.topics);
  }
};

struct DeleteShareGroupStateResponse {
  static constexpr ApiKey api = ApiKey::delete_share_group_state;

  using Partition = ShareStateOutcome;
  using Topic = ShareTopic<Partition>;

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
