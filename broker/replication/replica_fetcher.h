// Copies partitions from one leader: truncates each to where the two logs agree, then fetches without end.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "broker/replication/follower_session.h"
#include "protocol/events/replication.h"
#include "protocol/rpc/channel.h"

namespace klamm::broker {

class ReplicaFetcher {
 public:
  ReplicaFetcher(Broker& broker, const ReplicationConfig& config, const BrokerRegistration& leader);

  // Follows in the partition's current leader epoch. Unless `checks_divergence`, it goes on from its log end.
  void add(Partition& partition, bool checks_divergence);
  // Blocks while a response is being written to disk. After it, this fetcher leaves the log alone.
  void remove(const Partition& partition);
  // Gives up the connection if no partition is left, so that a hung one holds up no later partition.
  void disconnect_if_unused();
  // For a leader that has registered again, perhaps elsewhere.
  void turn_to(const BrokerRegistration& leader) { leader_.set_address({leader.host, leader.port}); }

 private:
  enum class State : uint8_t { stopped, truncating, out_of_range, moved_to_store, fetching };

  struct Followed {
    Partition* partition = nullptr;
    State state = State::stopped;
    bool is_held = false;  // in held_, and out of the session
    sim::PulseInstant held_until;
    // The round in which it was last added, held or stopped. An answer to that round's request is out of date.
    uint64_t changed_in = 0;
    Offset sent_log_start = protocol::no_offset;
    Offset leader_log_start = protocol::no_offset;  // while moved_to_store

    Log& log() const { return *partition->log(); }
  };

  void run();
  Followed* find(const Uuid& topic_id, PartitionIndex index);
  // Whether the latest request still describes the partition.
  bool is_current(const Followed& followed) const { return followed.changed_in < round_; }
  LeaderEpoch epoch_for_fencing(const Followed& followed) const;

  void resume(Followed& followed);
  void hold(Followed& followed, State state, sim::Duration delay = {});
  void stop(Followed& followed);
  void on_error(Followed& followed, ErrorCode error);
  // Works on the held partitions whose time has come. Returns whether there were any.
  bool serve_held();

  void fetch();
  void process(Followed& followed, const protocol::FetchResponse::Partition& answer);
  void append(Followed& followed, const protocol::FetchResponse::Partition& answer);

  void truncate_by_epoch(const std::vector<Followed*>& partitions);
  void reconcile(Followed& followed, EpochEnd leader);
  void return_to_range(Followed& followed);
  std::optional<TimestampedOffset> leader_offset(Followed& followed, int64_t timestamp);
  void truncate(Log& log, Offset offset, protocol::events::TruncationReason reason);

  void restart_from_store(Followed& followed);
  std::optional<LeaderEpoch> leader_epoch_before(Followed& followed, Offset offset, LeaderEpoch epoch);

  Broker& broker_;
  const ReplicationConfig& config_;
  NodeId leader_id_;
  protocol::Rules shared_rules_;  // as of the last `add`: a leader that restarts has all its partitions added anew
  protocol::Channel leader_;
  std::map<std::pair<Uuid, PartitionIndex>, Followed> followed_;
  size_t followed_count_ = 0;
  std::vector<Followed*> held_;
  FollowerSession session_;
  protocol::FetchRequest request_;
  uint64_t round_ = 0;  // counts requests
  sim::Mutex writing_;
  sim::Signal added_;
  sim::Task task_;
};

}  // namespace klamm::broker
