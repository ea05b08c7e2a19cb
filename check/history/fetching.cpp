#include "check/history/fetching.h"

#include "check/history/work_left.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// No client waits this long for the answer to a fetch, and Streams commits twice as often.
constexpr sim::Duration longest_lull = 1min;
// For a program that has never asked for a committed offset, and so will hardly commit one.
constexpr sim::Duration lull_without_commits = 10s;
constexpr int32_t fetches_of_a_loop = 4;

// A running member has come back for more since it was last given any.
bool is_attended(const Facts& facts, const GroupFacts& group, PartitionId partition) {
  return std::ranges::any_of(group.live_consumers, [&](ConsumerId id) {
    const ConsumerFacts& consumer = facts.consumers[id];
    return consumer.positions.get(partition).is_fetched && consumer.last_fetch_sent >= consumer.last_batch_fetched &&
           facts.world.now() - consumer.last_fetch_sent < longest_lull;
  });
}

bool has_had_time_to_commit(const Facts& facts, const GroupFacts& group, PartitionId partition) {
  return std::ranges::all_of(group.live_consumers, [&](ConsumerId id) {
    const ConsumerFacts& consumer = facts.consumers[id];
    const sim::Duration lull = consumer.positions.get(partition).owned ? longest_lull : lull_without_commits;
    return facts.world.now() - consumer.last_batch_fetched >= lull;
  });
}

}  // namespace

CopyId fetched_copy(const Facts& facts, const GroupFacts& group, RecordId record) {
  CopyId id = facts.records[record].last_copy;
  while (id != none && group.fetching.copies.get(id).by == none) id = facts.copies[id].earlier_of_record;
  return id;
}

Offset passed_by_fetches(const Progress& progress) {
  return std::max({progress.committed, progress.fetches_at, Offset{0}});
}

CopyId first_uncommitted(const Facts& facts, const GroupFacts& group, PartitionId partition) {
  const Progress& progress = group.progress.get(partition);
  if (progress.fetched_from < 0) return none;
  const CopyId id = next_to_read(facts, facts.partitions[partition],
                                 std::max(progress.committed, progress.fetched_from), progress.read_committed);
  return id != none && group.fetching.copies.get(id).by != none ? id : none;
}

bool is_abandoned(const Facts& facts, const GroupFacts& group, CopyId uncommitted) {
  const Fetched fetched = group.fetching.copies.get(uncommitted);
  if (fetched.times >= fetches_of_a_loop && facts.world.now() - fetched.at < longest_lull) return true;
  if (is_attended(facts, group, facts.copies[uncommitted].partition)) return false;
  if (group.fetching.commits) return true;
  // One that keeps its offsets elsewhere, or none, owes no commit when it ends.
  const FaultId ending = facts.consumers[fetched.by].ending;
  if (ending == none) return true;
  return facts.faults[ending].kind != FaultKind::finished && facts.faults[ending].kind != FaultKind::stopped;
}

bool has_fetched_all(const Facts& facts, const GroupFacts& group) {
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const Progress& progress = group.progress.get(id);
    if (progress.client == sim::Name::none || !facts.partitions[id].exists()) continue;
    if (next_to_read(facts, facts.partitions[id], passed_by_fetches(progress), progress.read_committed) != none)
      return false;
    const CopyId uncommitted = first_uncommitted(facts, group, id);
    if (uncommitted == none) continue;
    if (group.fetching.commits || is_abandoned(facts, group, uncommitted) || !has_had_time_to_commit(facts, group, id))
      return false;
  }
  return true;
}

Offset past_finished(const Facts& facts, const GroupFacts& group, PartitionId partition, Offset from) {
  const Progress& progress = group.progress.get(partition);
  while (progress.fetched_from >= 0 && from < progress.committed) {
    const CopyId id = next_to_read(facts, facts.partitions[partition], from, progress.read_committed);
    if (id == none) break;
    const Copy copy = facts.copies[id];
    if (copy.offset >= progress.committed || !facts.reading_of(group, copy.record).dealt_with()) break;
    from = copy.offset + 1;
  }
  return from;
}

bool has_own_records_left(const Facts& facts, const GroupFacts& group) {
  if (group.fetching.copy_count == 0) return false;
  return std::ranges::any_of(facts.partitions, [&](const PartitionFacts& partition) {
    const Progress& progress = group.progress.get(facts.id_of(partition));
    return progress.fetches_at >= 0 && partition.exists() && !partition.compacted &&
           facts.is_of_framework(partition.topic) && next_to_read(facts, partition, progress.committed, true) != none;
  });
}

bool seems_silent(const Facts& facts, const GroupFacts& group) {
  return group.is_judged_by_fetches() &&
         facts.world.now() - group.fetching.first_at >= (group.fetching.commits ? 1s : lull_without_commits);
}

}  // namespace klamm::check
