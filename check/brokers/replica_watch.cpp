#include "check/brokers/replica_watch.h"

#include <algorithm>
#include <cerrno>

#include "check/brokers/log_files.h"
#include "protocol/events/log.h"
#include "protocol/records/control.h"

namespace klamm::brokers {
namespace {

// Null if none has it.
const sim::Disk* disk_with(const WatchedNode& node, const TopicPartition& partition) {
  for (const sim::Disk* disk : node.layout.log_disks) {
    if (!node.failed_disks.contains(disk->name()) && !disk->inspect_paths(to_string(partition) + "/0").empty())
      return disk;
  }
  return nullptr;
}

int64_t count_records(const SegmentTail& tail) {
  int64_t count = 0;
  tail.for_each_batch(0, [&](protocol::BatchView batch) { count += batch.record_count(); });
  return count;
}

// Whether it opens or ends a transaction.
bool follow_transactions(Replica& replica, protocol::BatchView batch) {
  if (!batch.is_transactional()) return false;
  if (batch.is_control()) return replica.open_transactions.erase(batch.producer_id()) > 0;
  return replica.open_transactions.emplace(batch.producer_id(), batch.base_offset()).second;
}

Offset stable_below(const Replica& replica, Offset high_watermark) {
  for (const auto& [producer, first] : replica.open_transactions) high_watermark = std::min(high_watermark, first);
  return high_watermark;
}

}  // namespace

Replica* ReplicaWatch::open(WatchedNode& node, const TopicPartition& partition) {
  if (const auto known = node.replicas.find(partition); known != node.replicas.end()) return &known->second;
  const sim::Disk* disk = disk_with(node, partition);
  if (disk == nullptr) return nullptr;
  Replica& replica =
      node.replicas.emplace(partition, Replica{partition, watched_.name_of(partition), {*disk, to_string(partition)}})
          .first->second;
  const Offset end = replica.tail.end();
  replica.start = std::clamp(read_checkpoint(*disk, log_starts_file)[partition], replica.tail.first_base(), end);
  replica.high_watermark = std::clamp(read_checkpoint(*disk, high_watermarks_file)[partition], replica.start, end);
  // A log with records is the one that this broker had, though its topic may have been made anew meanwhile.
  const auto topic = watched_.topics.find(partition.topic);
  const uint64_t topic_id = end > 0 || topic == watched_.topics.end() ? 0 : topic->second.id.low;
  watched_.emit(node, events::LogOpened{replica.name, replica.start, end, replica.tail.size(), 0,
                                        static_cast<int64_t>(topic_id)});
  watched_.emit(node, events::LogPlaced{replica.name, node.host.intern(disk->name())});
  return &replica;
}

Replica* ReplicaWatch::led(WatchedNode& node, const TopicPartition& partition) {
  const auto found = node.replicas.find(partition);
  if (found == node.replicas.end() || !found->second.leads) return nullptr;
  if (node.unsettled.erase(partition) > 0) look(node, found->second);
  return &found->second;
}

void ReplicaWatch::file_changed(WatchedNode& node, const FileTouch& touch) {
  if (touch.error != 0) return note_failure(node, touch);
  if (touch.is_sync) return;
  if (touch.new_path == high_watermarks_file) {
    for (const auto& [partition, offset] : read_checkpoint(touch.disk, high_watermarks_file)) {
      if (Replica* replica = led(node, partition)) raise_high_watermark(node, *replica, offset);
    }
    return;
  }
  const size_t slash = touch.path.find('/');
  if (slash == std::string_view::npos) {
    if (touch.new_path.empty()) return;
    // A log's other folders have a dot and more after its name.
    const std::string_view folder =
        touch.path.ends_with("-future") ? touch.path.substr(0, touch.path.rfind('.')) : touch.path;
    if (const auto partition = partition_in(folder)) note_folder(node, *partition);
    return;
  }
  const std::optional<TopicPartition> partition = partition_in(touch.path.substr(0, slash));
  if (!partition) return;
  if (touch.new_path.ends_with(epochs_file)) return look_for_new_epoch(node, *partition);
  if (touch.path.ends_with(".log.swap") || touch.new_path.ends_with(".log.swap"))
    return note_swap(node, *partition, touch);
  const auto known = node.replicas.find(*partition);
  if (known == node.replicas.end() || !touch.path.ends_with(".log")) return;
  if (touch.is_removal || !touch.new_path.empty()) {
    node.unsettled.insert(*partition);
  } else {
    look(node, known->second);
  }
}

void ReplicaWatch::idle(WatchedNode& node) {
  node.latest_calendar = std::max(node.latest_calendar, node.host.calendar_ms());
  for (const TopicPartition& partition : std::exchange(node.unsettled, {})) {
    if (const auto known = node.replicas.find(partition); known != node.replicas.end()) look(node, known->second);
  }
}

void ReplicaWatch::look(WatchedNode& node, Replica& replica) {
  const int64_t size_before = replica.size;
  const SegmentTail::News news = replica.tail.look();
  replica.size = replica.tail.size();
  if (news.cut_to) {
    replica.start = news.is_emptied ? *news.cut_to : std::min(replica.start, *news.cut_to);
    replica.high_watermark = std::clamp(replica.high_watermark, replica.start, *news.cut_to);
    replica.told_high_watermark = std::min(replica.told_high_watermark, *news.cut_to);
    watched_.emit(node, events::FollowerTruncating{replica.name, *news.cut_to, replica.told_to_truncate});
    watched_.emit(node, events::LogTruncated{replica.name, replica.start, *news.cut_to, replica.size});
  }
  for (const protocol::BatchView batch : news.appended) note_append(node, replica, batch);
  if (replica.tail.first_base() > replica.start) note_removed_segments(node, replica, size_before);
  if (!replica.leads) follow(node, replica);
}

void ReplicaWatch::note_append(WatchedNode& node, Replica& replica, protocol::BatchView batch) {
  if (replica.leads) {
    for (LeaderListener* listener : listeners_) listener->appended(node, replica, batch);
  }
  if (batch.has_producer_id()) replica.last_writes[batch.producer_id()] = batch.max_timestamp();
  if (replica.partition.topic != offsets_topic) node.host.note_change();
  watched_.emit(node, events::LogAppended{replica.name, batch.base_offset(), batch.next_offset(), batch.leader_epoch(),
                                          replica.size});
  if (!replica.leads) return;
  const std::optional<protocol::TransactionMarker> marker = protocol::read_marker(batch);
  if (marker) replica.marked_to[batch.producer_id()] = batch.next_offset();
  if (!follow_transactions(replica, batch)) return;
  watched_.emit(node, events::PartitionTransactionChanged{replica.name, batch.producer_id(), !marker,
                                                          batch.base_offset(), marker && marker->is_commit});
}

// UnifiedLog.deleteOldSegments goes by the log's start first, then by its size, and then by age.
void ReplicaWatch::note_removed_segments(WatchedNode& node, Replica& replica, int64_t size_before) {
  const Offset start = replica.tail.first_base();
  if (replica.is_asked_to_delete || (!replica.leads && start <= replica.told_start))
    return raise_start(node, replica, start);
  const protocol::Settings settings = watched_.settings_of(replica.partition.topic);
  const int64_t most_bytes = settings.integer("retention.bytes");
  const bool is_by_size = most_bytes >= 0 && size_before > most_bytes && replica.size >= most_bytes;
  replica.start = start;
  watched_.emit(node, events::LogStartMoved{
                          replica.name, start,
                          is_by_size ? events::LogStartReason::retention_size : events::LogStartReason::retention_time,
                          is_by_size ? most_bytes : settings.integer("retention.ms"), replica.size});
}

void ReplicaWatch::raise_start(WatchedNode& node, Replica& replica, Offset to) {
  if (to <= replica.start || to > replica.tail.end()) return;
  replica.start = to;
  const auto reason = std::exchange(replica.is_asked_to_delete, false) ? events::LogStartReason::delete_records
                                                                       : events::LogStartReason::follow_leader;
  watched_.emit(node, events::LogStartMoved{replica.name, to, reason, 0, replica.size});
}

// The cleaner renames its segment to .swap, takes the old ones away, and then renames it again.
void ReplicaWatch::note_swap(WatchedNode& node, const TopicPartition& partition, const FileTouch& touch) {
  if (touch.new_path.empty()) return;
  // A broker that died in between does the rest as it loads the log.
  const SegmentTail files{touch.disk, to_string(partition)};
  int64_t& before = node.records_before_swaps[partition];
  if (touch.new_path.ends_with(".swap")) {
    before = count_records(files);
    return;
  }
  watched_.emit(node, events::LogCompacted{watched_.name_of(partition), files.last_base(),
                                           std::max<int64_t>(before - count_records(files), 0), files.size(),
                                           watched_.settings_of(partition.topic).integer("delete.retention.ms")});
}

void ReplicaWatch::note_folder(WatchedNode& node, const TopicPartition& partition) {
  if (const sim::Disk* disk = disk_with(node, partition)) {
    const auto known = node.replicas.find(partition);
    if (known == node.replicas.end() || disk == &known->second.tail.disk()) return;
    known->second.tail.move_to(*disk);
    watched_.emit(node, events::LogPlaced{known->second.name, node.host.intern(disk->name())});
    return;
  }
  const auto has_copy = [&](const sim::Disk* disk) { return has_future_log(*disk, partition); };
  if (std::ranges::any_of(node.layout.log_disks, has_copy)) return;
  node.replicas.erase(partition);
  watched_.emit(node, events::LogRemoved{watched_.name_of(partition)});
}

void ReplicaWatch::note_failure(WatchedNode& node, const FileTouch& touch) {
  if ((touch.error != EIO && touch.error != ENOSPC) || !node.failed_disks.insert(touch.disk.name()).second) return;
  std::erase_if(node.replicas, [&](const auto& entry) { return &entry.second.tail.disk() == &touch.disk; });
  watched_.emit(node, events::LogDirectoryFailed{node.host.intern(touch.disk.name()), touch.error == ENOSPC});
}

void ReplicaWatch::follow(WatchedNode& node, Replica& replica) {
  if (const Offset reached = std::min(replica.told_high_watermark, replica.tail.end());
      reached > replica.high_watermark) {
    replica.high_watermark = reached;
    watched_.emit(node, events::FollowerHighWatermarkMoved{replica.name, reached});
  }
  if (replica.told_start <= replica.high_watermark) raise_start(node, replica, replica.told_start);
}

void ReplicaWatch::look_for_new_epoch(WatchedNode& node, const TopicPartition& partition) {
  const DecidedPartition* decided = watched_.decided(partition);
  const sim::Disk* disk = disk_with(node, partition);
  if (!node.has_been_unfenced || decided == nullptr || disk == nullptr) return;
  const LeaderEpoch epoch =
      last_epoch_in(sim::as_text(disk->inspect(fmt::format("{}/{}", to_string(partition), epochs_file))));
  const auto leader = decided->leaders.find(epoch);
  if (leader == decided->leaders.end() || leader->second != node.layout.id) return;
  // A follower notes the epochs that it copies, and those may be its own old ones.
  const auto highest = node.highest_epochs.find(partition);
  if (highest == node.highest_epochs.end() || epoch > highest->second) lead(node, *open(node, partition), epoch);
}

void ReplicaWatch::lead(WatchedNode& node, Replica& replica, LeaderEpoch epoch) {
  look(node, replica);
  node.highest_epochs.insert_or_assign(replica.partition, epoch);
  replica.led_epoch = epoch;
  const bool has_led = std::exchange(replica.leads, true);
  if (!has_led) {
    replica.open_transactions.clear();
    replica.tail.for_each_batch(replica.start, [&](protocol::BatchView batch) { follow_transactions(replica, batch); });
    replica.last_stable_offset = stable_below(replica, replica.high_watermark);
  }
  announce_leader(node, replica);
  if (has_led) return;
  for (LeaderListener* listener : listeners_) listener->took_over(node, replica);
}

void ReplicaWatch::announce_leader(const WatchedNode& node, const Replica& replica) {
  const protocol::Settings settings = watched_.settings_of(replica.partition.topic);
  watched_.emit(
      node, events::BecameLeader{replica.name, replica.led_epoch, replica.high_watermark, replica.last_stable_offset,
                                 settings.integer("min.insync.replicas"), settings.integer("flush.messages"),
                                 std::ranges::count(settings.list("cleanup.policy"), "compact")});
}

void ReplicaWatch::note_new_settings(std::string_view topic) {
  for (const auto& [host, node] : watched_.nodes) {
    for (const auto& [partition, replica] : node.replicas) {
      if (node.host.running() && replica.leads && (topic.empty() || partition.topic == topic))
        announce_leader(node, replica);
    }
  }
}

void ReplicaWatch::raise_high_watermark(WatchedNode& node, Replica& replica, Offset to, Offset last_stable_offset) {
  if (to < replica.high_watermark || to > replica.tail.end()) return;
  if (last_stable_offset < 0) last_stable_offset = std::max(replica.last_stable_offset, stable_below(replica, to));
  if (to == replica.high_watermark && last_stable_offset <= replica.last_stable_offset) return;
  replica.high_watermark = to;
  replica.last_stable_offset = last_stable_offset;
  watched_.emit(node, events::HighWatermarkMoved{replica.name, to, last_stable_offset, replica.led_epoch});
  for (LeaderListener* listener : listeners_) listener->committed(node, replica);
}

}  // namespace klamm::brokers
