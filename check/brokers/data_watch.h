// What real brokers' requests and responses about records show: which request each stored batch came from, where a
// leader's log is committed and starts, and what a follower has been told.
#pragma once

#include "check/brokers/replica_watch.h"
#include "protocol/messages/fetch.h"

namespace klamm::brokers {

class DataWatch final : public LeaderListener {
 public:
  DataWatch(Watched& watched, ReplicaWatch& replicas) : watched_(watched), replicas_(replicas) {}

  void started(const WatchedNode& node) { offered_.erase(node.host.id()); }
  // As a server.
  void hear(WatchedNode& node, const Exchange& exchange);
  void answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void answer(WatchedNode& node, const protocol::FetchResponse& response);
  // As a follower.
  void ask(WatchedNode& node, const Exchange& exchange);
  void learn(WatchedNode& node, const protocol::FetchResponse& response);

  void appended(WatchedNode& node, Replica& replica, protocol::BatchView batch) override;

 private:
  // A batch of the Produce request that a connection brought last. A broker reads one request at a time.
  struct Offer {
    int64_t connection;
    int32_t correlation_id;
    TopicPartition partition;
    sim::Bytes bytes;
    bool is_stored = false;
  };

  Offer* offer_of(const WatchedNode& node, const Replica& replica, protocol::BatchView stored);
  void answer_produce(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void answer_list_offsets(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void answer_markers(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);
  void follow(WatchedNode& node, const TopicPartition& partition, LeaderEpoch current_epoch);

  Watched& watched_;
  ReplicaWatch& replicas_;
  std::map<sim::HostId, std::vector<Offer>> offered_;
  std::map<TopicPartition, uint64_t> end_served_at_;  // by the count of events
};

}  // namespace klamm::brokers
