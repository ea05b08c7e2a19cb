// Compares the replicas' disks with one another, and the leader's with what was sent.
#include "check/explain/narrator.h"
#include "check/judges/disk_reader.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

bool same_bytes(const Segments& left, const Segments& right) {
  return std::ranges::equal(left, right, {}, sim::as_text, sim::as_text);
}

void compare_with_leader(const JudgeContext& judging, PartitionId id, const ReplicaFacts& leader) {
  const Facts& facts = judging.facts;
  const PartitionFacts& partition = facts.partitions[id];
  const Segments leader_segments = segments_of(facts, partition, leader);
  const Offset leader_local_start = local_start_of(facts, partition, leader);
  std::vector<int64_t> expected;
  std::vector<bool> counted_before;
  for (const ReplicaFacts& replica : partition.replicas) {
    const int64_t broker = facts.hosts[replica.host].broker;
    if (&replica == &leader || !replica.exists || !contains(partition.assigned, broker)) continue;
    const bool in_isr = contains(partition.isr, broker);
    if (!judging.settled && !in_isr) continue;
    const Segments segments = segments_of(facts, partition, replica);
    if (same_bytes(segments, leader_segments)) continue;
    if (expected.empty()) expected = read_contents(leader_segments, leader.high_watermark);
    counted_before.resize(expected.size());
    const std::vector<int64_t> found = read_contents(segments, std::min(leader.high_watermark, replica.log.end()));

    Offset first = -1;
    Offset last = -1;
    int64_t count = 0;
    const Offset from = std::max(leader.start, local_start_of(facts, partition, replica));
    for (Offset offset = from; offset < std::ssize(found); ++offset) {
      // What the object store lacks is judged with the final logs.
      if (offset < leader_local_start && expected[offset] == 0) continue;
      const bool cleaned = offset < partition.compacted_to && (found[offset] == 0 || expected[offset] == 0);
      if (found[offset] == expected[offset] || cleaned || counted_before[offset]) continue;
      counted_before[offset] = true;
      first = count++ == 0 ? offset : first;
      last = offset;
    }
    if (count == 0) continue;
    Evidence evidence{.partition = id, .host = replica.host, .offset = first};
    for (const Damage& damage : partition.damages) {
      if (damage.from <= first) evidence.fault = damage.fault;
    }
    const Mechanism mechanism = evidence.fault != none ? Mechanism::disk_damage
                                : in_isr               ? Mechanism::missed_truncation
                                                       : Mechanism::stale_replica;
    judging.findings.add({Metric::diverged, mechanism, evidence}, judging.scopes_in(id),
                         {facts.text_of(partition.name) + " " + Narrator::offsets(first, last + 1), count});
  }
}

}  // namespace

void judge_replicas(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    const ReplicaFacts* leader = partition.acting_leader();
    if (!partition.internal && partition.exists() && leader != nullptr) compare_with_leader(judging, id, *leader);
  }
  for (const CopyId id : judging.logs.altered()) {
    judging.findings.add({Metric::stored_as_sent, Mechanism::invariant, judging.of_copy(id)},
                         judging.scopes_of(facts.copies[id]));
  }
}

}  // namespace klamm::check
