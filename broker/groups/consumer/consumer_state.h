// All that is stored about a group under the consumer protocol (KIP-848). The values are laid out as Kafka's records.
//
// Any change of members, subscriptions or topics raises the group's epoch. The coordinator then computes a target for
// each member, and each moves toward its own at its own pace, one heartbeat at a time.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::broker {

struct PartitionById {
  protocol::Uuid topic_id;
  protocol::PartitionIndex index = 0;

  auto operator<=>(const PartitionById&) const = default;
};

using PartitionSet = std::set<PartitionById>;

// To and from any of the lists of {topic_id, partitions} that messages and records have.
template <class Topic>
std::vector<Topic> by_topic(const PartitionSet& partitions) {
  std::vector<Topic> topics;
  for (const auto& [topic_id, index] : partitions) {
    if (topics.empty() || topics.back().topic_id != topic_id) topics.push_back({.topic_id = topic_id});
    topics.back().partitions.push_back(index);
  }
  return topics;
}

template <class Topic>
PartitionSet to_partition_set(const std::vector<Topic>& topics) {
  PartitionSet partitions;
  for (const Topic& topic : topics) {
    for (const protocol::PartitionIndex index : topic.partitions) partitions.insert({topic.topic_id, index});
  }
  return partitions;
}

// What the last JoinGroup said of a member that speaks the classic protocol.
struct ClassicTerms {
  struct Offer {
    std::string name;
    sim::Bytes subscription;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.subscription);
    }
    bool operator==(const Offer&) const = default;
  };

  int32_t session_timeout_ms = 0;
  std::vector<Offer> protocols;  // in order of preference

  static void fields(auto& wire, auto& m) {
    wire(m.session_timeout_ms);
    wire(m.protocols);
  }
  bool operator==(const ClassicTerms&) const = default;
};

// What a member has said about itself.
struct ConsumerProfile {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;

  std::optional<std::string> instance_id;
  std::optional<std::string> rack_id;
  std::string client_id;
  std::string client_host;
  std::vector<std::string> topics;  // sorted
  std::string pattern;
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::string> assignor;
  std::optional<ClassicTerms> classic;

  void subscribe_to(const std::vector<std::string>& names) {
    const std::set<std::string> sorted(names.begin(), names.end());
    topics.assign(sorted.begin(), sorted.end());
  }

  static void fields(auto& wire, auto& m) {
    wire(m.instance_id);
    wire(m.rack_id);
    wire(m.client_id);
    wire(m.client_host);
    wire(m.topics);
    wire(m.pattern);
    wire(m.rebalance_timeout_ms);
    wire(m.assignor);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.classic, protocol::always); }
  bool operator==(const ConsumerProfile&) const = default;
};

struct ConsumerMember {
  // Epochs that are not a group's.
  static constexpr int32_t joining = 0;
  static constexpr int32_t leaving = -1;
  static constexpr int32_t away = -2;  // a static member that means to come back

  // Numbered as in the log.
  enum class Progress : int8_t { stable, must_revoke, awaits_release };

  ConsumerProfile profile;
  int32_t epoch = joining;
  int32_t previous_epoch = -1;
  Progress progress = Progress::stable;
  PartitionSet assigned;
  PartitionSet revoking;  // taken from it, and not yet given up
  PartitionSet target;
  // KIP-1251: the epoch in which it last got each partition. Empty before the KIP.
  std::map<PartitionById, int32_t> held_since;

  bool operator==(const ConsumerMember&) const = default;
};

// What a pattern matched, and when.
struct ResolvedPattern {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;

  std::vector<std::string> topics;  // sorted
  int64_t image_offset = 0;
  protocol::Timestamp resolved_at = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.image_offset);
    wire(m.resolved_at);
  }
};

struct ConsumerGroupState {
  using Members = std::map<std::string, ConsumerMember, std::less<>>;
  using Patterns = std::map<std::string, ResolvedPattern>;

  int32_t epoch = 0;
  int64_t topics_hash = 0;              // of the subscribed topics' ids and sizes, when the epoch was raised
  int32_t assignment_epoch = 0;         // the epoch that the targets were computed for
  protocol::Timestamp assigned_at = 0;  // when, if the next must wait for it (KIP-1263)
  Members members;
  Patterns patterns;
  std::optional<int64_t> topics_seen;  // the hash at the last request. It alone is not stored
};

}  // namespace klamm::broker
