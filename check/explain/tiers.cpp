#include "check/explain/tiers.h"

#include <fmt/core.h>

#include "sim/text/figures.h"

namespace klamm::check {
namespace {

FaultId last_store_fault(const Facts& facts, const PartitionFacts& partition, sim::Instant from, sim::Instant to) {
  const sim::HostId store = facts.clusters.at(partition.cluster).store;
  FaultId last = none;
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    const bool is_of_store = fault.host == store || (fault.kind == FaultKind::blocked && fault.peer == store);
    if (is_of_store && fault.kind != FaultKind::clock_skewed && fault.from <= to && fault.until >= from) last = id;
  }
  return last;
}

// Whether the group's consumers would ask one broker for both in one fetch.
bool is_fetched_with(const Facts& facts, const GroupFacts& group, PartitionId id, PartitionId other) {
  return id == other || std::ranges::any_of(facts.consumers, [&](const ConsumerFacts& consumer) {
           return consumer.group == facts.id_of(group) && consumer.positions.get(id).last_handed != none &&
                  (consumer.positions.get(other).owned || consumer.positions.get(other).last_handed != none);
         });
}

}  // namespace

const std::string& name_of_store(const Facts& facts, const PartitionFacts& partition) {
  return Narrator{facts}.host(facts.clusters.at(partition.cluster).store);
}

FaultId store_fault_behind(const Facts& facts, const RoleChange& full_disk) {
  for (const PartitionFacts& partition : facts.partitions) {
    const ReplicaFacts* replica = partition.tier.is_used ? partition.replica_on(full_disk.host) : nullptr;
    if (replica == nullptr || replica->directory != full_disk.directory) continue;
    sim::Instant shrank_at = sim::Instant::min();
    for (const LocalRemoval& removal : partition.tier.local_removals) {
      if (removal.host == full_disk.host && removal.at <= full_disk.at) shrank_at = removal.at;
    }
    if (const FaultId id = last_store_fault(facts, partition, shrank_at, full_disk.at); id != none) return id;
  }
  return none;
}

std::optional<StoreDelay> explain_store_delay(const Facts& facts, const GroupFacts& group, PartitionId id,
                                              sim::Instant from, sim::Instant to) {
  const Narrator say{facts};
  const PartitionFacts& delayed = facts.partitions[id];
  for (PartitionId read = 0; read < std::ssize(facts.partitions); ++read) {
    const PartitionFacts& partition = facts.partitions[read];
    if (partition.tier.waits.empty() || !is_fetched_with(facts, group, id, read)) continue;
    int64_t reads = 0;
    int64_t late = 0;
    int64_t failed = 0;
    sim::Duration waited{};
    sim::Instant first = never;
    sim::Instant last = from;
    for (const StoreWait& wait : partition.tier.waits) {
      if (wait.use != events::StoreUse::read || wait.at < from || wait.at > to) continue;
      if (read != id && wait.host != delayed.leader_at(wait.at)) continue;
      ++reads;
      late += wait.outcome == events::StoreOutcome::timed_out ? 1 : 0;
      failed += wait.outcome == events::StoreOutcome::failed ? 1 : 0;
      waited += std::min(wait.length, wait.at - from);
      first = std::min(first, std::max(from, wait.at - wait.length));
      last = wait.at;
    }
    const bool starves = read == id && 2 * (late + failed) > reads;
    if (reads == 0 || 2 * (starves ? last - first : waited) < to - from) continue;
    const std::string& store = name_of_store(facts, partition);
    const std::string because = say.because(last_store_fault(facts, partition, from, to));
    if (!starves) {
      return StoreDelay{false, fmt::format("each fetch waited for {} to give {}{}{}", store,
                                           read == id ? "the records before it" : "old records of ",
                                           read == id ? "" : say.name(partition.name), because)};
    }
    return StoreDelay{true, fmt::format("it was only in {}, and {} there {}{}", store, counted(late + failed, "read"),
                                        late > failed ? "took longer than a fetch waits" : "failed", because)};
  }
  return std::nullopt;
}

}  // namespace klamm::check
