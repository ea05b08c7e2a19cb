#include "broker/coordination/state_topic.h"

#include <utf8.h>

#include <algorithm>

#include "broker/coordination/superseded.h"
#include "broker/log/log.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/records/batch.h"

namespace klamm::broker {

using protocol::PartitionIndex;

namespace {

// Long enough for a client to meet COORDINATOR_LOAD_IN_PROGRESS now and then.
constexpr sim::Duration load_time = 2ms;
constexpr int64_t load_buffer_bytes = 5 << 20;
constexpr sim::PulseInstant never = sim::PulseInstant::max();

// Moves a partition's entries out, in order.
template <class Entries>
Entries take(Entries& entries, PartitionIndex partition) {
  Entries taken;
  Entries kept;
  for (auto& entry : entries) (entry.partition == partition ? taken : kept).push_back(std::move(entry));
  entries = std::move(kept);
  return taken;
}

}  // namespace

// Java hashes UTF-16 code units, and the wire carries UTF-8, of which it reads what is invalid as U+FFFD.
uint32_t java_hash(std::string_view text) {
  uint32_t hash = 0;
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(text))) hash = 31 * hash + unit;
  return hash;
}

PartitionIndex partition_for_key(std::string_view key, int32_t partition_count) {
  const auto hash = static_cast<int32_t>(java_hash(key));
  return PartitionIndex::of(hash == INT32_MIN ? 0 : std::abs(hash) % partition_count);
}

ErrorCode as_coordinator_error(ErrorCode write_error) {
  switch (write_error) {
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::not_enough_replicas:
    case ErrorCode::not_enough_replicas_after_append: return ErrorCode::coordinator_not_available;
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::kafka_storage_error: return ErrorCode::not_coordinator;
    default: return write_error;
  }
}

StateTopic::StateTopic(Broker& broker, Options options, Owner& owner)
    : broker_(broker), options_(options), owner_(owner), work_(broker.host), progress_(broker.host) {
  broker.replicas->listen(options_.name, *this);
}

PartitionIndex StateTopic::partition_for(std::string_view key) const {
  const TopicImage* topic = broker_.cluster->image().topic(options_.name);
  const bool exists = topic && !topic->partitions.empty();
  return partition_for_key(key,
                           exists ? static_cast<int32_t>(topic->partitions.size()) : options_.partitions_until_created);
}

ErrorCode StateTopic::status(PartitionIndex partition) const {
  return static_cast<size_t>(partition) < shards_.size() ? shards_[partition].status : ErrorCode::not_coordinator;
}

void StateTopic::write(PartitionIndex partition, sim::Bytes batch, sim::Duration timeout, Completion done,
                       VerificationGuard guard) {
  KLAMM_ASSERT(status(partition) == ErrorCode::none);
  to_append_.push_back({partition, std::move(batch), guard, timeout, std::move(done)});
  work_.notify();
}

void StateTopic::on_elected(PartitionIndex partition, LeaderEpoch epoch) {
  if (!appender_.running()) {
    appender_ = broker_.host.spawn([this] { run_appends(); });
    completer_ = broker_.host.spawn([this] { run_completions(); });
  }
  if (shards_.size() <= static_cast<size_t>(partition)) shards_.resize(partition + 1);
  if (options_.reload_in_each_epoch) on_resigned(partition);

  Shard& shard = shards_[partition];
  shard.epoch = epoch;
  if (shard.status != ErrorCode::not_coordinator) return;
  shard.status = ErrorCode::coordinator_load_in_progress;
  to_load_.push_back(partition);
  work_.notify();
}

void StateTopic::on_resigned(PartitionIndex partition) {
  if (status(partition) == ErrorCode::not_coordinator) return;
  Shard& shard = shards_[partition];
  if (std::exchange(shard.status, ErrorCode::not_coordinator) != ErrorCode::none) {
    std::erase(to_load_, partition);
    return;
  }
  ++shard.unloads;
  owner_.unload(partition);
  for (const Appended& entry : take(appended_, partition)) {
    entry.done(ErrorCode::not_leader_or_follower, entry.append.base_offset);
  }
  for (const Write& write : take(to_append_, partition)) {
    write.done(ErrorCode::not_leader_or_follower, protocol::no_offset);
  }
  progress_.notify();
}

