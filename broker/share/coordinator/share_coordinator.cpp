#include "broker/share/coordinator/share_coordinator.h"

#include "broker/metadata/image.h"
#include "broker/replication/partition.h"

namespace klamm::broker {
namespace {

ErrorCode as_share_state_error(ErrorCode write_error) {
  switch (write_error) {
    case ErrorCode::request_timed_out: return ErrorCode::coordinator_not_available;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large: return ErrorCode::unknown_server_error;
    default: return as_coordinator_error(write_error);
  }
}

}  // namespace

ShareCoordinator::ShareCoordinator(Broker& broker)
    : broker_(broker),
      write_timeout_(broker.config.settings.duration("share.coordinator.write.timeout.ms")),
      cold_interval_(broker.config.settings.duration("share.coordinator.cold.partition.snapshot.interval.ms")),
      topic_(broker,
             {.name = share_state_topic,
              .partitions_until_created =
                  static_cast<int32_t>(broker.config.settings.integer("share.coordinator.state.topic.num.partitions"))},
             *this) {}

ShareCoordinator::Answer ShareCoordinator::submit(const ShareKey& key, Operation operation) {
  Answer answer{broker_.host};
  const PartitionIndex partition = topic_.partition_for(key.coordinator_key());
  if (const ErrorCode error = topic_.status(partition); error != ErrorCode::none) {
    answer.give({error});
  } else {
    shards_.at(partition).queue.push_back({std::move(operation), answer});
  }
  return answer;
}

void ShareCoordinator::flush() {
  for (auto& [partition, shard] : shards_) serve_queue(partition, shard);
}

void ShareCoordinator::forget_topic(const Uuid& topic_id) {
  change_all([topic_id](ShareShard& states) { states.forget_topic(topic_id); });
}

void ShareCoordinator::change_all(const std::function<void(ShareShard&)>& change) {
  const auto operation = [change](ShareShard& states) {
    change(states);
    return ShareShard::Answer{};
  };
  for (auto& [partition, shard] : shards_) shard.queue.push_back({operation, Answer{broker_.host}});
  flush();
}

void ShareCoordinator::serve_queue(PartitionIndex partition, Shard& shard) {
  if (shard.is_writing || shard.queue.empty()) return;
  std::vector<std::pair<Answer, ShareShard::Answer>> served;
  served.reserve(shard.queue.size());
  for (const Queued& queued : std::exchange(shard.queue, {}))
    served.emplace_back(queued.answer, queued.operation(shard.states));
  auto tell = [served = std::move(served)](ErrorCode error) {
    for (const auto& [waiting, answer] : served)
      waiting.give(error == ErrorCode::none ? answer : ShareShard::Answer{error});
  };
  sim::Bytes batch = shard.states.take_batch();
  if (batch.empty()) return tell(ErrorCode::none);

  shard.is_writing = true;
  auto done = [this, partition, tell = std::move(tell)](ErrorCode error, Offset offset) {
    tell(as_share_state_error(error));
    const auto found = shards_.find(partition);
    if (found == shards_.end()) return;
    KLAMM_ASSERT(found->second.is_writing);
    found->second.is_writing = false;
    found->second.states.end_batch(offset, error == ErrorCode::none);
    schedule_upkeep(partition, found->second);
    serve_queue(partition, found->second);
  };
  topic_.write(partition, std::move(batch), write_timeout_, std::move(done));
}

void ShareCoordinator::load(PartitionIndex partition, std::span<const sim::Bytes> log) {
  if (!pruning_) {
    const sim::Duration prune_interval =
        broker_.config.settings.duration("share.coordinator.state.topic.prune.interval.ms");
    pruning_.emplace(broker_.host, prune_interval, prune_interval);
    cold_snapshots_.emplace(broker_.host, cold_interval_, cold_interval_);
    pruner_ = broker_.host.spawn([this] { run_pruning(); });
    snapshotter_ = broker_.host.spawn([this] { run_cold_snapshots(); });
  }
  const auto [loaded, is_new] = shards_.try_emplace(partition, broker_, log);
  KLAMM_ASSERT(is_new);
  schedule_upkeep(partition, loaded->second);
}

void ShareCoordinator::unload(PartitionIndex partition) {
  for (const Queued& queued : shards_.at(partition).queue) queued.answer.give({ErrorCode::not_coordinator});
  shards_.erase(partition);
}

void ShareCoordinator::schedule_upkeep(PartitionIndex partition, const Shard& shard) {
  if (const std::optional<Timestamp> oldest = shard.states.oldest_snapshot_time())
    cold_snapshots_->request_at(*oldest + sim::to_millis(cold_interval_));
  const Log* log = broker_.replicas->leader_log(topic_.name(), partition);
  if (log && log->log_start_offset() < shard.states.first_needed_offset()) pruning_->request();
}

void ShareCoordinator::run_cold_snapshots() {
  while (true) {
    cold_snapshots_->wait();
    change_all([this](ShareShard& states) { states.copy_cold_snapshots(sim::to_millis(cold_interval_)); });
    for (const auto& [partition, shard] : shards_) {
      if (!shard.is_writing) schedule_upkeep(partition, shard);
    }
  }
}

// The topic has no retention and is not compacted: only this deletes from it.
void ShareCoordinator::run_pruning() {
  while (true) {
    pruning_->wait();
    for (auto next = shards_.begin(); next != shards_.end();) {
      const PartitionIndex index = next->first;
      const Offset first_needed = next->second.states.first_needed_offset();
      Partition* partition = broker_.replicas->find_led(topic_.name(), index).first;
      Log* log = partition ? partition->log() : nullptr;
      if (log && log->log_start_offset() < first_needed) {
        if (log->high_watermark() <= next->second.states.last_snapshot_offset()) {
          pruning_->request();
        } else if (log->advance_log_start(first_needed, protocol::events::LogStartReason::delete_records) ==
                   ErrorCode::none) {
          partition->on_log_start_moved();
        }
      }
      // The disk may have blocked.
      next = shards_.upper_bound(index);
    }
  }
}

}  // namespace klamm::broker
