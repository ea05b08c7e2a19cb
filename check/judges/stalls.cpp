// Why a group has not read on.
#include "check/history/work_left.h"
#include "check/judges/judges.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// A group that was handed a record this recently is slow, not stopped.
constexpr sim::Duration recently = 2min;

Mechanism find_blocker(const Facts& facts, Evidence& evidence) {
  evidence.send = facts.copies[evidence.other].send;
  const Send& send = facts.sends[evidence.send];
  evidence.producer = send.producer;
  const bool committed = send.told == events::TransactionOutcome::committed;
  if (!committed && send.told != events::TransactionOutcome::aborted) return Mechanism::open_transaction;
  if (find_wrong_marker(facts, evidence.other, committed) == Mechanism::late_write)
    return Mechanism::hanging_transaction;
  // Its coordinator may still be at it.
  const bool is_completed =
      std::ranges::any_of(facts.transaction_ends_of(facts.producers[send.producer]), [&](const TransactionEnd& end) {
        return end.completed_at != never && end.completed_at > facts.copies[evidence.other].at;
      });
  return is_completed ? Mechanism::marker_missing : Mechanism::open_transaction;
}

// A producer of the group of which two transactions have timed out since the last that committed.
ProducerId keeps_timing_out(const Facts& facts, const GroupFacts& group) {
  for (ProducerId id = 0; id < std::ssize(facts.producers); ++id) {
    const ProducerFacts& producer = facts.producers[id];
    if (!producer.transactional() || std::ranges::find(group.hosts, producer.host) == group.hosts.end()) continue;

    sim::Instant last_commit = sim::Instant::min();
    for (const TransactionEnd& end : facts.transaction_ends_of(producer))
      last_commit = end.committed ? end.known_at() : last_commit;
    const auto is_later = [&](const ForcedAbort& abort) { return abort.at > last_commit; };
    if (std::ranges::count_if(facts.timeouts_of(producer), is_later) > 1) return id;
  }
  return none;
}

// One late poll is enough if the member that took over is still at the same work.
bool keeps_polling_late(const Facts& facts, const GroupFacts& group, const ConsumerFacts* owner) {
  const std::vector<Disruption>& late = group.disrupted_by(DisruptionKind::slow_poll);
  if (late.size() != 1) return late.size() > 1;
  if (owner == nullptr || facts.hosts[owner->host].backlog == 0) return false;
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const Progress& progress = group.progress.get(id);
    if (progress.handed_to == 0) continue;
    const CopyId next =
        next_to_read(facts, facts.partitions[id], std::max<Offset>(progress.committed, 0), progress.read_committed);
    if (next != none && facts.reading_of(group, facts.copies[next].record).first_handed_at < late.front().at &&
        group.copies.get(next).handed_at > late.front().at)
      return true;
  }
  return false;
}

// A host that loses power closes no connection.
FaultId silenced_leader(const Facts& facts, const PartitionFacts& partition, sim::Instant since) {
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    if (fault.kind == FaultKind::powered_off && fault.from >= since && partition.leader_at(fault.from) == fault.host)
      return id;
  }
  return none;
}

bool outwaits_store(const Facts& facts, const PartitionFacts& partition) {
  const std::vector<StoreWait>& waits = partition.tier.waits;
  return !waits.empty() && waits.back().outcome == events::StoreOutcome::timed_out &&
         facts.world.now() - waits.back().at < recently;
}

}  // namespace

Stalls::Stalls(const JudgeContext& judging, const GroupFacts& group) : judging_(judging), group_(group) {
  const Facts& facts = judging.facts;
  for (const sim::HostId host : group.hosts) ending_ = std::max(ending_, facts.hosts[host].last_ending);
  if (ending_ == none || facts.faults[ending_].kind != FaultKind::exited) return;
  for (SendId id = 0; id < std::ssize(facts.sends) && refused_output_ == none; ++id) {
    const Send& send = facts.sends[id];
    if (send.answer == Answer::failed && send.error == facts.faults[ending_].detail &&
        facts.producers[send.producer].ending == ending_)
      refused_output_ = id;
  }
}

Harm Stalls::at(Metric kind, CopyId next) const {
  const Facts& facts = judging_.facts;
  Evidence evidence = judging_.of_reading(group_, next);
  const auto by = [&](Mechanism mechanism) { return Harm{kind, mechanism, evidence}; };
  const PartitionFacts& partition = facts.partitions[evidence.partition];
  const Progress& progress = group_.progress.get(evidence.partition);
  const Reading reading = facts.reading_of(group_, evidence.record);
  const ConsumerFacts* owner = owner_of(facts, group_, evidence.partition);
  if (owner != nullptr) evidence.consumer = facts.id_of(*owner);

  if (reading.failures > 0 && !reading.dealt_with()) return by(Mechanism::poison_record);
  if (const ConsumerId taker = group_.fetching.copies.get(next).by; taker != none && group_.is_judged_by_fetches()) {
    evidence.consumer = taker;
    const std::vector<Disruption>& evictions = group_.disrupted_by(DisruptionKind::session_timeout);
    if (facts.consumers[taker].ending == none && !evictions.empty() &&
        facts.world.now() - evictions.back().at < recently)
      evidence.disruption = &evictions.back();
    return by(Mechanism::fetched_uncommitted);
  }
  if (!is_running(facts, group_)) {
    evidence.fault = ending_;
    if (refused_output_ != none) {
      evidence.send = refused_output_;
      evidence.producer = facts.sends[refused_output_].producer;
      return by(Mechanism::output_refused);
    }
    const bool is_too_large = ending_ != none && facts.text_of(facts.faults[ending_].detail) == "RECORD_TOO_LARGE";
    return by(is_too_large ? Mechanism::record_too_large : Mechanism::not_running);
  }
  for (const sim::HostId host : group_.hosts) {
    const FaultId dead_end = facts.dead_end_of(host, facts.world.now() - recently, facts.world.now());
    if (dead_end == none) continue;
    evidence.fault = dead_end;
    return by(Mechanism::dead_end);
  }
  if (progress.read_committed && facts.copies[next].offset >= partition.last_stable_offset) {
    evidence.other = facts.committed_copy(partition, partition.last_stable_offset);
    if (evidence.other != none) {
      const Mechanism mechanism = find_blocker(facts, evidence);
      return by(mechanism);
    }
  }
  if (const ProducerId producer = keeps_timing_out(facts, group_); producer != none) {
    evidence.producer = producer;
    return by(Mechanism::endless_aborts);
  }
  if (keeps_polling_late(facts, group_, owner)) return by(Mechanism::endless_rebalances);
  if (group_.is_judged_by_fetches() && progress.fetches_at >= 0) return by(Mechanism::never_fetched);
  if (owner == nullptr) return by(Mechanism::no_owner);
  if (facts.hosts[owner->host].backlog > 0 || facts.world.now() - progress.last_handed_at < recently)
    return by(Mechanism::too_slow);
  if (outwaits_store(facts, partition)) return by(Mechanism::store_too_slow);
  if (owner->is_real) return by(Mechanism::not_reported);
  evidence.fault = silenced_leader(facts, partition, progress.last_handed_at);
  return by(evidence.fault != none ? Mechanism::fetch_unanswered : Mechanism::fetch_returns_nothing);
}

}  // namespace klamm::check
