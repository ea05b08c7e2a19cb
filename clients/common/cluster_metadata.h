// A client's cached view of brokers and leaders, and when to ask again. Java's Metadata.
// NetworkClient sends the requests.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/common/client_config.h"
#include "protocol/errors.h"
#include "protocol/rpc/backoff.h"
#include "protocol/types.h"
#include "sim/host.h"
#include "sim/socket.h"

namespace klamm::protocol {
struct MetadataRequest;
struct MetadataResponse;
}  // namespace klamm::protocol

namespace klamm::clients {

// A client keeps one connection for each id. Bootstrap servers have negative ids.
struct Node {
  protocol::NodeId id = protocol::no_node;
  sim::Address address;

  friend bool operator==(const Node&, const Node&) = default;
};

struct PartitionMetadata {
  // `no_node` if it has none, or if that broker's address is unknown.
  protocol::NodeId leader = protocol::no_node;
  // `no_leader_epoch` unless both client and broker track epochs (KIP-320).
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
  // The newest epoch heard of from anywhere. While it is above `leader_epoch`, the leader is out of date.
  protocol::LeaderEpoch last_seen_epoch = protocol::no_leader_epoch;
};

struct TopicMetadata {
  std::string name;
  protocol::Uuid id;  // zero before topic ids
  // Of the last answer about it.
  protocol::ErrorCode error = protocol::ErrorCode::none;
  // Empty while the topic is unknown.
  std::vector<PartitionMetadata> partitions;
  // Whether requests ask about it.
  bool wanted = false;
  bool answered = false;  // since it was last added
  sim::Instant last_used;

  protocol::NodeId leader_of(protocol::PartitionIndex index) const {
    return static_cast<size_t>(index) < partitions.size() ? partitions[index].leader : protocol::no_node;
  }
};

class ClusterMetadata {
 public:
  struct Options {
    bool allow_auto_topic_creation = true;
    // A topic not used for this long is forgotten, as a producer does.
    sim::Duration max_idle = sim::forever;
  };

  // Reads bootstrap.servers, metadata.max.age.ms and the retry backoff. Throws ClientError if there is no server.
  ClusterMetadata(sim::Host& host, const ClientConfig& config, Options options);

  // The topic's entry, which stays at its address for good. Nothing is asked about it until it is used.
  TopicMetadata& topic(std::string_view name);
  // Keeps it in the requests, and asks at once if it was not there.
  void use(TopicMetadata& topic);
  void forget(TopicMetadata& topic);
  // Null unless a topic that is in use has that id.
  const std::string* name_of(const protocol::Uuid& topic_id) const;

  // The bootstrap servers, until one has answered.
  const std::vector<Node>& nodes() const { return nodes_; }
  // Null if unknown. Valid until the next update.
  const Node* find_node(protocol::NodeId id) const;
  protocol::NodeId controller() const { return controller_; }
  const std::string& cluster_id() const { return cluster_id_; }
  // Rises whenever anything here may have changed.
  int64_t version() const { return version_; }
  // Notified when it does.
  sim::Signal& updated() { return updated_; }

  void request_update();
  // As above, but forgets the backoff that a run of unchanged answers has built up.
  void request_prompt_update();
  bool update_requested() const { return update_requested_; }
  // An epoch learnt elsewhere, as from a committed offset. Asks for an update if it is news.
  void note_epoch(TopicMetadata& topic, protocol::PartitionIndex index, protocol::LeaderEpoch epoch);
  // KIP-951: a former leader has named the new one. False if that is no news, or before the KIP.
  bool follow_hint(TopicMetadata& topic, protocol::PartitionIndex index, const Node& leader,
                   protocol::LeaderEpoch epoch);

  // The rest is for NetworkClient.
  void notify_of_requests(sim::Signal* signal) { requested_ = signal; }
  sim::PulseInstant next_update() const {
    return update_requested_ ? allowed_at_ : std::max(allowed_at_, refreshed_at_ + max_age_);
  }
  protocol::MetadataRequest begin_update();
  void update(const protocol::MetadataResponse& response, int16_t version);
  void fail_update();
  // Goes back to the bootstrap servers (KIP-899).
  void rebootstrap();
  // As librdkafka does: adds those of them that it does not know, and forgets nothing.
  void add_bootstrap_servers();

 private:
  void update_partitions(TopicMetadata& topic, const protocol::MetadataResponse& response, size_t position,
                         bool has_epochs);
  void changed();

  sim::Host& host_;
  Options options_;
  int16_t first_version_with_epochs_;
  bool follows_hints_;
  protocol::Backoff backoff_;
  sim::Duration max_age_;
  std::vector<Node> bootstrap_nodes_;
  std::vector<Node> nodes_;
  std::map<std::string, TopicMetadata, std::less<>> topics_;
  std::string cluster_id_;
  protocol::NodeId controller_ = protocol::no_node;
  int64_t version_ = 0;
  bool update_requested_ = true;
  bool topic_added_meanwhile_ = false;
  int64_t failures_ = 0;
  int64_t unchanged_answers_ = 0;
  sim::PulseInstant refreshed_at_;
  sim::PulseInstant allowed_at_;
  sim::Signal updated_;
  sim::Signal* requested_ = nullptr;
};

// retry.backoff.ms, growing to retry.backoff.max.ms from KIP-580 on.
protocol::Backoff retry_backoff(const ClientConfig& config);

}  // namespace klamm::clients
