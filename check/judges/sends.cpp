// Holds what each application was told against what the final logs hold.
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

void add_unnoticed(const JudgeContext& judging, const Evidence& evidence, const Scopes& scopes) {
  const Answer answer = judging.facts.records[evidence.record].acked_send != none
                            ? Answer::acked
                            : judging.facts.sends[evidence.send].answer;
  const Mechanism mechanism = answer == Answer::acked    ? Mechanism::acked
                              : answer == Answer::failed ? Mechanism::result_ignored
                                                         : Mechanism::no_result;
  judging.findings.add({Metric::unnoticed, mechanism, evidence}, scopes);
}

// A transactional pipeline's output that no committed transaction holds, though its group has committed past the input.
bool judge_missing_output(const JudgeContext& judging, RecordId id) {
  const Facts& facts = judging.facts;
  const FinalLogs& logs = judging.logs;
  const Record& record = facts.records[id];
  const Send& last = facts.sends[record.last_send];
  const ProducerFacts& producer = facts.producers[last.producer];
  const GroupId group_id = facts.hosts[producer.host].declared_group;
  if (last.input == none || !producer.transactional() || group_id == none) return false;
  const GroupFacts& group = facts.groups[group_id];
  const Copy& input = facts.copies[last.input];
  const Progress& progress = group.progress.get(input.partition);
  const bool may_be_gone =
      logs.fate(last.input) != Fate::stored || input.offset < facts.partitions[input.partition].compacted_to;
  if (input.offset >= progress.committed || may_be_gone) return false;
  // The application may do something else with a record that fails, or that it is handed again.
  const Reading reading = facts.reading_of(group, input.record);
  const bool was_handed_again = group.copies.get(last.input).handed_at > last.at;
  if (reading.failed_at != never || (was_handed_again && !reading.deduplicated)) return false;
  if (logs.find_copy(id, [&](CopyId copy) { return logs.is_kept(copy) && logs.marker(copy) == Marker::open; }) != none)
    return false;

  Evidence evidence = judging.of_send(record.last_send);
  evidence.copy = last.input;
  evidence.group = group_id;
  judging.findings.add({Metric::dropped, Mechanism::input_passed, evidence},
                       {.client = record.client, .topic = record.topic});
  if (was_handed_again || input.offset < progress.moved_to) return true;
  evidence.other = record.last_copy;
  const bool is_stored = evidence.other != none && logs.is_kept(evidence.other);
  const Mechanism how = is_stored ? find_wrong_marker(facts, evidence.other, true) : Mechanism::marker_missing;
  const bool is_late = how != Mechanism::marker_missing && last.told != events::TransactionOutcome::aborted;
  judging.findings.add({Metric::input_has_output, is_late ? how : Mechanism::invariant, evidence},
                       judging.scopes_in(input.partition, record.client));
  return true;
}

void judge_kept(const JudgeContext& judging, CopyId effective) {
  const Facts& facts = judging.facts;
  const Copy& copy = facts.copies[effective];
  const Record& record = facts.records[copy.record];
  if (record.reported == Answer::failed && facts.calls.carried_by(copy.record) == nullptr) {
    Evidence evidence = judging.of_copy(effective);
    if (facts.sends[record.last_send].answer == Answer::failed) evidence.send = record.last_send;
    judging.findings.add({Metric::ghosts, Mechanism::failed_yet_stored, evidence}, judging.scopes_of(copy));
  }
  if (record.acked_send == none || judging.logs.fate(effective) != Fate::expired) return;
  if (judging.logs.find_copy(copy.record, [&](CopyId id) { return judging.logs.fate(id) == Fate::stored; }) != none)
    return;
  const bool by_time =
      facts.partitions[copy.partition].removal_of(copy.offset)->reason == events::LogStartReason::retention_time;
  judging.findings.add(
      {Metric::expired, by_time ? Mechanism::retention_time : Mechanism::retention_size, judging.of_copy(effective)},
      judging.scopes_of(copy));
}

