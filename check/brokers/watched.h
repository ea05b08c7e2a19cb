// What is known of a real cluster: its nodes and their replicas, and what its controllers have decided.
#pragma once

#include <map>
#include <set>

#include "check/brokers/broker_watch.h"
#include "check/brokers/segment_tail.h"
#include "protocol/errors.h"
#include "protocol/events/replication.h"
#include "protocol/headers.h"
#include "sim/world.h"

namespace klamm::brokers {

namespace events = protocol::events;
using protocol::ErrorCode;
using protocol::LeaderEpoch;
using protocol::NodeId;
using protocol::ProducerId;
using protocol::TopicPartition;

inline constexpr std::string_view offsets_topic = "__consumer_offsets";
inline constexpr std::string_view transactions_topic = "__transaction_state";
inline constexpr std::string_view share_state_topic = "__share_group_state";

// A log that a broker's present process has shown to have open.
struct Replica {
  TopicPartition partition;
  sim::Name name;
  SegmentTail tail;
  int64_t size = tail.size();
  Offset start = 0;
  Offset high_watermark = 0;
  Offset last_stable_offset = 0;
  bool leads = false;
  LeaderEpoch led_epoch = -1;
  std::map<ProducerId, Offset> open_transactions{};  // while it leads, each with its first offset
  std::map<ProducerId, Offset> marked_to{};          // the end of each producer's last marker
  std::map<ProducerId, protocol::Timestamp> last_writes{};
  bool is_asked_to_delete = false;

  // As its leader last told it
  Offset told_high_watermark = 0;
  Offset told_start = 0;
  events::TruncationReason told_to_truncate = events::TruncationReason::diverging_epoch;
};

// All but `layout` and `highest_epochs` is of its present process.
struct WatchedNode {
  sim::Host& host;
  NodeLayout layout;
  std::map<TopicPartition, LeaderEpoch> highest_epochs{};  // that it has ever led or followed in
  bool has_been_unfenced = false;                          // and so has finished loading its logs
  std::map<TopicPartition, Replica> replicas{};
  std::set<TopicPartition> unsettled{};  // to be looked at when it is next idle
  std::map<TopicPartition, int64_t> records_before_swaps{};
  std::set<std::string> failed_disks{};
  protocol::Timestamp latest_calendar = 0;
};

// A request that a node has read or sent, until its response.
struct Exchange {
  Link link;
  protocol::RequestHeader header;
  sim::Bytes body;
  uint64_t events_before = 0;

  template <class Message>
  Message read(const sim::Bytes& bytes) const {
    protocol::Reader reader{bytes};
    return protocol::decode<Message>(reader, header.version);
  }
  template <class Request>
  Request request() const {
    return read<Request>(body);
  }
};

struct DecidedPartition {
  std::vector<NodeId> replicas{};
  std::vector<NodeId> isr{};
  std::vector<NodeId> eligible{};
  std::vector<NodeId> last_known_eligible{};
  NodeId leader = -1;
  LeaderEpoch leader_epoch = -1;
  int64_t partition_epoch = -1;
  std::map<LeaderEpoch, NodeId> leaders{};  // of every epoch
};

struct DecidedTopic {
  protocol::Uuid id{};
  std::map<protocol::PartitionIndex, DecidedPartition> partitions{};
};

using StatedConfig = std::map<std::string, std::string>;

struct Watched {
  sim::World& world;
  std::string cluster_id;
  sim::Name cluster;
  protocol::Settings settings;
  std::map<sim::HostId, WatchedNode> nodes{};
  std::map<std::string, DecidedTopic, std::less<>> topics{};
  std::map<protocol::Uuid, std::string> topic_names{};
  std::map<std::string, StatedConfig, std::less<>> configs{};  // by topic; the brokers' defaults under no name

  template <class Fields>
  void emit(const WatchedNode& node, const Fields& fields) const {
    world.emit(node.host.id(), fields);
  }
  sim::Name scoped(std::string_view name) const { return world.names().intern(events::scoped_name(cluster_id, name)); }
  sim::Name name_of(const TopicPartition& partition) const {
    return world.names().intern(events::partition_name(cluster_id, partition.topic, partition.partition));
  }
  // Newer requests name a topic by its id alone. Empty if that is unknown.
  std::string topic_of(const std::string& name, const protocol::Uuid& id) const;
  // These are null if there is none.
  WatchedNode* broker(NodeId id);
  const DecidedPartition* decided(const TopicPartition& partition) const;
  protocol::Settings settings_of(std::string_view topic) const;
};

}  // namespace klamm::brokers
