// Whether each replica of a compacted log ends with every key's last value, and without those that were deleted.
#include "check/judges/disk_reader.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

// A later copy with the same key that the cleaner went by, and that is in no final log.
CopyId find_displacer(const JudgeContext& judging, const Copy& copy) {
  const Facts& facts = judging.facts;
  const PartitionFacts& partition = facts.partitions[copy.partition];
  const auto displaces = [&](CopyId id) {
    return !judging.logs.is_kept(id) && facts.records[facts.copies[id].record].key == facts.records[copy.record].key;
  };
  for (Offset offset = copy.offset + 1; offset < partition.compacted_to; ++offset) {
    if (const CopyId id = facts.find_copy_if(partition, offset, displaces); id != none) return id;
  }
  return none;
}

void judge_replica(const JudgeContext& judging, PartitionId id, const ReplicaFacts& replica) {
  const Facts& facts = judging.facts;
  const PartitionFacts& partition = facts.partitions[id];
  const std::vector<int64_t> contents = read_contents(segments_of(facts, partition, replica), replica.log.end());
  const auto is_due = [&](const Copy& copy) { return copy.offset >= replica.start && copy.offset < replica.log.end(); };
  std::set<CopyId> missed;
  for (const CopyId copy_id : judging.logs.log_of(id)) {
    const CopyId last_id = judging.logs.latest_of_key(copy_id);
    const Copy& copy = facts.copies[copy_id];
    if (last_id == none || !is_due(copy) || facts.sends[copy.send].value_hash == 0 ||
        !judging.logs.is_effective(copy_id))
      continue;
    const Copy& last = facts.copies[last_id];
    if (!is_due(last) || contents[last.offset] != 0) continue;
    Evidence evidence = judging.of_copy(last_id);
    evidence.host = replica.host;
    if (last_id == copy_id) {
      evidence.other = find_displacer(judging, copy);
      if (evidence.other != none) {
        const Copy& displacer = facts.copies[evidence.other];
        evidence.term = partition.first_without(displacer.offset, displacer.epoch, displacer.at);
      }
      judging.findings.add({Metric::compaction_keeps_latest, Mechanism::invariant, evidence}, judging.scopes_in(id));
    } else if (facts.sends[last.send].value_hash == 0 && contents[copy.offset] != 0 && missed.insert(last_id).second) {
      evidence.other = copy_id;
      judging.findings.add({Metric::tombstone_reaches_replicas, Mechanism::tombstone_missed, evidence},
                           judging.scopes_in(id));
      if (replica.host != partition.leader) continue;
      const Record& record = facts.records[last.record];
      judging.findings.add({Metric::stale_keys, Mechanism::tombstone_missed, evidence},
                           {.client = record.client, .topic = record.topic});
    }
  }
}

}  // namespace

void judge_compaction(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    if (partition.internal || !partition.exists() || partition.cleanings.empty()) continue;
    for (const ReplicaFacts& replica : partition.replicas) {
      if (replica.exists && contains(partition.isr, facts.hosts[replica.host].broker))
        judge_replica(judging, id, replica);
    }
  }
}

}  // namespace klamm::check
