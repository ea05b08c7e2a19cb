// The identifiers that appear all over Kafka's protocol. Each is a type of its own, so a mix-up does not compile.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "protocol/distinct.h"

namespace klamm::protocol {

using Offset = Distinct<struct OffsetKind, int64_t, Arithmetic::distances>;
using LeaderEpoch = Distinct<struct LeaderEpochKind, int32_t, Arithmetic::steps>;
using NodeId = Distinct<struct NodeIdKind, int32_t, Arithmetic::none>;
using PartitionIndex = Distinct<struct PartitionIndexKind, int32_t, Arithmetic::steps>;
using ProducerId = Distinct<struct ProducerIdKind, int64_t, Arithmetic::none>;
using ProducerEpoch = Distinct<struct ProducerEpochKind, int16_t, Arithmetic::steps>;
using Timestamp = int64_t;  // milliseconds since 1970

inline constexpr Offset no_offset = -1;
inline constexpr LeaderEpoch no_leader_epoch = -1;
inline constexpr NodeId no_node = -1;
inline constexpr ProducerId no_producer_id = -1;
inline constexpr ProducerEpoch no_producer_epoch = -1;
inline constexpr int32_t no_sequence = -1;
inline constexpr Timestamp no_timestamp = -1;

struct Uuid {
  uint64_t high = 0;
  uint64_t low = 0;

  bool is_zero() const { return high == 0 && low == 0; }
  auto operator<=>(const Uuid&) const = default;
};

struct TopicPartition {
  std::string topic;
  PartitionIndex partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

// For brokers that a scenario or a user's program names by number.
std::vector<NodeId> node_ids(const std::vector<int32_t>& numbers);

// 22 characters of URL-safe base 64, as Kafka prints ids.
std::string to_string(const Uuid& id);

// "orders-0"
std::string to_string(const TopicPartition& partition);

}  // namespace klamm::protocol
