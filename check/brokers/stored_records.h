// The fronts of the records that real nodes keep in their own logs: only the members that the checker needs, and those
// that lie before them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::brokers::stored {

using protocol::always;
using protocol::NodeId;
using protocol::since;
using Nodes = std::vector<NodeId>;

// The metadata log.

enum class MetadataType : uint8_t {
  register_broker = 0,
  unregister_broker = 1,
  topic = 2,
  partition = 3,
  config = 4,
  partition_change = 5,
  fence_broker = 7,
  unfence_broker = 8,
  remove_topic = 9,
  feature_level = 12,
  broker_change = 17,
  register_controller = 27,
  clear_eligible = 28,
};

struct Topic {
  static constexpr int16_t first_flexible = 0;
  std::string name;
  protocol::Uuid id;

  static void fields(auto& wire, auto& m) {
    wire(m.name);
    wire(m.id);
  }
};

struct Partition {
  static constexpr int16_t first_flexible = 0;
  protocol::PartitionIndex index = 0;
  protocol::Uuid topic_id;
  Nodes replicas, isr, removing, adding, eligible, last_known_eligible;
  NodeId leader = -1;
  protocol::LeaderEpoch leader_epoch = -1;
  int32_t partition_epoch = -1;
  std::vector<protocol::Uuid> directories;

  static void fields(auto& wire, auto& m) {
    wire(m.index);
    wire(m.topic_id);
    wire(m.replicas);
    wire(m.isr);
    wire(m.removing);
    wire(m.adding);
    wire(m.leader);
    wire(m.leader_epoch);
    wire(m.partition_epoch);
    wire(m.directories, since(1));
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(1, m.eligible, since(2));
    wire(2, m.last_known_eligible, since(2));
  }
};

// What is left out stays as it was.
struct PartitionChange {
  static constexpr int16_t first_flexible = 0;
  static constexpr NodeId same_leader = -2;
  protocol::PartitionIndex index = 0;
  protocol::Uuid topic_id;
  std::optional<Nodes> isr, replicas, eligible, last_known_eligible;
  NodeId leader = same_leader;

  static void fields(auto& wire, auto& m) {
    wire(m.index);
    wire(m.topic_id);
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.isr, always);
    wire(1, m.leader, always, same_leader);
    wire(2, m.replicas, always);
    wire(6, m.eligible, since(2));
    wire(7, m.last_known_eligible, since(2));
  }
};

struct Config {
  static constexpr int16_t first_flexible = 0;
  static constexpr int8_t of_topic = 2;
  static constexpr int8_t of_broker = 4;
  int8_t resource_type = 0;
  std::string resource;
  std::string name;
  std::optional<std::string> value;

  static void fields(auto& wire, auto& m) {
    wire(m.resource_type);
    wire(m.resource);
    wire(m.name);
    wire(m.value);
  }
};

struct BrokerChange {
  static constexpr int16_t first_flexible = 0;
  NodeId broker = -1;
  int64_t broker_epoch = -1;
  int8_t fenced = 0;  // 1, or -1 for unfenced
  int8_t shuts_down = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.broker);
    wire(m.broker_epoch);
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.fenced, always);
    wire(1, m.shuts_down, since(1));
  }
};

// __consumer_offsets. A key begins with one of these; up to `offset` it is a committed offset.

enum class GroupKeyType : uint8_t {
  offset = 1,
  classic_group = 2,
  // Of the consumer protocol
  group_epoch = 3,
  member = 5,
  assignment_epoch = 6,
  member_progress = 8,
};

struct ClassicGroup {
  static constexpr int16_t first_flexible = 4;
  static constexpr int16_t max_version = 4;

  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    int32_t rebalance_timeout_ms = -1;
    int32_t session_timeout_ms = 0;
    sim::Bytes subscription;
    sim::Bytes assignment;

    static void fields(auto& wire, auto& m) {
      wire(m.id);
      wire(m.instance_id, since(3));
      wire(m.client_id);
      wire(m.client_host);
      wire(m.rebalance_timeout_ms, since(1));
      wire(m.session_timeout_ms);
      wire(m.subscription);
      wire(m.assignment);
    }
  };

  std::string protocol_type;
  int32_t generation = 0;
  std::optional<std::string> protocol;
  std::optional<std::string> leader;
  int64_t state_timestamp = -1;
  std::vector<Member> members;

  static void fields(auto& wire, auto& m) {
    wire(m.protocol_type);
    wire(m.generation);
    wire(m.protocol);
    wire(m.leader);
    wire(m.state_timestamp, since(2));
    wire(m.members);
  }
};

// The group's own, or that of its target assignment.
struct GroupEpoch {
  static constexpr int16_t first_flexible = 0;
  static constexpr int16_t max_version = 0;
  int32_t epoch = 0;

  static void fields(auto& wire, auto& m) { wire(m.epoch); }
};

struct ConsumerProfile {
  static constexpr int16_t first_flexible = 0;
  static constexpr int16_t max_version = 0;
  std::optional<std::string> instance_id, rack_id;
  std::string client_id, client_host;
  std::vector<std::string> topics;
  std::optional<std::string> pattern;
  int32_t rebalance_timeout_ms = -1;
  std::optional<std::string> assignor;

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
};

struct ConsumerProgress {
  static constexpr int16_t first_flexible = 0;
  static constexpr int16_t max_version = 0;
  static constexpr int8_t stable = 0;
  static constexpr int8_t must_revoke = 1;

  struct Topic {
    protocol::Uuid id;
    std::vector<protocol::PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.id);
      wire(m.partitions);
    }
  };

  int32_t epoch = 0;
  int32_t previous_epoch = 0;
  int8_t state = stable;
  std::vector<Topic> assigned, revoking;

  static void fields(auto& wire, auto& m) {
    wire(m.epoch);
    wire(m.previous_epoch);
    wire(m.state);
    wire(m.assigned);
    wire(m.revoking);
  }
};

// __transaction_state.

enum class TransactionStatus : uint8_t {
  empty,
  ongoing,
  prepare_commit,
  prepare_abort,
  complete_commit,
  complete_abort
};

}  // namespace klamm::brokers::stored
