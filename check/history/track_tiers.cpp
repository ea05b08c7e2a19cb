// What the object store holds, and that no replica deletes what it does not.
#include <algorithm>
#include <ranges>

#include "check/history/facts.h"
#include "protocol/records/batch.h"
#include "sim/disk.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// The checksum covers neither offsets nor epochs, so a damaged disk can have put anything there.
LogEpochs epochs_of_batches(sim::ByteSpan batches, Offset from, Offset to) {
  LogEpochs log;
  log.set_end(from);
  for (const protocol::BatchView batch : protocol::Batches{batches}) {
    if (batch.base_offset() >= log.end() && batch.base_offset() < batch.next_offset() && batch.next_offset() <= to)
      log.append(batch.base_offset(), batch.next_offset(), batch.leader_epoch());
  }
  log.set_end(to);
  return log;
}

// The first offset from there on that the store was never given as that log has it.
Offset first_never_stored(const TierFacts& tier, const LogEpochs& log, Offset offset) {
  for (Offset before = -1; before < offset;) {
    before = offset;
    for (const StoredSegment& segment : tier.segments) {
      if (segment.from <= offset && offset < segment.log.end()) offset = std::max(offset, segment.agreed_end(log));
    }
  }
  return offset;
}

// Two logs with the same epoch at an offset are the same up to there.
const LogEpochs* find_log_with(const PartitionFacts& partition, Offset offset, Epoch epoch) {
  if (partition.committed.epoch_at(offset) == epoch) return &partition.committed;
  for (const Term& term : partition.terms | std::views::reverse) {
    if (term.log.epoch_at(offset) == epoch) return &term.log;
  }
  return nullptr;
}

struct TierHandler {
  Facts& facts;
  const sim::Event& event;

  PartitionFacts& own_partition(sim::Name name) const { return facts.partitions[facts.partition_on(event.host, name)]; }

  ReplicaFacts& own_replica(PartitionFacts& partition) const {
    const auto own = std::ranges::find(partition.replicas, event.host, &ReplicaFacts::host);
    KLAMM_ASSERT(own != partition.replicas.end());
    return *own;
  }

  TierFacts& tier_of(sim::Name name, int64_t topic_id) const {
    PartitionId id = facts.partition_id(name);
    while (facts.partitions[id].topic_id != topic_id && facts.partitions[id].predecessor != none)
      id = facts.partitions[id].predecessor;
    return facts.partitions[id].tier;
  }

  void on(const events::ObjectStoreStarted& started) const {
    facts.clusters[started.cluster].store = event.host;
    facts.hosts[event.host].is_object_store = true;
  }

  void on(const events::TieringStarted& started) const { own_partition(started.partition).tier.is_used = true; }

  void on(const events::SegmentStored& stored) const {
    const sim::ByteSpan batches = facts.world.host(event.host).disk().inspect(facts.text_of(stored.path));
    tier_of(stored.partition, stored.topic_id)
        .segments.push_back({event.at, stored.path, stored.base_offset,
                             epochs_of_batches(batches, stored.base_offset, stored.end_offset), std::ssize(batches)});
  }

  void on(const events::StoredSegmentDeleted& deleted) const {
    for (StoredSegment& segment : tier_of(deleted.partition, deleted.topic_id).segments) {
      if (segment.path == deleted.path) segment.deleted_at = std::min(segment.deleted_at, event.at);
    }
  }

  void on(const events::LocalLogStartMoved& moved) const {
    PartitionFacts& partition = own_partition(moved.partition);
    ReplicaFacts& replica = own_replica(partition);
    replica.local_start = moved.start_offset;
    replica.size = moved.size;
    if (moved.from_offset == moved.start_offset) return;
    partition.tier.local_removals.push_back({event.at, event.host, moved.start_offset, false});
    const Offset missing =
        first_never_stored(partition.tier, replica.log, std::max(moved.from_offset, partition.removed_to()));
    if (missing >= moved.start_offset || !partition.exists()) return;
    facts.breaches.push_back({Metric::local_deletion_is_stored, event.at, event.host, facts.id_of(partition), missing,
                              moved.start_offset, replica.log.epoch_at(missing),
                              static_cast<int32_t>(partition.terms.size()) - 1});
  }

  void on(const events::LogRestartedFromStore& restarted) const {
    PartitionFacts& partition = own_partition(restarted.partition);
    ReplicaFacts& replica = own_replica(partition);
    replica.local_start = restarted.offset;
    // It is only truncating, to below its own files.
    if (replica.truncating) return;
    partition.tier.local_removals.push_back({event.at, event.host, restarted.offset, true});
    replica.log.set_end(0);
    if (const LogEpochs* log = find_log_with(partition, restarted.offset - 1, restarted.leader_epoch))
      replica.log.extend_from(*log, restarted.offset);
    replica.log.set_end(restarted.offset);
  }

  void on(const events::StoreAwaited& awaited) const {
    own_partition(awaited.partition)
        .tier.waits.push_back({event.at, event.host, awaited.use, awaited.outcome, sim::millis(awaited.waited_ms)});
  }
};

}  // namespace

bool track_tiers(Facts& facts, const sim::Event& event) {
  return dispatch<events::StoreAwaited, events::SegmentStored, events::LocalLogStartMoved, events::StoredSegmentDeleted,
                  events::LogRestartedFromStore, events::TieringStarted, events::ObjectStoreStarted>(
      event, TierHandler{facts, event});
}

}  // namespace klamm::check
