// Finds the records that a group passed without finishing, has yet to reach, or should never have been handed.
#include "check/history/fetching.h"
#include "check/history/rules_in_force.h"
#include "check/history/work_left.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

using events::PositionSource;

class GroupJudge {
 public:
  // `missed` has the records already counted for a group of the same id, on the other side of a mirror.
  GroupJudge(const JudgeContext& judging, const GroupFacts& group, std::set<RecordId>& missed)
      : judging_(judging),
        facts_(judging.facts),
        logs_(judging.logs),
        group_(group),
        stalls_(judging, group),
        missed_(missed) {
    is_real_ = std::ranges::any_of(facts_.consumers, [&](const ConsumerFacts& consumer) {
      return &facts_.groups[consumer.group] == &group && consumer.is_real;
    });
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) passed_.push_back(passed_in(id));
    if (group.is_mirror) note_copied();
  }

  void judge() {
    for (RecordId record = 0; record < std::ssize(facts_.records); ++record) {
      if (!by_fetches_) judge_aborted(record);
      if (!group_.is_queue) judge_unfinished(record);
    }
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) {
      if (!facts_.partitions[id].cleanings.empty() && !is_real_ && !group_.is_queue) judge_tombstones(id);
    }
  }

 private:
  // A mirror's work is its output, even if it died before it could say so.
  void note_copied() {
    for (CopyId id = 0; id < std::ssize(facts_.copies); ++id) {
      const Send& send = facts_.sends[facts_.copies[id].send];
      if (send.input == none || !logs_.is_kept_in_effect(id)) continue;
      if (std::ranges::count(group_.hosts, facts_.producers[send.producer].host) > 0)
        copied_[facts_.copies[send.input].record] = 1;
    }
  }

  // Where the group would go on from: an idle owner's position, or else what it committed or last started from.
  Offset passed_in(PartitionId id) const {
    const ConsumerFacts* owner = owner_of(facts_, group_, id);
    const Progress& progress = group_.progress.get(id);
    if (by_fetches_) return passed_by_fetches(progress);
    if (owner != nullptr && facts_.hosts[owner->host].backlog == 0)
      return once_checked(id, owner->positions.get(id).next, std::max(progress.last_set_at, progress.last_handed_at));
    return std::max(once_checked(id, progress.committed, progress.committed_at),
                    once_checked(id, progress.last_set, progress.last_set_at));
  }

  // A consumer that takes up an offset from before an election goes back to where its epoch ends (KIP-320).
  Offset once_checked(PartitionId id, Offset offset, sim::Instant since) const {
    const PartitionFacts& partition = facts_.partitions[id];
    if (is_real_) return offset;
    const Offset epoch_end = partition.committed.end_of(group_.progress.get(id).handed_epoch);
    for (const Term& term : partition.terms) {
      const auto checks = [&](sim::HostId host) { return knows_epochs(partition, host, {.since = term.at}); };
      if (term.cuts() && term.at > since && std::ranges::all_of(group_.hosts, checks))
        offset = std::min(offset, std::max(term.cut_from, epoch_end));
    }
    return offset;
  }

  bool is_wanted(CopyId id) const {
    const Copy& copy = facts_.copies[id];
    return group_.progress.get(copy.partition).client != sim::Name::none && copy.readable_at != never &&
           logs_.fate(id) != Fate::unjudged && logs_.is_effective(id) &&
           facts_.sends[copy.send].told != events::TransactionOutcome::aborted;
  }

  void add(const Harm& harm) const {
    const Evidence& evidence = harm.evidence;
    const bool was_handed = evidence.consumer != none && harm.kind != Metric::unprocessed;
    judging_.findings.add(
        harm, judging_.scopes_in(evidence.partition, was_handed ? facts_.consumers[evidence.consumer].client
                                                                : group_.progress.get(evidence.partition).client));
  }

  void add_once(const Harm& harm, RecordId record) {
    if (!facts_.has_mirrors || missed_.insert(facts_.before_mirroring(record)).second) add(harm);
  }

  void judge_unfinished(RecordId record) {
    const Reading reading = facts_.reading_of(group_, record);
    if (const CopyId fetched = by_fetches_ ? fetched_copy(facts_, group_, record) : none; fetched != none)
      return judge_fetched(fetched);
    if (reading.dealt_with() || copied_.get(record) != 0) return;
    const CopyId ahead = logs_.find_copy(record, [&](CopyId id) {
      const Copy& copy = facts_.copies[id];
      return is_wanted(id) && copy.offset >= passed_[copy.partition] && logs_.fate(id) == Fate::stored;
    });
    if (ahead != none && !reading.given_up) return judge_unprocessed(ahead);
    const CopyId behind = logs_.find_copy(record, [&](CopyId id) {
      const Copy& copy = facts_.copies[id];
      return is_wanted(id) &&
             (reading.given_up || (copy.offset < passed_[copy.partition] && !may_be_compacted(id, reading)));
    });
    if (behind != none) add_once(find_skip(behind, reading), record);
  }

  void judge_fetched(CopyId id) {
    const Copy copy = facts_.copies[id];
    if (!judging_.settled || !is_wanted(id) || logs_.fate(id) != Fate::stored) return;
    const auto [entry, is_new] = abandoned_.try_emplace(copy.partition, none);
    if (is_new) {
      const CopyId first = first_uncommitted(facts_, group_, copy.partition);
      if (first != none && is_abandoned(facts_, group_, first)) entry->second = first;
    }
    if (entry->second == none || copy.offset < facts_.copies[entry->second].offset) return;
    Harm harm = stalls_.at(Metric::unprocessed, entry->second);
    harm.evidence.record = copy.record;
    add(harm);
  }

  // Each replica compacts by itself, so the one that the group read from may have been ahead of the last leader.
  bool may_be_compacted(CopyId id, const Reading& reading) const {
    if (logs_.fate(id) == Fate::compacted) return true;
    const Copy& copy = facts_.copies[id];
    if (copy.offset >= facts_.partitions[copy.partition].compacted_to || reading.handed_to != none ||
        jump_over(copy) != nullptr)
      return false;
    return logs_.latest_of_key(id) != id || facts_.sends[copy.send].value_hash == 0;
  }

  void judge_unprocessed(CopyId id) {
    const Copy& copy = facts_.copies[id];
    if (group_.progress.get(copy.partition).read_committed &&
        copy.offset >= facts_.partitions[copy.partition].last_stable_offset)
      return;
    // The partition's first unread record explains those behind it.
    auto stall = first_stalls_.find(copy.partition);
    if (stall == first_stalls_.end())
      stall = first_stalls_.emplace(copy.partition, stalls_.at(Metric::unprocessed, id)).first;
    Harm harm = stall->second;
    harm.evidence.record = copy.record;
    add_once(harm, copy.record);
  }

  const Jump* jump_over(const Copy& copy) const {
    const std::vector<Jump>& jumps = group_.progress.get(copy.partition).jumps;
    const auto jump = std::ranges::find_if(
        jumps, [&](const Jump& past) { return past.from <= copy.offset && copy.offset < past.to; });
    return jump != jumps.end() ? &*jump : nullptr;
  }

  // The deleted partition of the same name in which the group had come beyond that offset.
  const PartitionFacts* inherited_from(const Copy& copy, const Jump* jump) const {
    const PartitionId old = facts_.partitions[copy.partition].predecessor;
    if (old == none) return nullptr;
    const Progress& progress = group_.progress.get(old);
    const Offset reached = std::max(
        {progress.handed_to, progress.last_set, progress.committed, group_.progress.get(copy.partition).inherited});
    const bool is_kept_over =
        jump == nullptr ||
        (jump->to <= reached && (jump->source == PositionSource::committed || jump->source == PositionSource::seek));
    return copy.offset < reached && is_kept_over ? &facts_.partitions[old] : nullptr;
  }

  bool poll_passed_over(const Copy& copy, GroupId group) const {
    return std::ranges::any_of(facts_.breaches, [&](const Breach& breach) {
      return breach.invariant == Metric::poll_follows_position && breach.group == group &&
             breach.partition == copy.partition && breach.required <= copy.offset && copy.offset < breach.found;
    });
  }

  Harm find_skip(CopyId id, const Reading& reading) const {
    const Copy& copy = facts_.copies[id];
    Evidence evidence = judging_.of_reading(group_, id, reading.handed_to);
    const auto by = [&](Mechanism mechanism) { return Harm{Metric::skipped, mechanism, evidence}; };
    const Jump* jump = evidence.jump = jump_over(copy);
    const bool came_by = jump == nullptr || jump->source == PositionSource::committed;
    if (reading.given_up) return by(Mechanism::error_swallowed);
    if (poll_passed_over(copy, evidence.group)) return by(Mechanism::gap);
    if (const PartitionFacts* old = reading.handed_to == none ? inherited_from(copy, jump) : nullptr) {
      evidence.at = old->deleted_at;
      return by(Mechanism::topic_recreated);
    }
    // Whether a real client was handed the record is not known, so this is never Kafka's fault.
    if (is_real_ && logs_.is_kept(id) && came_by)
      return by(by_fetches_ ? Mechanism::never_fetched : Mechanism::not_reported);
    if (reading.handed_to != none && came_by) return by(Mechanism::committed_unfinished);
    if (came_by && logs_.fate(id) == Fate::gone) return by(Mechanism::lost_unread);
    if (jump != nullptr) return by(mechanism_of(*jump, copy));
    const Progress& progress = group_.progress.get(copy.partition);
    if (copy.offset >= progress.handed_to && copy.offset < progress.committed) return by(Mechanism::offset_moved);
    if (!logs_.is_kept(id)) return by(Mechanism::lost_unread);
    const Mechanism mechanism = find_gap(evidence);
    const bool came_too_late =
        mechanism == Mechanism::missed_truncation && was_removed_before_return(copy, *evidence.term);
    return by(came_too_late ? Mechanism::removed_unread : mechanism);
  }

  // The record was gone before the group read on in that leader's log. A leader forgets its epochs with their records
  // (LeaderEpochFileCache.truncateFromStart), so it then says that the old epoch ended where the log starts.
  bool was_removed_before_return(const Copy& copy, const Term& term) const {
    const Removal* removal = facts_.partitions[copy.partition].removal_of(copy.offset);
    const auto was_handed_before = [&](CopyId id) {
      const CopyReading& reading = group_.copies.get(id);
      return facts_.copies[id].epoch >= term.epoch && reading.handed_to != none && reading.handed_at < removal->at;
    };
    return removal != nullptr && std::ranges::none_of(logs_.log_of(copy.partition), was_handed_before);
  }

  Mechanism mechanism_of(const Jump& jump, const Copy& copy) const {
    const Removal* removal = facts_.partitions[copy.partition].removal_of(copy.offset);
    if (removal != nullptr && removal->at <= jump.at) return Mechanism::removed_unread;
    if (jump.source == PositionSource::out_of_range) return Mechanism::out_of_range;
    if (jump.source != PositionSource::no_committed_offset) return Mechanism::offset_moved;
    const Expiry& expiry = group_.progress.get(copy.partition).expiry;
    if (expiry.at > jump.at) return Mechanism::started_at_end;
    return expiry.had_members ? Mechanism::offsets_expired_in_live_group : Mechanism::offsets_expired;
  }

  // A consumer takes any answer that fits its offset, also the old leader's after it has checked its position with the
  // new one (FetchCollector).
  bool took_late_answer(const Copy& copy, const Term& term) const {
    const auto was_handed_late = [&](CopyId id) {
      const CopyReading& reading = group_.copies.get(id);
      return reading.handed_to != none && reading.handed_at >= term.at && facts_.copies[id].epoch < term.epoch;
    };
    return facts_.find_copy_if(facts_.partitions[copy.partition], copy.offset, was_handed_late) != none;
  }

  // The consumer read on from one offset to the next, and the record was not there when it came by.
  Mechanism find_gap(Evidence& evidence) const {
    const Copy& copy = facts_.copies[evidence.copy];
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    evidence.host = group_.hosts.empty() ? sim::no_host : group_.hosts.front();
    const Reach reach = reach_of_cut_position(facts_, partition, copy.offset);
    for (const sim::HostId host : group_.hosts) {
      if (!knows_epochs(partition, host, reach)) evidence.host = host;
    }
    const Term* without = nullptr;
    for (const Term& term : partition.terms) {
      if (term.begun && term.follows(copy.epoch, copy.at) && !term.log.holds(copy.offset, copy.epoch)) without = &term;
      if (term.cuts_offset(copy.offset)) evidence.term = &term;
    }
    if (evidence.term == nullptr) return Mechanism::gap;
    // A consumer compares only where its epoch ended. That cannot tell it of records that a second election put back.
    if (without != nullptr) {
      evidence.term = without;
      return Mechanism::came_back;
    }
    return knows_epochs(partition, evidence.host, reach) && took_late_answer(copy, *evidence.term)
               ? Mechanism::late_fetch
               : Mechanism::missed_truncation;
  }

  bool knows_epochs(const PartitionFacts& partition, sim::HostId host, const Reach& reach) const {
    return facts_.has_rule(protocol::Rule::consumer_detects_truncation, partition.cluster, host, reach) &&
           (host == sim::no_host || facts_.hosts[host].commit != events::CommitMode::external);
  }

  // The group holds a value of a key, and has gone past that key's tombstone without being handed it.
  void judge_tombstones(PartitionId partition) const {
    std::set<CopyId> missed;
    for (const CopyId id : logs_.log_of(partition)) {
      const CopyId last = logs_.latest_of_key(id);
      const ConsumerId holder = group_.copies.get(id).finished_by;
      if (last == none || last == id || holder == none || facts_.sends[facts_.copies[id].send].value_hash == 0)
        continue;
      const Copy& tombstone = facts_.copies[last];
      const bool was_passed =
          tombstone.offset < std::min(passed_[partition], facts_.partitions[partition].compacted_to) &&
          jump_over(tombstone) == nullptr;
      if (facts_.sends[tombstone.send].value_hash != 0 || !was_passed ||
          facts_.reading_of(group_, tombstone.record).handed_to != none)
        continue;
      if (!missed.insert(last).second) continue;
      Evidence evidence = judging_.of_reading(group_, last, holder);
      evidence.other = id;
      const Mechanism gap = find_gap(evidence);
      add({Metric::tombstone_reaches_consumers, gap == Mechanism::gap ? Mechanism::tombstone_missed : gap, evidence});
    }
  }

  void judge_aborted(RecordId record) const {
    if (!facts_.producers[facts_.sends[facts_.records[record].first_send].producer].transactional()) return;
    const CopyId id = logs_.find_copy(record, [&](CopyId copy) {
      const auto told = facts_.sends[facts_.copies[copy].send].told;
      const bool aborted = told == events::TransactionOutcome::aborted ||
                           (told != events::TransactionOutcome::committed && logs_.marker(copy) == Marker::aborted);
      return aborted && group_.copies.get(copy).handed_to != none;
    });
    if (id == none) return;
    Evidence evidence = judging_.of_copy(id);
    evidence.consumer = group_.copies.get(id).handed_to;
    evidence.group = facts_.consumers[evidence.consumer].group;
    const bool reads_committed = group_.is_queue ? facts_.queue_of(group_).reads_committed
                                                 : facts_.consumers[evidence.consumer].settings.read_committed != 0;
    const Mechanism mechanism = !reads_committed                      ? Mechanism::read_uncommitted
                                : logs_.marker(id) == Marker::aborted ? Mechanism::abort_ignored
                                                                      : find_wrong_marker(facts_, id, false);
    add({Metric::aborted_reads, mechanism, evidence});
  }

  const JudgeContext& judging_;
  const Facts& facts_;
  const FinalLogs& logs_;
  const GroupFacts& group_;
  Stalls stalls_;
  std::set<RecordId>& missed_;
  bool is_real_ = false;
  bool by_fetches_ = group_.is_judged_by_fetches();
  std::map<PartitionId, CopyId> abandoned_;  // the first
  std::vector<Offset> passed_;               // by partition
  Table<uint8_t> copied_;                    // by record
  std::map<PartitionId, Harm> first_stalls_;
};

}  // namespace

void judge_reading(const JudgeContext& judging) {
  std::map<GroupId, std::set<RecordId>> missed;
  // A group that has moved to another cluster is judged there first.
  for (const bool running : {true, false}) {
    for (const GroupFacts& group : judging.facts.groups) {
      if (!group.subscriptions.empty() && is_running(judging.facts, group) == running)
        GroupJudge{judging, group, missed[group.home]}.judge();
    }
  }
}

}  // namespace klamm::check
