// Finds what was still not moving when the time to settle ran out.
#include "check/history/fetching.h"
#include "check/history/work_left.h"
#include "check/judges/judges.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

void judge_leaderless(const JudgeContext& judging, PartitionId id) {
  const Facts& facts = judging.facts;
  const PartitionFacts& partition = facts.partitions[id];
  Evidence evidence{.partition = id, .full_disk = find_full_disk(facts, partition, facts.world.now())};
  if (evidence.full_disk != nullptr) evidence.host = evidence.full_disk->host;
  bool is_down = false;
  bool has_halted = false;
  for (const ReplicaFacts& replica : partition.replicas) {
    const HostFacts& host = facts.hosts[replica.host];
    if (!replica.exists || !host.is_ailing()) continue;
    is_down = true;
    has_halted |= host.halted_ahead_of_leader;
  }
  const Mechanism mechanism = has_halted                      ? Mechanism::follower_halts
                              : evidence.full_disk != nullptr ? Mechanism::disk_full
                              : is_down                       ? Mechanism::replicas_down
                                                              : Mechanism::no_election;
  judging.findings.add({Metric::stuck, mechanism, evidence}, judging.scopes_in(id), {facts.text_of(partition.name)});
}

// With every fault healed, a follower that is well must find its way back into the ISR.
void judge_followers(const JudgeContext& judging, PartitionId id) {
  const Facts& facts = judging.facts;
  const PartitionFacts& partition = facts.partitions[id];
  if (facts.hosts[partition.leader].directory_failed_at != never) return;
  for (const int32_t broker : partition.assigned) {
    const sim::HostId host = facts.broker_host(partition.cluster, broker);
    if (contains(partition.isr, broker) || host == sim::no_host || facts.hosts[host].is_ailing()) continue;
    const ReplicaFacts* replica = partition.replica_on(host);
    const Offset end = replica != nullptr ? replica->log.end() : Offset{0};
    return judging.findings.add(
        {Metric::replicas_catch_up, Mechanism::invariant, {.partition = id, .host = host, .offset = end}},
        judging.scopes_in(id), {facts.text_of(partition.name)});
  }
}

void judge_producer(const JudgeContext& judging, ProducerId id) {
  const Facts& facts = judging.facts;
  SendId oldest = 0;
  while (facts.sends[oldest].producer != id || facts.sends[oldest].answer != Answer::none) ++oldest;
  const sim::Name client = facts.producers[id].client;
  judging.findings.add({Metric::stuck, Mechanism::sends_unanswered, judging.of_send(oldest)}, {.client = client},
                       {facts.text_of(client)});
}

// The first record that a running group has yet to get through.
CopyId first_unread(const Facts& facts, const GroupFacts& group) {
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    const Progress& progress = group.progress.get(id);
    if (progress.client == sim::Name::none || !partition.exists() || partition.acting_leader() == nullptr) continue;
    if (group.is_judged_by_fetches()) {
      const CopyId uncommitted = first_uncommitted(facts, group, id);
      if (uncommitted != none && is_abandoned(facts, group, uncommitted)) return uncommitted;
      const Offset from = std::max(passed_by_fetches(progress), progress.fetched_to);
      if (const CopyId next = next_to_read(facts, partition, from, progress.read_committed); next != none) return next;
      continue;
    }
    const ConsumerFacts* owner = owner_of(facts, group, id);
    const bool is_idle = owner != nullptr && facts.hosts[owner->host].backlog == 0;
    const Offset from = is_idle ? owner->positions.get(id).next : std::max(progress.committed, progress.last_set);
    CopyId next = next_to_read(facts, partition, past_finished(facts, group, id, from), progress.read_committed);
    // A busy group may have finished more than it has committed; one that keeps losing its place never gets further.
    while (next != none && !is_idle && group.disrupted_by(DisruptionKind::slow_poll).empty() &&
           facts.reading_of(group, facts.copies[next].record).dealt_with()) {
      next = next_to_read(facts, partition, facts.copies[next].offset + 1, progress.read_committed);
    }
    if (next != none) return next;
  }
  return none;
}

void judge_group(const JudgeContext& judging, const GroupFacts& group) {
  const Facts& facts = judging.facts;
  const CopyId next = is_running(facts, group) && !group.is_queue ? first_unread(facts, group) : none;
  if (next == none) return;
  const PartitionId partition = facts.copies[next].partition;
  const Scopes scopes{.client = group.progress.get(partition).client, .topic = facts.partitions[partition].topic};
  judging.findings.add(Stalls{judging, group}.at(Metric::stuck, next), scopes, {facts.text_of(scopes.client)});
}

}  // namespace

const RoleChange* find_full_disk(const Facts& facts, const PartitionFacts& partition, sim::Instant at) {
  const Term* term = partition.term_at(at);
  for (auto change = facts.role_changes.rbegin(); change != facts.role_changes.rend() && term != nullptr; ++change) {
    if (change->kind != RoleChange::Kind::directory_full || change->at > at) continue;
    const ReplicaFacts* replica = partition.replica_on(change->host);
    const bool still_unled = term->leader == sim::no_host || (term->leader == change->host && term->at <= change->at);
    if (replica != nullptr && replica->directory == change->directory && still_unled) return &*change;
  }
  return nullptr;
}

void judge_progress(const JudgeContext& judging) {
  if (!judging.settled) return;
  const Facts& facts = judging.facts;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    if (!partition.exists()) continue;
    if (partition.acting_leader() != nullptr) {
      judge_followers(judging, id);
    } else if (!partition.internal) {
      judge_leaderless(judging, id);
    }
  }
  for (ProducerId id = 0; id < std::ssize(facts.producers); ++id) {
    if (awaits_answers(facts.producers[id])) judge_producer(judging, id);
  }
  for (const GroupFacts& group : facts.groups) judge_group(judging, group);
}

}  // namespace klamm::check
