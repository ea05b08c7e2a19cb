// The internal topic in which a coordinator keeps its state. Whoever leads a partition owns the keys that hash to it.
//
// Only this class's own fibers block. Its owner is called in log order and runs to the end each time, so nothing can
// change under it.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "broker/log/types.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {

// String.hashCode().
uint32_t java_hash(std::string_view text);
// abs(key.hashCode()) % partition_count, as Java computes it.
protocol::PartitionIndex partition_for_key(std::string_view key, int32_t partition_count);

// What a client is told when a write to a state topic fails for want of a leader or of replicas.
ErrorCode as_coordinator_error(ErrorCode write_error);

class StateTopic final : private TopicListener {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // `log` is every batch up to the log end, committed or not.
    virtual void load(protocol::PartitionIndex partition, std::span<const sim::Bytes> log) = 0;
    // The partition's unfinished writes fail right after this.
    virtual void unload(protocol::PartitionIndex partition) = 0;
    // A transaction marker has reached the ISR.
    virtual void apply_marker(protocol::PartitionIndex /*partition*/, ProducerId /*producer*/, bool /*commit*/,
                              Offset /*offset*/) {}
  };

  struct Options {
    std::string_view name;
    int32_t partitions_until_created = 0;
    // Whether a leader that stays on in a new epoch starts afresh.
    bool reload_in_each_epoch = false;
  };

  // `offset` is no_offset if the batch never reached the log. With an offset, it is there whatever the error.
  using Completion = std::function<void(ErrorCode error, Offset offset)>;

  StateTopic(Broker& broker, Options options, Owner& owner);

  std::string_view name() const { return options_.name; }
  protocol::PartitionIndex partition_for(std::string_view key) const;
  // None, COORDINATOR_LOAD_IN_PROGRESS or NOT_COORDINATOR.
  ErrorCode status(protocol::PartitionIndex partition) const;
  bool is_loading() const { return !to_load_.empty(); }
  // The coordinator epoch of a loaded partition.
  LeaderEpoch epoch(protocol::PartitionIndex partition) const { return shards_[partition].epoch; }

  // Writes to a loaded partition as acks=all would. `done` is called later, never from within this call.
  void write(protocol::PartitionIndex partition, sim::Bytes batch, sim::Duration timeout, Completion done,
             VerificationGuard guard = VerificationGuard::none);

 private:
  struct Shard {
    ErrorCode status = ErrorCode::not_coordinator;
    LeaderEpoch epoch = protocol::no_leader_epoch;
    uint32_t unloads = 0;
  };
  struct Write {
    protocol::PartitionIndex partition;
    sim::Bytes batch;
    VerificationGuard guard;
    sim::Duration timeout;
    Completion done;
  };
  // A write or a marker that is in the log and not yet known to be on the ISR.
  struct Appended {
    protocol::PartitionIndex partition;
    LeaderAppend append;
    sim::PulseInstant give_up_at;
    Completion done;
  };

  void on_elected(protocol::PartitionIndex partition, LeaderEpoch epoch) override;
  void on_resigned(protocol::PartitionIndex partition) override;
  void on_high_watermark(protocol::PartitionIndex partition, Offset high_watermark) override;
  void on_marker(protocol::PartitionIndex partition, ProducerId producer, bool commit, Offset offset) override;

  void run_appends();
  void load(protocol::PartitionIndex partition);
  void append(Write write);
  void await(Appended appended);
  void run_completions();
  bool complete_next();

  Broker& broker_;
  Options options_;
  Owner& owner_;
  std::vector<Shard> shards_;
  std::deque<protocol::PartitionIndex> to_load_;
  std::deque<Write> to_append_;
  std::vector<Appended> appended_;  // within a partition, in log order
  protocol::PartitionIndex appending_to_ = -1;
  sim::Signal work_;
  sim::Signal progress_;
  sim::Task appender_;
  sim::Task completer_;
};

}  // namespace klamm::broker
