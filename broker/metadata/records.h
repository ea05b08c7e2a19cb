// The records of the metadata log. Everything the cluster knows about itself is a replay of these.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "protocol/message.h"
#include "protocol/random_uuid.h"
#include "protocol/security/acl.h"
#include "protocol/security/scram.h"
#include "protocol/settings/features.h"
#include "protocol/types.h"
#include "sim/bytes.h"
#include "sim/random.h"

namespace klamm::broker {

using protocol::LeaderEpoch;
using protocol::NodeId;
using protocol::Offset;
using protocol::PartitionIndex;
using protocol::random_uuid;
using protocol::Uuid;

// The offset of a broker's registration in the metadata log, so each new process gets a higher one.
using BrokerEpoch = int64_t;
using Replicas = std::vector<NodeId>;

inline constexpr NodeId no_leader = -1;
inline constexpr BrokerEpoch no_broker_epoch = -1;

inline bool contains(const Replicas& replicas, NodeId broker) {
  for (const NodeId replica : replicas) {
    if (replica == broker) return true;
  }
  return false;
}

// One partition as the controller has decided it.
struct PartitionState {
  Replicas replicas;  // the first is the preferred leader
  Replicas isr;
  Replicas adding;  // these two are empty unless a reassignment is under way
  Replicas removing;
  Replicas eligible;              // KIP-966: out of the ISR, yet holding everything committed
  std::vector<Uuid> directories;  // parallel to `replicas`; zero until the broker has named one (KIP-858)
  NodeId leader = no_leader;
  NodeId last_known_leader = no_leader;  // KIP-966: set only while there is no leader
  LeaderEpoch leader_epoch = 0;
  int32_t partition_epoch = 0;  // rises with every change

  Uuid directory_of(NodeId broker) const;
  bool is_reassigning() const { return !adding.empty() || !removing.empty(); }
  bool operator==(const PartitionState&) const = default;

  static void fields(auto& wire, auto& m) {
    wire(m.replicas);
    wire(m.isr);
    wire(m.leader);
    wire(m.last_known_leader);
    wire(m.leader_epoch);
    wire(m.partition_epoch);
    wire(m.directories);
    wire(m.adding);
    wire(m.removing);
    wire(m.eligible);
  }
};

struct BrokerRegistration {
  NodeId id = -1;
  BrokerEpoch epoch = no_broker_epoch;
  Uuid incarnation;  // drawn anew by each process
  std::string host;
  int32_t port = 0;
  std::vector<Uuid> directories;  // those that are online
  bool fenced = true;
  bool in_controlled_shutdown = false;
  std::optional<std::string> rack{};

  // Only an active broker may lead or join an ISR.
  bool is_active() const { return !fenced && !in_controlled_shutdown; }
  // A replica whose directory is not known yet counts as online.
  bool has_online_directory(const Uuid& directory) const;
  bool operator==(const BrokerRegistration&) const = default;

  static void fields(auto& wire, auto& m) {
    wire(m.id);
    wire(m.epoch);
    wire(m.incarnation);
    wire(m.host);
    wire(m.port);
    wire(m.directories);
    wire(m.fenced);
    wire(m.in_controlled_shutdown);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.rack, protocol::always); }
};

// Registers a broker, or replaces its registration with a changed one.
struct BrokerRecord {
  BrokerRegistration broker;

  static void fields(auto& wire, auto& m) { wire(m.broker); }
};

struct UnregisterBrokerRecord {
  NodeId id = -1;

  static void fields(auto& wire, auto& m) { wire(m.id); }
};

struct FeatureLevelRecord {
  std::string name;
  int16_t level = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.name);
    wire(m.level);
  }
};

// What a broker or controller has registered with. A node that has none supports what the cluster's first release does.
struct SupportedFeaturesRecord {
  NodeId node = -1;
  protocol::FeatureRanges ranges;
  bool is_controller = false;

  static void fields(auto& wire, auto& m) {
    wire(m.node);
    wire(m.ranges);
    wire(m.is_controller);
  }
};

struct TopicRecord {
  std::string name;
  Uuid id;

  static void fields(auto& wire, auto& m) {
    wire(m.name);
    wire(m.id);
  }
};

struct RemoveTopicRecord {
  Uuid id;

  static void fields(auto& wire, auto& m) { wire(m.id); }
};

// Where a new leader came from; `none` if the leader is the same or there is none.
enum class LeaderSource : int8_t { none, in_sync, eligible, last_known_leader, unclean };

// Adds the topic's next partition, or replaces the state of one that it has.
struct PartitionRecord {
  Uuid topic_id;
  PartitionIndex index = 0;
  PartitionState state;
  LeaderSource leader_source = LeaderSource::none;

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.index);
    wire(m.state);
    wire(m.leader_source);
  }
};

// Kafka's numbers for the owners of dynamic settings.
enum class ConfigResource : int8_t { topic = 2, broker = 4, group = 32 };

struct ConfigRecord {
  ConfigResource resource = ConfigResource::topic;
  std::string resource_name;  // a topic, a group, a broker's id, or empty for the default of all brokers
  std::string name;
  std::optional<std::string> value;  // none: back to the default

  static void fields(auto& wire, auto& m) {
    wire(m.resource);
    wire(m.resource_name);
    wire(m.name);
    wire(m.value);
  }
};

// Sets a user's credential or, with no iterations, removes it.
struct ScramRecord {
  std::string user;
  protocol::Scram mechanism = protocol::Scram::sha_256;
  protocol::ScramCredential credential{};

  static void fields(auto& wire, auto& m) {
    wire(m.user);
    wire(m.mechanism);
    wire(m.credential);
  }
};

struct AclRecord {
  protocol::Acl acl;
  bool exists = true;

  static void fields(auto& wire, auto& m) {
    wire(m.acl);
    wire(m.exists);
  }
};

struct ProducerIdsRecord {
  protocol::ProducerId next_producer_id = 0;

  static void fields(auto& wire, auto& m) { wire(m.next_producer_id); }
};

// A snapshot (snapshot.cpp) holds them in this order, so each comes after those that it refers to.
using MetadataRecord =
    std::variant<FeatureLevelRecord, SupportedFeaturesRecord, BrokerRecord, UnregisterBrokerRecord, TopicRecord,
                 RemoveTopicRecord, PartitionRecord, ConfigRecord, ProducerIdsRecord, ScramRecord, AclRecord>;

// Appends the value that the record has in the metadata log.
void encode_metadata_record(sim::ByteBuffer& buffer, const MetadataRecord& record);
// Visits the records in whole batches of the metadata log, with their offsets. Control batches hold none.
void for_each_metadata_record(const sim::Bytes& batches, const std::function<void(Offset, MetadataRecord)>& visit);

// The id of the log directory at `index` in a broker's `log.dirs`.
inline Uuid directory_id(NodeId broker, size_t index) { return {static_cast<uint64_t>(broker) + 1, index + 1}; }

}  // namespace klamm::broker
