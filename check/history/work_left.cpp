#include "check/history/work_left.h"

#include <algorithm>

#include "check/history/fetching.h"
#include "check/history/queues.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

bool will_be_handed(const Facts& facts, const PartitionFacts& partition, const Copy& copy, bool read_committed) {
  const Send& send = facts.sends[copy.send];
  const bool may_be_cleaned = copy.offset < partition.compacted_to;
  if (may_be_cleaned && send.value_hash == 0) return false;
  if (copy.marker == Marker::aborted) return !read_committed && !may_be_cleaned;
  return copy.marker != Marker::open || !read_committed || send.told == events::TransactionOutcome::committed;
}

// What it read last has been truncated, and it will go back as soon as it hears from the new leader.
bool has_yet_to_rewind(const Facts& facts, const ConsumerFacts& consumer, PartitionId id) {
  const Position& position = consumer.positions.get(id);
  const PartitionFacts& partition = facts.partitions[id];
  const ReplicaFacts* leader = partition.acting_leader();
  if (leader == nullptr) return false;
  // It may yet find out that its position is of another topic.
  if (position.is_inherited) return position.next > 0 && leader->log.end() > 0;
  const bool checks = facts.has_rule(protocol::Rule::consumer_detects_truncation, partition.cluster, consumer.host,
                                     {.since = facts.world.now()});
  if (position.last_handed != none) {
    const Copy& last = facts.copies[position.last_handed];
    return position.next > leader->log.end() || (checks && !leader->log.holds(last.offset, last.epoch));
  }
  if (position.source != events::PositionSource::committed) return false;
  // A commit carries the epoch of the record before it.
  const Progress& progress = facts.groups[consumer.group].progress.get(id);
  const bool has_epoch = checks && position.next == progress.handed_to && progress.handed_epoch >= 0;
  return position.next > (has_epoch ? leader->log.end_of(progress.handed_epoch) : leader->log.end());
}

}  // namespace

bool is_replicated(const Facts& facts, const PartitionFacts& partition) {
  const ReplicaFacts* leader = partition.acting_leader();
  if (leader == nullptr || partition.isr.size() < partition.assigned.size() ||
      leader->high_watermark < leader->log.end())
    return false;
  return std::ranges::all_of(partition.replicas, [&](const ReplicaFacts& replica) {
    const HostFacts& host = facts.hosts[replica.host];
    return !contains(partition.assigned, host.broker) ||
           (host.is_up() && replica.open && replica.log.end() == leader->log.end());
  });
}

bool awaits_marker(const Facts& facts, const PartitionFacts& partition) {
  return std::ranges::any_of(partition.open_transactions, [&](const auto& open) {
    const CopyId id = open.second.back();
    const Copy& copy = facts.copies[id];
    const Send& send = facts.sends[copy.send];
    // Only the end of a real client's transaction shows that it is done with it.
    const ProducerFacts& producer = facts.producers[send.producer];
    const bool is_under_way = producer.live && producer.is_real;
    return (is_under_way || send.told == events::TransactionOutcome::committed) &&
           facts.committed_copy(partition, copy.offset) == id;
  });
}

// The wire does not show when a client gives a record up.
bool awaits_answers(const ProducerFacts& producer) {
  return producer.live && producer.unanswered > 0 && !producer.is_real;
}

bool is_outstanding(const Facts& facts, const Call& call) {
  if (call.ended_at == never) {
    const HostFacts& caller = facts.hosts[call.caller];
    return caller.running && (caller.last_ending == none || facts.time_of(caller.last_ending) < call.at);
  }
  return call.is_promised() && std::ranges::none_of(call.records, [&](RecordId id) {
           const Record record = facts.records[id];
           if (record.topic != call.topic) return false;
           for (CopyId next = record.last_copy; next != none; next = facts.copies[next].earlier_of_record) {
             const Copy copy = facts.copies[next];
             if (copy.readable_at != never && copy.marker != Marker::aborted && copy.marker != Marker::open)
               return true;
           }
           return record.acked_send != none;
         });
}

bool is_running(const Facts& facts, const GroupFacts& group) {
  return !group.live_consumers.empty() ||
         std::ranges::any_of(group.hosts, [&](sim::HostId id) { return facts.hosts[id].running; });
}

bool is_stable(const Facts& facts, const GroupFacts& group) {
  if (group.is_queue) return has_all_at_work(facts, group);
  const auto joins = [&](ConsumerId id) { return !facts.hosts[facts.consumers[id].host].assigns_by_hand; };
  if (group.state != events::GroupState::stable) return false;
  if (group.members > 0) return group.members == std::ranges::count_if(group.live_consumers, joins);
  // The members of the consumer protocol may go uncounted. Each that comes or goes unsettles the group, in the end.
  const auto is_news = [&](ConsumerId id) { return joins(id) && facts.consumers[id].started_at >= group.state_since; };
  const std::vector<Disruption>& deaths = group.disrupted_by(DisruptionKind::died);
  return std::ranges::none_of(group.live_consumers, is_news) &&
         (deaths.empty() || deaths.back().at < group.state_since);
}

const ConsumerFacts* owner_of(const Facts& facts, const GroupFacts& group, PartitionId partition) {
  const ConsumerFacts* owner = nullptr;
  Offset furthest = -1;
  for (const ConsumerId id : group.live_consumers) {
    const Position& position = facts.consumers[id].positions.get(partition);
    if (!position.owned || position.next <= furthest) continue;
    owner = &facts.consumers[id];
    furthest = position.next;
  }
  return owner;
}

CopyId next_to_read(const Facts& facts, const PartitionFacts& partition, Offset from, bool read_committed) {
  const ReplicaFacts* leader = partition.replica_on(partition.leader);
  for (Offset offset = std::max(from, leader != nullptr ? leader->start : Offset{0});
       offset < partition.committed.end(); ++offset) {
    const CopyId id = facts.committed_copy(partition, offset);
    if (id != none && will_be_handed(facts, partition, facts.copies[id], read_committed)) return id;
  }
  return none;
}

bool has_caught_up(const Facts& facts, const GroupFacts& group) {
  if (group.is_queue) return is_drained(facts, group);
  if (has_own_records_left(facts, group)) return false;
  if (group.is_judged_by_fetches()) return has_fetched_all(facts, group);
  for (const ConsumerId id : group.live_consumers) {
    if (facts.hosts[facts.consumers[id].host].backlog > 0) return false;
  }
  for (PartitionId id = 0; id < static_cast<PartitionId>(facts.partitions.size()); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    const Progress& progress = group.progress.get(id);
    if (progress.client == sim::Name::none || !partition.exists()) continue;
    // Only an owner's position counts: whoever takes a partition over may have to read it all again.
    const ConsumerFacts* owner = owner_of(facts, group, id);
    const Offset from = owner != nullptr ? past_finished(facts, group, id, owner->positions.get(id).next) : Offset{0};
    if (next_to_read(facts, partition, from, progress.read_committed) != none) return false;
    if (owner != nullptr && has_yet_to_rewind(facts, *owner, id)) return false;
    // A position below the log start has yet to be reset, past records that were never read.
    const ReplicaFacts* leader = partition.replica_on(partition.leader);
    if (leader != nullptr && from < leader->start && progress.handed_to < leader->start &&
        facts.committed_copy(partition, std::max(from, progress.handed_to)) != none) {
      return false;
    }
  }
  return true;
}

}  // namespace klamm::check
