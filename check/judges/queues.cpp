// Finds the records that a share group got past unfinished, has yet to get through, or finished more than once.
#include "check/history/queues.h"

#include "check/history/work_left.h"
#include "check/judges/judges.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// A group that was handed a record this recently is slow, not stopped.
constexpr sim::Duration lately = 2min;

class QueueJudge {
 public:
  QueueJudge(const JudgeContext& judging, const GroupFacts& group)
      : judging_(judging), group_(group), stalls_(judging, group) {}

  void judge() {
    for (RecordId record = 0; record < std::ssize(facts_.records); ++record) judge_unfinished(record);
    if (judging_.settled && is_running(facts_, group_)) judge_progress();
    if (by_acknowledgements_) return judge_acceptances();
    for (const Repeat& repeat : group_.repeats) judge_repeat(repeat);
    for (const Inversion& inversion : group_.inversions) {
      Evidence evidence = of(inversion.copy, none);
      evidence.consumer = inversion.consumer;
      evidence.other = inversion.overtaken_by;
      evidence.at = inversion.at;
      add({Metric::out_of_order, Mechanism::shared_out, evidence});
    }
  }

 private:
  Evidence of(CopyId copy, HandoutId handout) const {
    Evidence evidence = judging_.of_reading(group_, copy, handout != none ? queue_.handouts[handout].consumer : none);
    evidence.of_queue = true;
    evidence.handout = handout;
    return evidence;
  }

  sim::Name reader_of(const Evidence& evidence) const {
    return evidence.consumer != none ? facts_.consumers[evidence.consumer].client
                                     : group_.progress.get(evidence.partition).client;
  }

  void add(const Harm& harm) const {
    judging_.findings.add(harm, judging_.scopes_in(harm.evidence.partition, reader_of(harm.evidence)));
  }

  // The last hold on the copy of which that is true.
  template <class Test>
  HandoutId find_handout(CopyId copy, Test test) const {
    HandoutId id = queue_.latest.get(copy);
    while (id != none && !test(queue_.handouts[id])) id = queue_.handouts[id].earlier;
    return id;
  }

  bool is_finished(RecordId record) const {
    if (!by_acknowledgements_) return facts_.reading_of(group_, record).dealt_with();
    const auto is_accepted = [&](CopyId id) { return find_handout(id, std::mem_fn(&Handout::was_accepted)) != none; };
    return logs_.find_copy(record, is_accepted) != none;
  }

  bool is_wanted(CopyId id) const {
    const Copy copy = facts_.copies[id];
    const bool is_hidden =
        queue_.reads_committed && copy.offset >= facts_.partitions[copy.partition].last_stable_offset;
    return group_.progress.get(copy.partition).client != sim::Name::none && copy.readable_at != never &&
           logs_.fate(id) != Fate::unjudged && logs_.is_effective(id) &&
           facts_.sends[copy.send].told != events::TransactionOutcome::aborted &&
           !(is_hidden && logs_.fate(id) == Fate::stored);
  }

  // A group that no longer runs has not shown that its leader has nothing left, so this goes by what it was told.
  bool is_passed(CopyId id) const {
    if (logs_.fate(id) != Fate::stored || is_behind(facts_, queue_, id)) return true;
    const Copy copy = facts_.copies[id];
    const HandoutId last = queue_.latest.get(id);
    if (last == none) {
      const QueuePartition& partition = queue_.partitions.get(copy.partition);
      // With by_duration it may have started among the older records.
      return !queue_.starts_at_earliest && partition.first_asked_at != never &&
             copy.readable_at < partition.first_asked_at && copy.offset < partition.first_kept;
    }
    const Handout& handout = queue_.handouts[last];
    if (is_running(facts_, group_)) return false;
    return handout.count >= queue_.limit ||
           (handout.was_finished_with() && handout.refused_with == protocol::ErrorCode::none);
  }

  void judge_unfinished(RecordId record) {
    if (is_finished(record)) return;
    const CopyId ahead = logs_.find_copy(record, [&](CopyId id) { return is_wanted(id) && !is_passed(id); });
    if (ahead != none) {
      Harm harm = stall_at(Metric::unprocessed, ahead);
      harm.evidence.record = record;
      return judging_.findings.add(
          harm, judging_.scopes_in(harm.evidence.partition, group_.progress.get(harm.evidence.partition).client));
    }
    const CopyId behind = logs_.find_copy(record, [&](CopyId id) { return is_wanted(id) && !may_be_compacted(id); });
    if (behind != none) add(find_skip(behind));
  }

