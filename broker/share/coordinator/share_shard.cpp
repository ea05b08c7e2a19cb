#include "broker/share/coordinator/share_shard.h"

#include <algorithm>

#include "broker/coordination/stored_record.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int32_t no_state_epoch = -1;

template <class Key>
sim::Bytes share_state_key(const ShareKey& key) {
  return encode_versioned(Key{key.group, key.partition.topic_id, key.partition.index}, Key::version);
}

template <class Key>
std::optional<ShareKey> read_share_key(const RecordView& record) {
  std::optional<Key> key = read_key<Key>(record);
  if (!key) return std::nullopt;
  return ShareKey{std::move(key->group), {key->topic_id, key->partition}};
}

}  // namespace

ShareShard::ShareShard(const Broker& broker, std::span<const sim::Bytes> log)
    : broker_(broker),
      updates_per_snapshot_(broker.config.settings.integer("share.coordinator.snapshot.update.records.per.snapshot")) {
  for (const sim::Bytes& chunk : log) {
    for (const BatchView batch : Batches(chunk)) {
      for (const RecordView& record : Records(batch)) {
        if (const std::optional<ShareKey> key = read_share_key<ShareSnapshotKey>(record)) {
          replay(*key, read_value<ShareSnapshot>(record));
          place_snapshot(*key, record.offset);
        } else if (const std::optional<ShareKey> updated = read_share_key<ShareUpdateKey>(record)) {
          if (const std::optional<ShareUpdate> value = read_value<ShareUpdate>(record)) replay(*updated, *value);
        }
      }
    }
  }
  find_first_needed();
}

bool ShareShard::exists(const ShareKey& key) const {
  const TopicImage* topic = broker_.cluster->image().topic(key.partition.topic_id);
  return topic && topic->partition(key.partition.index);
}

ErrorCode ShareShard::check_topic(const ShareKey& key) const {
  if (key.partition.index < 0) return ErrorCode::invalid_request;
  return exists(key) ? ErrorCode::none : ErrorCode::unknown_topic_or_partition;
}

ShareShard::Answer ShareShard::serve(const ShareKey& key, const InitializeShareGroupStateRequest::Partition& asked) {
  const auto found = entries_.find(key);
  const Entry* entry = found == entries_.end() ? nullptr : &found->second;
  if (entry && asked.state_epoch != no_state_epoch && asked.state_epoch < entry->state_epoch)
    return {ErrorCode::fenced_state_epoch};
  if (const ErrorCode error = check_topic(key); error != ErrorCode::none) return {error};
  const Timestamp now = broker_.host.calendar_ms();
  stage(key, ShareSnapshot{.snapshot_epoch = entry ? entry->state.snapshot_epoch + 1 : 0,
                           .state_epoch = asked.state_epoch,
                           .start_offset = asked.start_offset,
                           .delivery_complete_count = asked.start_offset == no_offset ? -1 : 0,
                           .created_at = now,
                           .written_at = now});
  return {};
}

// A new leader's read fences the writes of the one before.
ShareShard::Answer ShareShard::serve(const ShareKey& key, const ReadShareGroupStateRequest::Partition& asked) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return {ErrorCode::invalid_request};
  const Entry& entry = found->second;
  if (asked.leader_epoch < entry.leader_epoch) return {ErrorCode::fenced_leader_epoch};
  if (!exists(key)) return {ErrorCode::unknown_topic_or_partition};
  Answer answer{.state = entry.state};
  // The answer waits for the record, and so for all before it.
  if (asked.leader_epoch != entry.leader_epoch || !is_committed_) {
    update(key, {.leader_epoch = asked.leader_epoch,
                 .start_offset = entry.state.start_offset,
                 .delivery_complete_count = entry.state.delivery_complete_count});
  }
  return answer;
}

ShareShard::Answer ShareShard::serve(const ShareKey& key, const WriteShareGroupStateRequest::Partition& asked) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return {ErrorCode::invalid_request};
  const Entry& entry = found->second;
  if (asked.leader_epoch != no_leader_epoch && asked.leader_epoch < entry.leader_epoch)
    return {ErrorCode::fenced_leader_epoch};
  if (asked.state_epoch != no_state_epoch && asked.state_epoch < entry.state_epoch)
    return {ErrorCode::fenced_state_epoch};
  if (!exists(key)) return {ErrorCode::unknown_topic_or_partition};
  update(key, {.leader_epoch = entry.state.leader_epoch,
               .start_offset = asked.start_offset,
               .delivery_complete_count = asked.delivery_complete_count,
               .batches = combine_state_batches(asked.state_batches, asked.start_offset)});
  return {};
}

ShareShard::Answer ShareShard::serve(const ShareKey& key, const DeleteShareGroupStateRequest::Partition& /*asked*/) {
  const ErrorCode error = check_topic(key);
  if (error == ErrorCode::none && entries_.contains(key)) stage(key, std::nullopt);
  return {error};
}

