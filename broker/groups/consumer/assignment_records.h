// The values of __consumer_offsets that consumer groups and share groups write alike.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/codec.h"

namespace klamm::broker {

struct FlexibleValue {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;
};

struct StoredTopic {
  protocol::Uuid topic_id;
  std::vector<protocol::PartitionIndex> partitions;

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.partitions);
  }
};

struct TargetsEpochValue : FlexibleValue {
  int32_t epoch = 0;
  protocol::Timestamp assigned_at = 0;

  static void fields(auto& wire, auto& m) { wire(m.epoch); }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.assigned_at, protocol::always); }
};

struct TargetValue : FlexibleValue {
  std::vector<StoredTopic> topics;

  static void fields(auto& wire, auto& m) { wire(m.topics); }
};

}  // namespace klamm::broker
