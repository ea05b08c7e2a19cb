// Reads what real group coordinators keep in __consumer_offsets, and publishes each commit as it takes effect.
#pragma once

#include <deque>

#include "check/brokers/member_watch.h"

namespace klamm::brokers {

class OffsetsWatch final : public LeaderListener {
 public:
  OffsetsWatch(Watched& watched, ReplicaWatch& replicas, MemberWatch& members)
      : watched_(watched), replicas_(replicas), members_(members) {}

  void hear(WatchedNode& node, const Exchange& exchange);
  void answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body);

  void took_over(WatchedNode& node, Replica& replica) override;
  void appended(WatchedNode& node, Replica& replica, protocol::BatchView batch) override;
  void committed(WatchedNode& node, Replica& replica) override;

 private:
  using Key = std::pair<std::string, TopicPartition>;  // with its group
  struct Commit {
    Key key;
    Offset offset;
    Offset log_offset;
    Offset due_at;  // the high watermark that makes it count
    events::CommitSource source = events::CommitSource::request;
  };
  // One partition of the topic, on one coordinator.
  struct Shard {
    std::map<Key, Commit> in_effect;
    std::deque<Commit> waiting;
    std::map<ProducerId, std::vector<Commit>> in_transactions;
    std::map<std::string, Offset> last_in_effect;  // by group: where its latest commit is stored
  };
  // How things stood when a coordinator read a commit.
  struct Arrival {
    Offset log_end;
    int32_t generation;
  };
  using LoadedGroups = std::map<std::string, stored::ClassicGroup>;

  Shard& shard_of(const WatchedNode& node, const Replica& replica) { return shards_[{node.host.id(), replica.name}]; }
  // With `loaded`, the coordinator only reads it, and nothing is published.
  void read_batch(WatchedNode& node, Replica& replica, protocol::BatchView batch, LoadedGroups* loaded);
  void remove_offset(WatchedNode& node, const Key& key);
  void accept(WatchedNode& node, const Exchange& exchange, const std::string& group, const std::string& member,
              int32_t generation);
  void publish(const WatchedNode& node, const Replica& replica, const Commit& commit);

  Watched& watched_;
  ReplicaWatch& replicas_;
  MemberWatch& members_;
  std::map<std::pair<sim::HostId, sim::Name>, Shard> shards_;
  std::map<int64_t, Arrival> arrivals_;                    // by connection
  std::map<int64_t, std::vector<std::string>> deletions_;  // likewise: the groups whose offsets are to go
};

}  // namespace klamm::brokers
