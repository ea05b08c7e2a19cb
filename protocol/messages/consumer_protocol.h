// What consumers put in the opaque bytes of JoinGroup and SyncGroup. Use encode_versioned and decode_versioned.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ConsumerProtocolSubscription {
  static constexpr int16_t max_version = 3;
  static constexpr int16_t first_flexible = never_flexible;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic, since(1));
      wire(m.partitions, since(1));
    }
  };

  std::vector<std::string> topics;
  sim::Bytes user_data;
  std::vector<Topic> owned_partitions;
  int32_t generation_id = -1;
  std::optional<std::string> rack_id;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.user_data);
    wire(m.owned_partitions, since(1));
    wire(m.generation_id, since(2));
    wire(m.rack_id, since(3));
  }
};

struct ConsumerProtocolAssignment {
  static constexpr int16_t max_version = 3;
  static constexpr int16_t first_flexible = never_flexible;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  std::vector<Topic> assigned_partitions;
  sim::Bytes user_data;

  static void fields(auto& wire, auto& m) {
    wire(m.assigned_partitions);
    wire(m.user_data);
  }
};

}  // namespace klamm::protocol
