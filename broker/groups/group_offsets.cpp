#include "broker/groups/group_offsets.h"

#include <algorithm>

#include "sim/defect.h"

namespace klamm::broker {

using protocol::no_offset;
using protocol::Offset;
using protocol::ProducerId;
using protocol::TopicPartition;

bool GroupOffsets::has_pending(const TopicPartition& partition) const {
  for (const Pending& pending : pending_) {
    for (const PartitionCommit& commit : pending.commits) {
      if (commit.partition == partition) return true;
    }
  }
  return false;
}

GroupOffsets::WriteId GroupOffsets::begin_write(ProducerId producer, std::vector<PartitionCommit> commits) {
  pending_.push_back({++writes_, producer, std::move(commits)});
  return writes_;
}

GroupOffsets::Changes GroupOffsets::end_write(WriteId write, bool succeeded, Offset log_offset) {
  const auto pending =
      std::find_if(pending_.begin(), pending_.end(), [&](const Pending& other) { return other.write == write; });
  KLAMM_ASSERT(pending != pending_.end());
  pending->log_offset = log_offset;

  Changes changes;
  if (pending->producer != protocol::no_producer_id && log_offset != no_offset) return changes;
  if (succeeded) apply(*pending, changes);
  pending_.erase(pending);
  return changes;
}

GroupOffsets::Changes GroupOffsets::end_transaction(ProducerId producer, bool commit, Offset marker_offset) {
  const auto ends = [&](const Pending& pending) {
    return pending.producer == producer && pending.log_offset != no_offset && pending.log_offset < marker_offset;
  };
  Changes changes;
  for (Pending& pending : pending_) {
    if (commit && ends(pending)) apply(pending, changes);
  }
  std::erase_if(pending_, ends);
  return changes;
}

std::vector<TopicPartition> GroupOffsets::remove_if(const std::function<bool(const TopicPartition&)>& goes) {
  for (Pending& pending : pending_) {
    std::erase_if(pending.commits, [&](const PartitionCommit& commit) { return goes(commit.partition); });
  }
  std::vector<TopicPartition> removed;
  for (const auto& [partition, committed] : committed_) {
    if (goes(partition)) removed.push_back(partition);
  }
  for (const TopicPartition& partition : removed) committed_.erase(partition);
  return removed;
}

void GroupOffsets::apply(Pending& pending, Changes& changes) {
  for (PartitionCommit& commit : pending.commits) {
    const auto [entry, is_first] = committed_.try_emplace(std::move(commit.partition));
    Committed& committed = entry->second;
    if (committed.log_offset > pending.log_offset) continue;
    if (is_first || committed.value.offset != commit.value.offset) changes.push_back(&*entry);
    committed.value = std::move(commit.value);
    committed.log_offset = pending.log_offset;
  }
}

}  // namespace klamm::broker