ShareShard::Answer ShareShard::serve(const ShareKey& key,
                                     const ReadShareGroupStateSummaryRequest::Partition& /*asked*/) {
  const auto found = entries_.find(key);
  return {check_topic(key), found == entries_.end() ? ShareSnapshot{} : found->second.state};
}

void ShareShard::forget_topic(const Uuid& topic_id) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    const ShareKey key = (next++)->first;
    if (key.partition.topic_id == topic_id) stage(key, std::nullopt);
  }
}

void ShareShard::copy_cold_snapshots(int64_t interval_ms) {
  if (!oldest_snapshot_time()) return;
  const Timestamp now = broker_.host.calendar_ms();
  for (const auto& [key, entry] : entries_) {
    if (entry.state.written_at > now - interval_ms) continue;
    ShareSnapshot copy = entry.state;
    ++copy.snapshot_epoch;
    copy.written_at = now;
    stage(key, std::move(copy));
  }
}

std::optional<Timestamp> ShareShard::oldest_snapshot_time() const {
  bool are_all_copies = true;
  Timestamp oldest = broker_.host.calendar_ms();
  for (const auto& [key, entry] : entries_) {
    are_all_copies = are_all_copies && entry.state.written_at != entry.state.created_at;
    oldest = std::min(oldest, entry.state.written_at);
  }
  return are_all_copies ? std::nullopt : std::optional{oldest};
}

void ShareShard::update(const ShareKey& key, ShareUpdate update) {
  const Entry& entry = entries_.at(key);
  const Timestamp now = broker_.host.calendar_ms();
  if (entry.updates >= updates_per_snapshot_) {
    ShareSnapshot snapshot = entry.state;
    apply_update(update, snapshot);
    ++snapshot.snapshot_epoch;
    snapshot.created_at = snapshot.written_at = now;
    return stage(key, std::move(snapshot));
  }
  update.snapshot_epoch = entry.state.snapshot_epoch;
  remember(key);
  batch_->append(now, share_state_key<ShareUpdateKey>(key).text(), encode_versioned(update, 0).text());
  replay(key, update);
}

void ShareShard::stage(const ShareKey& key, std::optional<ShareSnapshot> snapshot) {
  remember(key);
  snapshots_in_batch_.emplace_back(key, batch_->record_count());
  const sim::Bytes value = snapshot ? encode_versioned(*snapshot, 0) : sim::Bytes{};
  batch_->append(broker_.host.calendar_ms(), share_state_key<ShareSnapshotKey>(key).text(),
                 snapshot ? NullableBytes{value.text()} : std::nullopt);
  replay(key, std::move(snapshot));
}

void ShareShard::remember(const ShareKey& key) {
  if (!batch_) batch_.emplace();
  const auto found = entries_.find(key);
  before_batch_.try_emplace(key, found == entries_.end() ? std::nullopt : std::optional{found->second});
}

void ShareShard::replay(const ShareKey& key, std::optional<ShareSnapshot> snapshot) {
  if (!snapshot) {
    entries_.erase(key);
    return;
  }
  Entry& entry = entries_[key];
  entry.leader_epoch = std::max(entry.leader_epoch, snapshot->leader_epoch);
  entry.state_epoch = std::max(entry.state_epoch, snapshot->state_epoch);
  if (entry.updates >= updates_per_snapshot_) entry.updates = 0;
  entry.state = std::move(*snapshot);
}

// In a pruned log, updates can come before their key's first snapshot.
void ShareShard::replay(const ShareKey& key, const ShareUpdate& update) {
  Entry& entry = entries_[key];
  entry.leader_epoch = std::max(entry.leader_epoch, update.leader_epoch);
  ++entry.updates;
  apply_update(update, entry.state);
}

sim::Bytes ShareShard::take_batch() {
  if (!batch_) return {};
  sim::Bytes batch = batch_->finish();
  batch_.reset();
  return batch;
}

void ShareShard::end_batch(Offset offset, bool is_committed) {
  KLAMM_ASSERT(!batch_ && !before_batch_.empty());
  if (offset == no_offset) {
    for (auto& [key, before] : before_batch_) {
      entries_.erase(key);
      if (before) entries_.emplace(key, std::move(*before));
    }
  } else {
    is_committed_ = is_committed;
    for (const auto& [key, place] : snapshots_in_batch_) place_snapshot(key, offset + place);
    if (!snapshots_in_batch_.empty()) find_first_needed();
  }
  before_batch_.clear();
  snapshots_in_batch_.clear();
}

void ShareShard::place_snapshot(const ShareKey& key, Offset offset) {
  last_snapshot_ = offset;
  if (const auto found = entries_.find(key); found != entries_.end()) found->second.snapshot_offset = offset;
}

void ShareShard::find_first_needed() {
  first_needed_ = last_snapshot_;
  for (const auto& [key, entry] : entries_) first_needed_ = std::min(first_needed_, entry.snapshot_offset);
}

}  // namespace klamm::broker
