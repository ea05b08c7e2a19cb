#include "check/history/queues.h"

#include <fmt/core.h>

#include "check/history/work_left.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// For the write that follows an expired lock, and the fetch that follows that.
constexpr sim::Duration time_to_return = 5s;

sim::Instant end_of_hold(const Facts& facts, const QueueFacts& queue, const Handout& handout) {
  return handout.later != none ? queue.handouts[handout.later].at : facts.world.now();
}

// The first fault in that time that ended a process of the host.
FaultId first_ending(const Facts& facts, sim::HostId host, sim::Instant from, sim::Instant to) {
  const auto found = std::ranges::find_if(facts.faults, [&](const Fault& fault) {
    return fault.host == host && is_process(fault.kind) && fault.kind != FaultKind::paused && fault.until > from &&
           fault.from <= to;
  });
  return found != facts.faults.end() ? static_cast<FaultId>(found - facts.faults.begin()) : none;
}

// When the broker that handed it out lost its locks, with its leadership or its process.
sim::Instant end_of_leader(const Facts& facts, const Handout& handout) {
  sim::Instant end = facts.time_of(first_ending(facts, handout.broker, handout.at, never));
  for (const Term& term : facts.partitions[facts.copies[handout.copy].partition].terms) {
    if (term.epoch > handout.leader_epoch && term.leader != handout.broker) end = std::min(end, term.at);
  }
  return end;
}

}  // namespace

PartitionId partition_for(const Facts& facts, sim::Name topic, int64_t hash) {
  const auto found = facts.topics.find(topic);
  if (found == facts.topics.end() || found->second.partitions.empty()) return none;
  const std::string name = fmt::format("{}-{}", facts.text_of(topic), hash % std::ssize(found->second.partitions));
  return facts.partition_ids.get(facts.world.names().find(name));
}

PartitionId state_partition_of(const Facts& facts, const QueuePartition& partition) {
  return partition_for(facts, partition.state_topic, partition.state_key);
}

bool is_judged_by_acknowledgements(const Facts& facts, const GroupFacts& group) {
  if (!group.is_queue || !facts.queue_of(group).is_real) return false;
  return facts.sources.has_programs() ? !group.fetching.reports_its_work
                                      : facts.queue_of(group).as_reported.get(Metric::processed) == 0;
}

bool is_closed(const QueueFacts& queue, CopyId copy) {
  const HandoutId id = queue.latest.get(copy);
  if (id == none) return false;
  const Handout& last = queue.handouts[id];
  return last.confirmed_at != never && (last.was_finished_with() || last.count >= queue.limit);
}

bool is_behind(const Facts& facts, const QueueFacts& queue, CopyId copy) {
  if (is_closed(queue, copy)) return true;
  const Copy known = facts.copies[copy];
  const PartitionFacts& log = facts.partitions[known.partition];
  if (queue.reads_committed && known.offset >= log.last_stable_offset) return false;
  const QueuePartition& partition = queue.partitions.get(known.partition);
  const sim::Instant from = std::max(partition.empty_from, known.readable_at);
  return from != never && partition.empty_to - from >= queue.lock + time_to_return;
}

CopyId next_in_queue(const Facts& facts, const QueueFacts& queue, PartitionId id, Offset from) {
  const PartitionFacts& partition = facts.partitions[id];
  Offset open_from = queue.partitions.get(id).open_from;
  // Other records have taken the offsets that an election cut.
  for (const Term& term : partition.terms) {
    if (term.cuts()) open_from = std::min(open_from, term.cut_from);
  }
  CopyId next = next_to_read(facts, partition, std::max(from, open_from), queue.reads_committed);
  while (next != none && is_behind(facts, queue, next))
    next = next_to_read(facts, partition, facts.copies[next].offset + 1, queue.reads_committed);
  return next;
}

bool is_drained(const Facts& facts, const GroupFacts& group) {
  for (const ConsumerId id : group.live_consumers) {
    if (facts.hosts[facts.consumers[id].host].backlog > 0) return false;
  }
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    if (group.progress.get(id).client != sim::Name::none && facts.partitions[id].exists() &&
        next_in_queue(facts, facts.queue_of(group), id) != none)
      return false;
  }
  return true;
}

bool has_all_at_work(const Facts& facts, const GroupFacts& group) {
  const auto is_at_work = [&](ConsumerId id) { return facts.queue_of(group).assigned.contains(id); };
  const auto has_its_consumer = [&](sim::HostId host) {
    const auto is_on_it = [&](ConsumerId id) { return facts.consumers[id].host == host; };
    return !facts.hosts[host].running || std::ranges::any_of(group.live_consumers, is_on_it);
  };
  return !group.live_consumers.empty() && std::ranges::all_of(group.live_consumers, is_at_work) &&
         std::ranges::all_of(group.hosts, has_its_consumer);
}

bool was_handed_out(const Facts& facts, const QueueFacts& queue, RecordId record) {
  CopyId id = facts.records[record].last_copy;
  while (id != none && queue.latest.get(id) == none) id = facts.copies[id].earlier_of_record;
  return id != none;
}

FaultId end_of_holder(const Facts& facts, const QueueFacts& queue, const Handout& handout) {
  return first_ending(facts, handout.holder, handout.at, end_of_hold(facts, queue, handout));
}

Mechanism why_returned(const Facts& facts, const QueueFacts& queue, const Handout& handout) {
  const sim::Instant end = end_of_hold(facts, queue, handout);
  const bool is_in_time = handout.acknowledged_at < handout.unlocked_by;
  if (is_in_time && !handout.was_finished_with()) return Mechanism::released;
  if (handout.confirmed_at < end && queue.reset_at <= end && queue.last_reset_at >= handout.confirmed_at)
    return Mechanism::offset_moved;
  const sim::Instant leader_ended = end_of_leader(facts, handout);
  if (is_in_time && handout.confirmed_at != never) {
    const bool is_from_deposed =
        handout.later != none && queue.handouts[handout.later].leader_epoch < handout.leader_epoch;
    return is_from_deposed ? Mechanism::leader_changed : Mechanism::state_lost;
  }
  // Whichever came first.
  const sim::Instant holder_ended = is_in_time ? never : facts.time_of(end_of_holder(facts, queue, handout));
  const sim::Instant expired = is_in_time || handout.locked_until > end ? never : handout.unlocked_by;
  const sim::Instant first = std::min({holder_ended, expired, leader_ended <= end ? leader_ended : never});
  if (first == never) return Mechanism::acknowledgement_lost;
  return first == holder_ended ? Mechanism::crash
         : first == expired    ? Mechanism::lock_expired
                               : Mechanism::leader_changed;
}

}  // namespace klamm::check
