#include "check/judges/final_logs.h"

#include "check/judges/disk_reader.h"
#include "protocol/records/control.h"

namespace klamm::check {

FinalLogs::FinalLogs(const Facts& facts) : facts_(facts), logs_(facts.partitions.size()) {
  fates_.reserve(facts.copies.size());
  markers_.reserve(facts.copies.size());
  for (CopyId id = 0; id < std::ssize(facts.copies); ++id) {
    const Copy& copy = facts.copies[id];
    const PartitionFacts& partition = facts.partitions[copy.partition];
    fates_.push_back(partition.exists() && partition.acting_leader() == nullptr ? Fate::unjudged : Fate::gone);
    markers_.push_back(copy.marker);
  }
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    const ReplicaFacts* leader = partition.exists() ? partition.acting_leader() : nullptr;
    if (partition.internal || (partition.exists() && leader == nullptr)) continue;
    if (leader != nullptr) read_leader(partition, *leader);
    account_for_missing(id, leader);
    for (size_t index = 0; index < logs_[id].size() && !partition.cleanings.empty(); ++index) {
      const CopyId copy = logs_[id][index];
      const int32_t key = facts.records[facts.copies[copy].record].key;
      if (key != none && is_effective(copy)) latest_[{id, key}] = copy;
    }
  }
}

bool FinalLogs::is_effective(CopyId id) const {
  if (markers_[id] != Marker::open) return markers_[id] != Marker::aborted;
  return facts_.sends[facts_.copies[id].send].told == events::TransactionOutcome::committed;
}

CopyId FinalLogs::latest_of_key(CopyId id) const {
  const Copy& copy = facts_.copies[id];
  const auto found = latest_.find({copy.partition, facts_.records[copy.record].key});
  return found == latest_.end() ? none : found->second;
}

void FinalLogs::read_leader(const PartitionFacts& partition, const ReplicaFacts& leader) {
  std::map<protocol::ProducerId, std::vector<CopyId>> open;  // by producer id
  for_each_record(
      segments_of(facts_, partition, leader), [&](protocol::BatchView batch, const protocol::RecordView& record) {
        if (batch.is_control()) {
          const auto marker = protocol::read_marker(batch);
          if (!marker) return;
          for (const CopyId id : std::exchange(open[batch.producer_id()], {})) {
            markers_[id] = marker->is_commit ? Marker::committed : Marker::aborted;
          }
          return;
        }
        const CopyId id = facts_.find_copy(partition, record.offset, batch.leader_epoch());
        if (id == none || record.offset < leader.start) return;
        const Copy& copy = facts_.copies[id];
        if (events::content_hash(record.key) != facts_.records[copy.record].key_hash ||
            static_cast<ValueHash>(events::content_hash(record.value)) != facts_.sends[copy.send].value_hash) {
          altered_.push_back(id);
          return;
        }
        fates_[id] = record.offset < leader.high_watermark ? Fate::stored : Fate::uncommitted;
        if (batch.is_transactional()) open[batch.producer_id()].push_back(id);
      });
}

void FinalLogs::account_for_missing(PartitionId id, const ReplicaFacts* leader) {
  const PartitionFacts& partition = facts_.partitions[id];
  const Offset end = leader != nullptr ? leader->high_watermark : partition.committed.end();
  // A new leader may not have heard yet of what retention has deleted from the object store.
  const Offset own_start = leader != nullptr ? local_start_of(facts_, partition, *leader) : end;
  for (Offset offset = 0; offset < end; ++offset) {
    const Epoch epoch = leader != nullptr ? leader->log.epoch_at(offset) : LogEpochs::unknown;
    const CopyId copy = epoch != LogEpochs::unknown ? facts_.find_copy(partition, offset, epoch)
                                                    : facts_.committed_copy(partition, offset);
    if (copy == none) continue;
    if (fates_[copy] == Fate::gone) {
      const Removal* removal = partition.removal_of(offset);
      if (removal != nullptr && offset < own_start) {
        fates_[copy] = removal->is_on_request() ? Fate::deleted : Fate::expired;
        // Before 2.4 a leader forgot an open transaction with its records, and only a later one's marker showed.
        if (facts_.copies[copy].marked_at > removal->at && markers_[copy] != Marker::not_transactional)
          markers_[copy] = Marker::open;
      } else if (leader == nullptr) {
        fates_[copy] = partition.forgotten_by == none ? Fate::deleted : Fate::gone;
      } else if (offset < partition.compacted_to) {
        fates_[copy] = Fate::compacted;
      }
    }
    if (is_kept(copy)) logs_[id].push_back(copy);
  }
}

}  // namespace klamm::check