void StateTopic::on_high_watermark(PartitionIndex /*partition*/, Offset /*high_watermark*/) {
  if (!appended_.empty()) progress_.notify();
}

void StateTopic::on_marker(PartitionIndex partition, ProducerId producer, bool commit, Offset offset) {
  // A load that is still to come finds it in the log.
  if (status(partition) != ErrorCode::none) return;
  await({partition,
         {.base_offset = offset, .end_offset = offset + 1},
         never,
         [this, partition, producer, commit](ErrorCode error, Offset at) {
           if (error == ErrorCode::none) owner_.apply_marker(partition, producer, commit, at);
         }});
}

void StateTopic::run_appends() {
  while (true) {
    if (!to_append_.empty()) {
      Write write = std::move(to_append_.front());
      to_append_.pop_front();
      append(std::move(write));
    } else if (!to_load_.empty()) {
      broker_.host.sleep(load_time);
      while (!to_load_.empty()) {
        const PartitionIndex partition = to_load_.front();
        to_load_.pop_front();
        load(partition);
      }
    } else {
      work_.wait();
    }
  }
}

void StateTopic::load(PartitionIndex partition) {
  std::vector<sim::Bytes> chunks;
  Log* log = broker_.replicas->leader_log(options_.name, partition);
  for (Offset next = log ? log->log_start_offset() : Offset{0}; log && next < log->log_end_offset();) {
    ReadResult read = log->read(next, load_buffer_bytes, Isolation::log_end, true);
    const Offset from = next;
    for (const protocol::BatchView batch : protocol::Batches(read.records)) next = std::max(next, batch.next_offset());
    if (next == from) break;
    chunks.push_back(std::move(read.records));
  }
  // If the disk has failed, a resignation follows.
  if (!log || !log->is_online() || status(partition) == ErrorCode::not_coordinator) return;
  KLAMM_ASSERT(status(partition) == ErrorCode::coordinator_load_in_progress);
  shards_[partition].status = ErrorCode::none;
  if (log->config().compacts) chunks = without_superseded(chunks);
  owner_.load(partition, chunks);
}

void StateTopic::append(Write write) {
  const uint32_t unloads = shards_[write.partition].unloads;
  appending_to_ = write.partition;
  LeaderAppend result = broker_.replicas->append(options_.name, write.partition, write.batch, write.guard);
  appending_to_ = -1;
  progress_.notify();

  if (shards_[write.partition].unloads != unloads) result.error = ErrorCode::not_leader_or_follower;
  if (result.error != ErrorCode::none) {
    write.done(result.error, protocol::no_offset);
  } else {
    await({write.partition, result, broker_.host.pulse_now() + write.timeout, std::move(write.done)});
  }
}

void StateTopic::await(Appended appended) {
  KLAMM_ASSERT(status(appended.partition) == ErrorCode::none);
  const auto later = std::find_if(appended_.begin(), appended_.end(), [&](const Appended& other) {
    return other.partition == appended.partition && other.append.base_offset > appended.append.base_offset;
  });
  appended_.insert(later, std::move(appended));
  progress_.notify();
}

void StateTopic::run_completions() {
  while (true) {
    while (complete_next()) {
    }
    sim::PulseInstant first = never;
    for (const Appended& entry : appended_) first = std::min(first, entry.give_up_at);
    if (first == never) {
      progress_.wait();
    } else {
      progress_.wait_for(first - broker_.host.pulse_now(), sim::TimerKind::timeout);
    }
  }
}

bool StateTopic::complete_next() {
  for (auto entry = appended_.begin(); entry != appended_.end(); ++entry) {
    // A marker must not overtake a write that is in the log and still held up by a slow disk.
    const bool is_marker = entry->append.partition == nullptr;
    if (is_marker && entry->partition == appending_to_) continue;

    const Log* log = broker_.replicas->leader_log(options_.name, entry->partition);
    ErrorCode error = ErrorCode::none;
    if (log && log->high_watermark() >= entry->append.end_offset) {
      if (!is_marker) error = broker_.replicas->await_replication(entry->append, 0us);
    } else if (broker_.host.pulse_now() >= entry->give_up_at) {
      error = ErrorCode::request_timed_out;
    } else {
      continue;
    }
    const Appended finished = std::move(*entry);
    appended_.erase(entry);
    finished.done(error, finished.append.base_offset);
    return true;
  }
  return false;
}

}  // namespace klamm::broker