  // Each replica compacts by itself, so the one that the group read from may have been ahead of the last leader.
  bool may_be_compacted(CopyId id) const {
    const Copy copy = facts_.copies[id];
    if (logs_.fate(id) == Fate::compacted) return true;
    return copy.offset < facts_.partitions[copy.partition].compacted_to && queue_.latest.get(id) == none &&
           (logs_.latest_of_key(id) != id || facts_.sends[copy.send].value_hash == 0);
  }

  Harm find_skip(CopyId id) const {
    const Copy copy = facts_.copies[id];
    const HandoutId ended = find_handout(id, std::mem_fn(&Handout::was_finished_with));
    const HandoutId last = queue_.latest.get(id);
    Evidence evidence = of(id, last);
    const auto by = [&](Mechanism mechanism) { return Harm{Metric::skipped, mechanism, evidence}; };
    const int64_t deliveries = last != none ? queue_.handouts[last].count : 0;
    if (ended != none && (ended == last || deliveries < queue_.limit)) {
      evidence = of(id, ended);
      return by(queue_.handouts[ended].was_accepted() ? Mechanism::accepted_unfinished : Mechanism::rejected);
    }
    if (deliveries >= queue_.limit) return by(Mechanism::delivery_limit);
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    if (!logs_.is_kept(id)) return by(Mechanism::lost_unread);
    if (partition.removal_of(copy.offset) != nullptr) return by(Mechanism::removed_unread);
    if (partition.deleted_at != never) return by(Mechanism::lost_unread);
    // Where it starts is kept only with the first acknowledgement, so a new leader may start it at the end again.
    if (!queue_.starts_at_earliest && copy.offset < queue_.partitions.get(copy.partition).first_kept)
      return by(Mechanism::started_at_end);
    if (queue_.reset_at != never) return by(Mechanism::offset_moved);
    for (const Term& term : partition.terms) {
      if (term.cuts_offset(copy.offset)) evidence.term = &term;
    }
    if (evidence.term != nullptr) return by(Mechanism::offset_reused);
    if (deliveries + queue_.lost_fetches >= queue_.limit) return by(Mechanism::delivery_limit);
    return by(Mechanism::never_delivered);
  }

  // The partition's first unfinished record explains the others.
  Harm stall_at(Metric kind, CopyId next) {
    const PartitionId id = facts_.copies[next].partition;
    const auto [known, is_new] =
        stalls_by_partition_.try_emplace(id, Harm{kind, Mechanism::not_served, of(next, none)});
    Harm& harm = known->second;
    const auto is_busy = [&](ConsumerId each) { return facts_.hosts[facts_.consumers[each].host].backlog > 0; };
    const sim::Instant last = queue_.partitions.get(id).last_delivered_at;
    const bool is_blocked =
        queue_.reads_committed && facts_.copies[next].offset >= facts_.partitions[id].last_stable_offset;
    if (is_new && (is_blocked || !is_running(facts_, group_))) {
      harm = stalls_.at(kind, next);
    } else if (is_new && (std::ranges::any_of(group_.live_consumers, is_busy) ||
                          (last != never && facts_.world.now() - last < lately))) {
      harm.mechanism = Mechanism::too_slow;
      harm.evidence.of_queue = false;
    }
    return {kind, harm.mechanism, harm.evidence};
  }

