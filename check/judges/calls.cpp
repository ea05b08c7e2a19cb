// Holds what services answered their callers against what the final logs hold.
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

CopyId find_kept_copy(const JudgeContext& judging, const Call& call, sim::Name topic) {
  for (const RecordId record : call.records) {
    if (judging.facts.records[record].topic != topic) continue;
    const CopyId copy = judging.logs.find_copy(record, [&](CopyId id) { return judging.logs.is_kept_in_effect(id); });
    if (copy != none) return copy;
  }
  return none;
}

bool lacks_a_leader(const Facts& facts, sim::Name topic) {
  const auto found = facts.topics.find(topic);
  return found != facts.topics.end() && std::ranges::any_of(found->second.partitions, [&](PartitionId id) {
           return facts.partitions[id].exists() && facts.partitions[id].acting_leader() == nullptr;
         });
}

// Its server had sent a later call's record by then, so this one was not waiting for its turn.
bool was_passed_over(const Facts& facts, const Call& call, sim::Instant by) {
  return std::ranges::any_of(facts.calls.all, [&](const Call& later) {
    return later.server == call.server && later.at > call.ended_at + 1s && !later.records.empty() &&
           facts.sends[facts.records[later.records.front()].first_send].at < by;
  });
}

// The first end of the process that had the call, or else of one that might have been keeping it: a database, a relay.
FaultId find_ending(const Facts& facts, const Call& call) {
  FaultId other = none;
  for (FaultId id = 0; id < std::ssize(facts.faults); ++id) {
    const Fault& fault = facts.faults[id];
    const HostFacts& host = facts.hosts[fault.host];
    const bool ends = (is_process(fault.kind) && fault.kind != FaultKind::paused) || fault.kind == FaultKind::wiped;
    if (!ends || fault.from < call.at) continue;
    if (fault.host == call.server) return was_passed_over(facts, call, fault.from) ? other : id;
    const bool is_database =
        host.is_node() && host.broker < 0 && !facts.plain_text_of(host.name).starts_with("controller");
    if (other == none && is_database && fault.kind != FaultKind::finished && fault.kind != FaultKind::exited)
      other = id;
  }
  return other;
}

// Only the first harm of a finding is put into words. `explained` has the callers whose first has been.
void judge_call(const JudgeContext& judging, CallId id, std::set<sim::HostId>& explained) {
  const Facts& facts = judging.facts;
  const Call& call = facts.calls.all[id];
  if (call.topic == sim::Name::none) return;
  const Scopes scopes{.client = call.name.producer, .topic = call.topic};
  if (const CopyId kept = find_kept_copy(judging, call, call.topic); kept != none) {
    Evidence evidence = judging.of_copy(kept);
    evidence.call = id;
    if (call.has_failed()) judging.findings.add({Metric::ghosts, Mechanism::failed_yet_stored, evidence}, scopes);
    return;
  }
  if (!call.is_acked() || !judging.settled || lacks_a_leader(facts, call.topic)) return;

  Evidence evidence;
  for (const RecordId record : call.records) {
    if (facts.records[record].topic != call.topic) continue;
    // The service did its part, and judge_sends says how Kafka lost it.
    if (facts.records[record].acked_send != none) return;
    evidence = judging.of_send(facts.records[record].last_send);
  }
  const bool was_sent = evidence.send != none;
  const bool is_first_unsent = !was_sent && explained.insert(call.caller).second;
  evidence.call = id;
  evidence.fault = was_sent          ? facts.producers[evidence.producer].ending
                   : is_first_unsent ? find_ending(facts, call)
                                     : none;
  judging.findings.add({Metric::lost, was_sent ? Mechanism::answered_unstored : Mechanism::answered_unsent, evidence},
                       scopes);
  judging.findings.add({Metric::unnoticed, Mechanism::acked, evidence}, scopes);
}

}  // namespace

bool is_kept_in(const JudgeContext& judging, const Call& call, sim::Name topic) {
  return find_kept_copy(judging, call, topic) != none;
}

void judge_calls(const JudgeContext& judging) {
  std::set<sim::HostId> explained;
  for (CallId id = 0; id < std::ssize(judging.facts.calls.all); ++id) judge_call(judging, id, explained);
}

}  // namespace klamm::check
