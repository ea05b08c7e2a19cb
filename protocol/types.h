// The identifiers that appear all over Kafka's protocol.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace klamm::protocol {

using Offset = int64_t;
using LeaderEpoch = int32_t;
using NodeId = int32_t;
using PartitionIndex = int32_t;
using ProducerId = int64_t;
using ProducerEpoch = int16_t;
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

// 22 characters of URL-safe base 64, as Kafka prints ids.
std::string to_string(const Uuid& id);

// "orders-0"
std::string to_string(const TopicPartition& partition);

}  // namespace klamm::protocol
