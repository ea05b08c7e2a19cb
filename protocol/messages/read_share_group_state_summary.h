// ReadShareGroupStateSummary: asks the share coordinator where partitions start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct ReadShareGroupStateSummaryResponse;

struct ReadShareGroupStateSummaryRequest {
  static constexpr ApiKey api = ApiKey::read_share_group_state_summary;
  using Response = ReadShareGroupStateSummaryResponse;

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

struct ReadShareGroupStateSummaryResponse {
  static constexpr ApiKey api = ApiKey::read_share_group_state_summary;

  struct Partition {
    PartitionIndex partition = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    int32_t state_epoch = 0;
    LeaderEpoch leader_epoch = 0;
    Offset start_offset = 0;
    int32_t delivery_complete_count = -1;

    static void fields(auto& wire, auto& m) {
      wire(m.partition);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.state_epoch);
      wire(m.leader_epoch);
      wire(m.start_offset);
      wire(m.delivery_complete_count, since(1));
    }
  };

  using Topic = ShareTopic<Partition>;

  std::vector<Topic> results;

  static void fields(auto& wire, auto& m) { wire(m.results); }
};

}  // namespace klamm::protocol