// Deleting a topic loses nothing, and undoes no loss.
bool lasted_until_deletion(const JudgeContext& judging, RecordId record) {
  return judging.logs.find_copy(record, [&](CopyId id) {
    const Copy& copy = judging.facts.copies[id];
    return judging.facts.partitions[copy.partition].first_without(copy.offset, copy.epoch, copy.at) == nullptr;
  }) != none;
}

// Whether a program's send that came to nothing leaves nobody short.
bool is_missed_by_nobody(const JudgeContext& judging, RecordId id) {
  const Facts& facts = judging.facts;
  const Record& record = facts.records[id];
  const Send& last = facts.sends[record.last_send];
  if (const Call* call = facts.calls.carried_by(id)) {
    // In the promised topic it is the call that is judged.
    if (call->topic == record.topic) return last.input == none || call->is_acked();
    return last.input == none && (!call->is_acked() || is_kept_in(judging, *call, record.topic));
  }
  const ProducerFacts& producer = facts.producers[last.producer];
  if (!producer.is_real || !facts.sources.has_programs()) return false;
  if (facts.is_of_framework(record.topic)) return true;
  // It has read its input again. Without an id, nothing shows whether it has then made this record anew.
  const HostFacts& host = facts.hosts[producer.host];
  return host.declared_group != none && last.input == none && record.name.producer == host.name &&
         last.transmissions > 0 &&
         std::ranges::any_of(facts.groups[host.declared_group].fetching.rereads,
                             [&](const auto& reread) { return reread.first <= last.at && last.at <= reread.second; });
}

void judge_record(const JudgeContext& judging, RecordId id) {
  const Facts& facts = judging.facts;
  const FinalLogs& logs = judging.logs;
  const CopyId effective = logs.find_copy(id, [&](CopyId copy) { return logs.is_kept_in_effect(copy); });
  if (effective != none) return judge_kept(judging, effective);

  const Record& record = facts.records[id];
  const Send& last = facts.sends[record.last_send];
  const auto has_copy = [&](Fate fate) {
    return logs.find_copy(id, [&](CopyId copy) { return logs.fate(copy) == fate; }) != none;
  };
  if (last.partition != none) {
    const PartitionFacts& partition = facts.partitions[last.partition];
    if (partition.exists() && partition.acting_leader() == nullptr) return;
    if (!partition.exists() && partition.forgotten_by == none && record.acked_send != none &&
        lasted_until_deletion(judging, id))
      return;
  }
  if (has_copy(Fate::unjudged)) return;
  const bool on_its_way =
      has_copy(Fate::uncommitted) || (last.answer == Answer::none && facts.producers[last.producer].live) ||
      (record.last_copy == none && facts.producers[last.producer].settings.acks == 0 && last.answer == Answer::acked);
  if (on_its_way && !judging.settled) return;

  Scopes scopes{.client = record.client, .topic = record.topic};
  if (record.acked_send != none) {
    const Harm loss = find_loss(judging, id);
    if (loss.evidence.partition != none) scopes.partition = facts.partitions[loss.evidence.partition].name;
    const Call* call = facts.calls.carried_by(id);
    if (call != nullptr && call->is_acked() && call->topic == record.topic && !is_kept_in(judging, *call, call->topic))
      scopes.host = call->name.producer;
    judging.findings.add(loss, scopes);
    return add_unnoticed(judging, loss.evidence, scopes);
  }
  if (is_missed_by_nobody(judging, id) || judge_missing_output(judging, id) || last.taken_over) return;
  // A record of an aborted transaction is where it should be, whether or not that is in a log.
  const bool rolled_back = last.told == events::TransactionOutcome::aborted &&
                           (last.answer != Answer::failed || last.failure == events::SendFailure::transaction_ended);
  if (rolled_back || logs.find_copy(id, [&](CopyId copy) { return logs.is_kept(copy); }) != none) return;
  const Harm drop = find_drop(judging, id);
  judging.findings.add(drop, scopes);
  if (!record.noticed) add_unnoticed(judging, drop.evidence, scopes);
}

}  // namespace

void judge_sends(const JudgeContext& judging) {
  for (RecordId id = 0; id < std::ssize(judging.facts.records); ++id) judge_record(judging, id);
}

}  // namespace klamm::check
