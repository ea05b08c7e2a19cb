// Which partitions a consumer reads, and where it is in each. Java's SubscriptionState.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "clients/consumer/consumer_network.h"
#include "clients/consumer/record.h"

namespace klamm::clients {

struct Leader {
  protocol::NodeId node = protocol::no_node;
  protocol::LeaderEpoch epoch = protocol::no_leader_epoch;

  bool operator==(const Leader&) const = default;
};

struct Position {
  protocol::Offset offset = protocol::no_offset;
  // Of the record before the offset.
  protocol::LeaderEpoch epoch = protocol::no_leader_epoch;

  bool operator==(const Position&) const = default;
};

// What starts afresh each time that a partition is assigned.
struct Reading {
  enum class Phase : uint8_t { unassigned, initializing, awaiting_reset, awaiting_validation, fetching };

  // Only Subscriptions changes this and the leader, since it counts and sorts partitions by them.
  Phase phase = Phase::unassigned;
  Position position;
  // Whom the position was last checked against.
  Leader leader;
  // The follower that the leader has named (KIP-392), and until when that holds. Subscriptions changes these too.
  protocol::NodeId read_replica = protocol::no_node;
  sim::PulseInstant read_replica_until;
  bool paused = false;
  bool being_revoked = false;
  protocol::Timestamp reset_to = 0;  // as ListOffsets takes it
  protocol::events::PositionSource reset_cause{};
  sim::PulseInstant retry_at;
  // librdkafka commits this rather than the position, and only if it lies past the last commit.
  Position stored;
  Position committed;
};

// Stays at its address for the consumer's life.
struct PartitionState : Reading {
  protocol::TopicPartition id;
  TopicMetadata* topic = nullptr;
  sim::Name name = sim::Name::none;
  // How many fetch results wait to be read.
  int32_t buffered = 0;
  // Partitions are fetched in this order.
  uint64_t turn = 0;

  bool is_assigned() const { return phase != Phase::unassigned; }
  bool has_valid_position() const { return phase == Phase::fetching; }
  bool is_fetchable() const { return has_valid_position() && !paused && !being_revoked; }
  bool reads_follower() const { return read_replica != protocol::no_node; }
  // Whom it is fetched from.
  protocol::NodeId source() const { return reads_follower() ? read_replica : leader.node; }
  // No node while the metadata is known to be out of date.
  Leader leader_in_metadata() const;
};

class Subscriptions {
 public:
  enum class Kind : uint8_t { none, by_group, by_hand };

  Subscriptions(sim::Host& host, const ConsumerConfig& config, ConsumerNetwork& network, int64_t consumer)
      : host_(host), config_(config), network_(network), consumer_(consumer) {}

  Kind kind() const { return kind_; }
  // Sorted.
  const std::vector<std::string>& topics() const { return topics_; }
  void set_topics(Kind kind, std::vector<std::string> topics);
  // A group's leader also watches the other members' topics.
  void watch_group_topics(std::vector<std::string> topics);

  // In the order in which they are fetched.
  const std::vector<PartitionState*>& assigned();
  // Those fetched from one broker, in that order. A consumer of thousands must not visit them all for each fetch.
  const std::map<protocol::NodeId, std::vector<PartitionState*>>& by_source();
  bool has_any_in(Reading::Phase phase) const { return in_phase_[static_cast<size_t>(phase)] > 0; }
  bool has_all_positions() const {
    return in_phase_[static_cast<size_t>(Reading::Phase::fetching)] == std::ssize(assigned_);
  }
  // Sorted.
  Partitions assignment() const;
  PartitionState& state(const protocol::TopicPartition& partition);
  // Throws ClientError unless it is assigned.
  PartitionState& assigned_state(const protocol::TopicPartition& partition);
  // Partitions that stay keep their positions. `ending` is how the others go.
  void assign(const Partitions& partitions, protocol::events::Ownership ending = protocol::events::Ownership::revoked);
  void move_to_end(PartitionState& partition);

  void set_phase(PartitionState& partition, Reading::Phase phase);
  // With `no_node`, from the leader again.
  void read_from(PartitionState& partition, protocol::NodeId follower);
  void seek(PartitionState& partition, Position position, protocol::events::PositionSource source);
  // For an offset that the leader has just named, which needs no check.
  void seek_validated(PartitionState& partition, Position position, protocol::events::PositionSource source);
  void request_reset(PartitionState& partition, protocol::Timestamp to, protocol::events::PositionSource cause);
  // By auto.offset.reset. False if that is `none`.
  bool request_auto_reset(PartitionState& partition, protocol::events::PositionSource cause);
  // Records up to there were handed out or passed over.
  void advance(PartitionState& partition, Position position) const;
  // Points each position at its leader in the latest metadata.
  void follow_leaders();
  // What a commit without offsets sends.
  std::vector<PartitionOffset> consumed() const;

 private:
  void watch(const std::vector<std::string>& dropped);
  void set_leader(PartitionState& partition, Leader leader);

  sim::Host& host_;
  const ConsumerConfig& config_;
  ConsumerNetwork& network_;
  int64_t consumer_;
  Kind kind_ = Kind::none;
  std::vector<std::string> topics_;
  std::vector<std::string> group_topics_;
  std::map<protocol::TopicPartition, PartitionState> states_;
  std::vector<PartitionState*> assigned_;
  bool is_in_order_ = true;
  std::map<protocol::NodeId, std::vector<PartitionState*>> by_source_;  // empty when it is out of date
  std::array<int64_t, static_cast<size_t>(Reading::Phase::fetching) + 1> in_phase_{};
  uint64_t turns_ = 0;
  int64_t metadata_version_ = -1;
};

}  // namespace klamm::clients
