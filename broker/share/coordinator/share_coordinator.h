// The share-partitions whose partitions of __share_group_state this broker leads.
//
// Each partition has one write out at a time. What is asked meanwhile waits, and is then served into the next.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "broker/coordination/deferred.h"
#include "broker/coordination/state_topic.h"
#include "broker/share/coordinator/share_shard.h"
#include "sim/sweep.h"

namespace klamm::broker {

class ShareCoordinator final : private StateTopic::Owner {
 public:
  using Operation = std::function<ShareShard::Answer(ShareShard&)>;
  using Answer = Deferred<ShareShard::Answer>;

  explicit ShareCoordinator(Broker& broker);

  // Nothing happens before `flush`. The answer comes once the ISR has what the operation changed.
  Answer submit(const ShareKey& key, Operation operation);
  void flush();
  void forget_topic(const protocol::Uuid& topic_id);

  const StateTopic& topic() const { return topic_; }

 private:
  struct Queued {
    Operation operation;
    Answer answer;
  };
  struct Shard {
    Shard(const Broker& broker, std::span<const sim::Bytes> log) : states(broker, log) {}

    ShareShard states;
    std::vector<Queued> queue;
    bool is_writing = false;
  };

  void load(protocol::PartitionIndex partition, std::span<const sim::Bytes> log) override;
  void unload(protocol::PartitionIndex partition) override;

  void change_all(const std::function<void(ShareShard&)>& change);
  void serve_queue(protocol::PartitionIndex partition, Shard& shard);
  void schedule_upkeep(protocol::PartitionIndex partition, const Shard& shard);
  void run_cold_snapshots();
  void run_pruning();

  Broker& broker_;
  sim::Duration write_timeout_;
  sim::Duration cold_interval_;
  StateTopic topic_;
  std::map<protocol::PartitionIndex, Shard> shards_;
  // These begin with the first partition that is loaded.
  std::optional<sim::Sweep> cold_snapshots_;
  std::optional<sim::Sweep> pruning_;
  sim::Task snapshotter_;
  sim::Task pruner_;
};

}  // namespace klamm::broker