  void judge_progress() {
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) {
      const PartitionFacts& partition = facts_.partitions[id];
      const sim::Name client = group_.progress.get(id).client;
      if (client == sim::Name::none || !partition.exists() || partition.acting_leader() == nullptr) continue;
      CopyId next = next_in_queue(facts_, queue_, id);
      while (next != none && (is_finished(facts_.copies[next].record) || is_passed(next)))
        next = next_in_queue(facts_, queue_, id, facts_.copies[next].offset + 1);
      if (next == none) continue;
      return judging_.findings.add(stall_at(Metric::stuck, next), {.client = client, .topic = partition.topic},
                                   {facts_.text_of(client)});
    }
  }

  void add_repeat(Evidence evidence, bool reprocessed, bool repeated) const {
    const Mechanism mechanism = evidence.copy != evidence.other && !reprocessed ? Mechanism::stored_twice
                                : evidence.handout != none
                                    ? why_returned(facts_, queue_, queue_.handouts[evidence.handout])
                                    : Mechanism::read_again;
    evidence.of_queue = mechanism != Mechanism::read_again;
    if (reprocessed) add({Metric::reprocessed, mechanism, evidence});
    if (repeated) add({Metric::repeated, mechanism, evidence});
  }

  // Of the two holds in which it was finished, the earlier should have been the last.
  void judge_repeat(const Repeat& repeat) const {
    const auto hold_of = [&](ConsumerId consumer, sim::Instant by) {
      return find_handout(repeat.copy, [&](const Handout& each) { return each.consumer == consumer && each.at <= by; });
    };
    HandoutId culprit = none;
    if (repeat.same_offset) {
      const HandoutId again = hold_of(repeat.consumer, repeat.at);
      const HandoutId first =
          hold_of(repeat.earlier_by, facts_.reading_of(group_, facts_.copies[repeat.copy].record).finished_at);
      culprit = first != none && first != again ? std::min(first, again) : none;
      if (culprit == none && again != none) culprit = queue_.handouts[again].earlier;
    }
    Evidence evidence = of(repeat.copy, culprit);
    evidence.consumer = repeat.consumer;
    evidence.other = repeat.earlier;
    evidence.at = repeat.at;
    add_repeat(evidence, repeat.same_offset, repeat.first_at_any_offset);
  }

  // A client that closes in good order gives back only what it has not begun on.
  bool may_have_finished(const Handout& handout) const {
    if (handout.acknowledged) return handout.was_accepted();
    const auto closed = queue_.closed.find(handout.session);
    return handout.later != none && (closed == queue_.closed.end() || closed->second > handout.unlocked_by);
  }

  // Its figures take the place of those from the odd record that the client has named.
  void judge_acceptances() const {
    Tally& tally = judging_.findings.tally();
    tally.subtract(queue_.as_reported);
    std::map<RecordId, HandoutId> first_of_record;
    std::map<CopyId, HandoutId> first_of_copy;
    std::set<RecordId> repeated;
    std::set<RecordId> reprocessed;
    for (HandoutId id = 0; id < std::ssize(queue_.handouts); ++id) {
      const Handout& handout = queue_.handouts[id];
      const Copy copy = facts_.copies[handout.copy];
      if (handout.consumer == none || group_.progress.get(copy.partition).client == sim::Name::none ||
          !may_have_finished(handout) || !is_finished(copy.record))
        continue;
      Scopes scopes = judging_.scopes_in(copy.partition, facts_.consumers[handout.consumer].client);
      scopes.host = facts_.hosts[handout.holder].name;
      tally.add(Metric::processed, scopes);
      const HandoutId at_offset = first_of_copy.try_emplace(handout.copy, id).first->second;
      const HandoutId anywhere = first_of_record.try_emplace(copy.record, id).first->second;
      const bool is_reprocessed = at_offset != id && reprocessed.insert(copy.record).second;
      const bool is_repeated = anywhere != id && repeated.insert(copy.record).second;
      if (is_reprocessed) tally.add(Metric::reprocessed, scopes);
      if (is_repeated) tally.add(Metric::repeated, scopes);
      if (!is_reprocessed && !is_repeated) continue;
      Evidence evidence = of(handout.copy, is_reprocessed ? at_offset : none);
      evidence.consumer = handout.consumer;
      evidence.other = queue_.handouts[anywhere].copy;
      evidence.at = handout.at;
      add_repeat(evidence, is_reprocessed, is_repeated);
    }
  }

  const JudgeContext& judging_;
  const GroupFacts& group_;
  const Facts& facts_ = judging_.facts;
  const FinalLogs& logs_ = judging_.logs;
  const QueueFacts& queue_ = facts_.queue_of(group_);
  const bool by_acknowledgements_ = is_judged_by_acknowledgements(facts_, group_);
  Stalls stalls_;
  std::map<PartitionId, Harm> stalls_by_partition_;
};

}  // namespace

void judge_queues(const JudgeContext& judging) {
  for (const GroupFacts& group : judging.facts.groups) {
    if (group.is_queue && !group.subscriptions.empty()) QueueJudge{judging, group}.judge();
  }
}

}  // namespace klamm::check
