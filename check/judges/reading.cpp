// Finds the records that a group passed without finishing, has yet to reach, or should never have been handed.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/history/work_left.h"
#include "check/judges/judges.h"
#include "protocol/events/outside.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

using events::CommitMode;
using events::PositionSource;

class GroupJudge {
 public:
  GroupJudge(const Trial& trial, const GroupFacts& group)
      : trial_(trial), facts_(trial.facts), say_(trial.say), group_(group) {
    for (PartitionId id = 0; id < std::ssize(facts_.partitions); ++id) passed_.push_back(passed_in(id));
    is_outside_ = std::any_of(facts_.consumers.begin(), facts_.consumers.end(), [&](const ConsumerFacts& consumer) {
      return &facts_.groups[consumer.group] == &group && events::is_outside(consumer.settings);
    });
  }

  void judge(RecordId record) {
    const Reading& reading = group_.readings.get(record);
    judge_aborted(record);
    if (reading.dealt_with()) return;
    const FinalLogs& logs = trial_.logs;
    const CopyId ahead = logs.find_copy(record, [&](CopyId id) {
      const Copy& copy = facts_.copies[id];
      return is_wanted(id) && copy.offset >= passed_[copy.partition] && logs.fate(id) == Fate::stored;
    });
    if (ahead != none && !reading.given_up) return file_unprocessed(ahead);
    const CopyId behind = logs.find_copy(record, [&](CopyId id) {
      const Copy& copy = facts_.copies[id];
      const bool replaced = logs.fate(id) == Fate::compacted && !reading.given_up;
      return is_wanted(id) && (reading.given_up || copy.offset < passed_[copy.partition]) && !replaced;
    });
    if (behind != none) file_skipped(facts_.copies[behind], reading);
  }

 private:
  // Where the group would go on from: an idle owner's position, or else what it committed or last started from.
  int64_t passed_in(PartitionId id) const {
    const ConsumerFacts* owner = owner_of(facts_, group_, id);
    if (owner != nullptr && facts_.hosts[owner->host].backlog == 0) return owner->positions.get(id).next;
    const Progress& progress = group_.progress.get(id);
    return std::max(progress.committed, progress.last_set);
  }

  bool is_wanted(CopyId id) const {
    const Copy& copy = facts_.copies[id];
    return group_.progress.get(copy.partition).client != sim::Name::none && copy.readable_at != never &&
           trial_.logs.fate(id) != Fate::unjudged && trial_.logs.is_effective(id) &&
           facts_.sends[copy.send].told != events::TransactionOutcome::aborted;
  }

  Scopes scopes_of(const Copy& copy, ConsumerId consumer = none) const {
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    const sim::Name client =
        consumer != none ? facts_.consumers[consumer].client : group_.progress.get(copy.partition).client;
    return {.client = client, .topic = partition.topic, .partition = partition.name};
  }

  void file_unprocessed(CopyId id) {
    const Copy& copy = facts_.copies[id];
    const bool held_back = group_.progress.get(copy.partition).read_committed &&
                           copy.offset >= facts_.partitions[copy.partition].last_stable_offset;
    if (held_back) return;
    // The partition's first unread record explains those behind it.
    auto stall = stalls_.find(copy.partition);
    if (stall == stalls_.end()) stall = stalls_.emplace(copy.partition, explain_stall(trial_, group_, id)).first;
    trial_.book.file(Metric::unprocessed, {stall->second.mechanism.name}, scopes_of(copy), {copy.record},
                     [&] { return stall->second.explanation; });
  }

  template <class Explain>
  void skipped(const Copy& copy, Mechanism mechanism, Explain explain) const {
    const Scopes scopes = scopes_of(copy, group_.readings.get(copy.record).handed_to);
    trial_.book.file(Metric::skipped, mechanism, scopes, {copy.record},
                     [&] { return explain(say_.record(copy.record), say_.name(scopes.client)); });
  }

  std::string advice_on_moved_offset(const Copy& copy) const {
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    for (const PartitionFacts& earlier : facts_.partitions) {
      if (earlier.name != partition.name || earlier.deleted_at > copy.at) continue;
      return fmt::format(
          "{} was deleted at {} and made again, and an offset in the old one was used in the new. Stop a "
          "topic's consumers before deleting it.",
          say_.name(partition.topic), say_.at(earlier.deleted_at));
    }
    return "Move a group's offsets forward only past records that it no longer needs.";
  }

  void file_skipped(const Copy& copy, const Reading& reading) const {
    const Progress& progress = group_.progress.get(copy.partition);
    const auto jump = std::partition_point(progress.jumps.begin(), progress.jumps.end(),
                                           [&](const Jump& past) { return past.to <= copy.offset; });
    const bool jumped = jump != progress.jumps.end() && jump->from <= copy.offset;
    if (reading.given_up) return skipped_after_error(copy, reading);
    const bool is_kept = trial_.logs.is_kept(static_cast<CopyId>(&copy - facts_.copies.data()));
    if (is_outside_ && is_kept && (!jumped || jump->source == PositionSource::committed))
      return skipped_unreported(copy);
    if (reading.handed_to != none && (!jumped || jump->source == PositionSource::committed)) {
      return skipped_by_commit(copy, reading);
    }
    if (jumped) return skipped_by_jump(copy, *jump);
    if (copy.offset >= progress.handed_to && copy.offset < progress.committed) {
      return skipped(copy, {"offset-moved"}, [&](const std::string& name, const std::string& client) {
        return Explanation{fmt::format("the committed offset of {} was moved to {}, past {} at {}", client,
                                       progress.committed, name, trial_.place_of(copy)),
                           advice_on_moved_offset(copy)};
      });
    }
    if (!is_kept) return skipped_as_lost(copy);
    skipped_in_passing(copy);
  }

  // Whether a real client was handed the record is not known, so this is never Kafka's fault.
  void skipped_unreported(const Copy& copy) const {
    skipped(copy, {"not-reported"}, [&](const std::string& name, const std::string& client) {
      return Explanation{
          fmt::format("{} went past {} at {}, and never reported it as processed", client, name, trial_.place_of(copy)),
          "Commit after the work, and retry a record that fails before going on."};
    });
  }

  void skipped_after_error(const Copy& copy, const Reading& reading) const {
    const ConsumerFacts& consumer = facts_.consumers[reading.handed_to];
    skipped(copy, {"error-swallowed"}, [&](const std::string& name, const std::string& /*client*/) {
      return Explanation{
          fmt::format(
              "{} failed on {} at {}{} and went on; poll() does not return a record again, and the next {} covered it",
              say_.host(consumer.host), name, say_.at(reading.failed_at),
              reading.failures > 0 ? fmt::format(" ({} attempts)", reading.failures + 1) : "",
              consumer.settings.auto_commit != 0 ? "auto-commit" : "commit"),
          "Seek back to a failed record and retry with a backoff, or move it to a dead-letter topic, before committing "
          "past it."};
    });
  }

  void skipped_by_commit(const Copy& copy, const Reading& reading) const {
    const ConsumerFacts& consumer = facts_.consumers[reading.handed_to];
    const std::optional<CommitMode> mode = facts_.hosts[consumer.host].commit;
    skipped(copy, {"committed-unfinished"}, [&](const std::string& name, const std::string& client) {
      const std::string_view how = mode == CommitMode::queued ? "it was committed while it waited in the workers' queue"
                                   : mode == CommitMode::before         ? "it was committed before the work"
                                   : consumer.settings.auto_commit != 0 ? "auto-commit covered it, finished or not"
                                                                        : "a commit covered it before it was finished";
      return Explanation{
          fmt::format("{} was handed to {} at {}, and {}{}", name, say_.host(consumer.host),
                      say_.at(reading.first_handed_at), how,
                      consumer.ending == none ? "" : "; " + say_.fault(consumer.ending)),
          mode == CommitMode::queued
              ? "Bound the queue, pause the partitions while it is full, and commit only what is finished."
          : consumer.settings.auto_commit == 0
              ? fmt::format("Have {} commit after the work.", client)
              : fmt::format("Set enable.auto.commit=false on {}, and commit after the work.", client)};
    });
  }

  void skipped_by_jump(const Copy& copy, const Jump& jump) const {
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    const ConsumerFacts& consumer = facts_.consumers[jump.consumer];
    const Expiry& expiry = group_.progress.get(copy.partition).expiry;
    const Removal* removal = partition.removal_of(copy.offset);
    const auto started = [&] {
      return fmt::format("{} went to offset {} of {} at {}", say_.host(consumer.host), jump.to,
                         say_.name(partition.name), say_.at(jump.at));
    };
    if (removal != nullptr && removal->at <= jump.at) {
      const bool by_retention = removal->reason != events::LogStartReason::delete_records;
      return skipped(copy, {"removed-unread"}, [&](const std::string& name, const std::string& client) {
        if (removal->reason == events::LogStartReason::retention_time &&
            removal->at - copy.at < sim::millis(removal->limit) / 2) {
          return Explanation{
              fmt::format(
                  "retention removed {} at {}, before {} had read it: it was stored at {}, but by its timestamp or "
                  "the broker's clock it was older than retention.ms; {}",
                  name, say_.at(removal->at), client, say_.at(copy.at), started()),
              fmt::format("Give records timestamps in milliseconds from a true clock, or set "
                          "message.timestamp.type=LogAppendTime on {}.",
                          say_.name(partition.topic))};
        }
        return Explanation{
            fmt::format("{} removed {} at {}, before {} had read it; {}", by_retention ? "retention" : "DeleteRecords",
                        name, say_.at(removal->at), client, started()),
            fmt::format("Keep the records of {} for longer than {} can be behind{}.", say_.name(partition.topic),
                        client,
                        !by_retention                                               ? ""
                        : removal->reason == events::LogStartReason::retention_time ? ": raise retention.ms"
                                                                                    : ": raise retention.bytes")};
      });
    }
    if (jump.source == PositionSource::no_committed_offset && expiry.at <= jump.at) {
      return skipped(copy, expiry_mechanism(trial_, expiry),
                     [&](const std::string& name, const std::string& /*client*/) {
                       Explanation expired = explain_expiry(trial_, group_, expiry);
                       expired.cause += fmt::format("; by auto.offset.reset=latest, {}, past {}", started(), name);
                       return expired;
                     });
    }
    if (jump.source == PositionSource::no_committed_offset || jump.source == PositionSource::out_of_range) {
      const bool is_new = jump.source == PositionSource::no_committed_offset;
      return skipped(
          copy, {is_new ? "started-at-end" : "out-of-range"}, [&](const std::string& name, const std::string& client) {
            return Explanation{
                fmt::format("{} {}, so by auto.offset.reset=latest {}, past {}", client,
                            is_new ? "had no committed offset" : "asked for an offset that the log no longer had",
                            started(), name),
                fmt::format("Set auto.offset.reset=earliest on {}.", client)};
          });
    }
    skipped(copy, {"offset-moved"}, [&](const std::string& name, const std::string& /*client*/) {
      return Explanation{
          fmt::format("{}, {}, past {}", started(),
                      jump.source == PositionSource::committed ? "its committed offset" : "by a seek", name),
          advice_on_moved_offset(copy)};
    });
  }

  std::string was_readable(const std::string& name, const Copy& copy) const {
    return fmt::format("{} was readable at {} from {}", name, trial_.place_of(copy), say_.at(copy.readable_at));
  }

  void skipped_as_lost(const Copy& copy) const {
    skipped(copy, {"lost-unread"}, [&](const std::string& name, const std::string& client) {
      return Explanation{fmt::format("{}, and was lost before {} came to it", was_readable(name, copy), client),
                         "Keep acked records from being lost."};
    });
  }

  // A consumer takes any answer that fits its offset, also the old leader's after it has checked its position with the
  // new one (FetchCollector).
  bool took_late_answer(const Copy& copy, const Term& term) const {
    for (CopyId id = facts_.partitions[copy.partition].copy_at.get(copy.offset); id != none;
         id = facts_.copies[id].earlier_at_offset) {
      const CopyReading& reading = group_.copies.get(id);
      if (reading.handed_to != none && reading.handed_at >= term.at && facts_.copies[id].epoch < term.epoch)
        return true;
    }
    return false;
  }

  // The consumer read on from one offset to the next, and the record was not there when it came by.
  void skipped_in_passing(const Copy& copy) const {
    const PartitionFacts& partition = facts_.partitions[copy.partition];
    const Term* loser = nullptr;
    // A consumer compares only where its epoch ended. That cannot tell it of records that a second election put back.
    const Term* lacker = nullptr;
    for (const Term& term : partition.terms) {
      if (!term.begun || !term.may_lose) continue;
      if (term.follows(copy.epoch, copy.at) && !term.log.holds(copy.offset, copy.epoch)) lacker = &term;
      if (term.log.end() <= copy.offset) loser = &term;
    }
    const sim::HostId host = group_.hosts.empty() ? sim::no_host : group_.hosts.front();
    const bool knows_epochs = facts_.promises(protocol::Rule::consumer_detects_truncation, host) &&
                              (host == sim::no_host || facts_.hosts[host].commit != CommitMode::external);
    const bool came_back = lacker != nullptr;
    if (came_back) loser = lacker;
    const bool came_late = !came_back && loser != nullptr && knows_epochs && took_late_answer(copy, *loser);
    const Mechanism mechanism = came_late          ? Mechanism{"late-fetch"}
                                : came_back        ? Mechanism{"came-back"}
                                : loser != nullptr ? Mechanism{"missed-truncation", knows_epochs}
                                                   : Mechanism{"gap", !had_excused_loss(partition)};
    skipped(copy, mechanism, [&](const std::string& name, const std::string& client) -> Explanation {
      const std::string start = was_readable(name, copy);
      if (loser == nullptr)
        return {fmt::format("{}, yet {} read past it without being handed it", start, client),
                std::string{broken_promise}};
      if (came_late) {
        return {fmt::format("{}; after {} had become leader at {}, {} took a late answer from the old leader, with "
                            "another record at that offset",
                            start, say_.host(loser->leader), say_.at(loser->at), client),
                "Set unclean.leader.election.enable=false."};
      }
      if (came_back) {
        return {fmt::format("{}; {} became leader at {} without it, and {} read other records at those offsets before "
                            "a later leader brought it back",
                            start, say_.host(loser->leader), say_.at(loser->at), client),
                "Set unclean.leader.election.enable=false."};
      }
      return {fmt::format("{} became leader at {} with a log that ended at offset {}, below the position of {}; the "
                          "log grew past that "
                          "position again, so the consumer noticed nothing and never saw {} at offset {}",
                          say_.host(loser->leader), say_.at(loser->at), loser->log.end(), client, name, copy.offset),
              "Use brokers and consumers of 2.3 or later, which detect truncation (KIP-320), and set "
              "unclean.leader.election.enable=false."};
    });
  }

  void judge_aborted(RecordId record) const {
    if (!facts_.producers[facts_.sends[facts_.records[record].first_send].producer].transactional()) return;
    const CopyId id = trial_.logs.find_copy(record, [&](CopyId copy) {
      const auto told = facts_.sends[facts_.copies[copy].send].told;
      const bool aborted =
          told == events::TransactionOutcome::aborted ||
          (told != events::TransactionOutcome::committed && trial_.logs.marker(copy) == Marker::aborted);
      return aborted && group_.copies.get(copy).handed_to != none;
    });
    if (id == none) return;
    const Copy& copy = facts_.copies[id];
    const ConsumerId consumer_id = group_.copies.get(id).handed_to;
    const ConsumerFacts& consumer = facts_.consumers[consumer_id];
    const bool marked = trial_.logs.marker(id) == Marker::aborted;
    const bool promised =
        !had_excused_loss(facts_.partitions[copy.partition]) &&
        copy.offset >= facts_.partitions[copy.partition].compacted_to &&
        (marked || facts_.promises(protocol::Rule::epoch_bump_per_transaction, trial_.producer_of(copy).host));
    const Mechanism mechanism = consumer.settings.read_committed == 0
                                    ? Mechanism{"read-uncommitted"}
                                    : Mechanism{marked ? "abort-ignored" : "committed-after-abort", promised};
    trial_.book.file(Metric::aborted_reads, mechanism, scopes_of(copy, consumer_id), {record}, [&]() -> Explanation {
      const std::string start = fmt::format("{} was handed {} ({}), whose transaction was aborted",
                                            say_.host(consumer.host), say_.record(record), trial_.place_of(copy));
      if (consumer.settings.read_committed == 0) {
        return {start + ": an abort leaves the records in the log, and isolation.level is read_uncommitted",
                fmt::format("Set isolation.level=read_committed on {}.", say_.name(consumer.client))};
      }
      if (marked) return {start + ", though it reads with read_committed", std::string{broken_promise}};
      return {start +
                  " as far as its producer was told; a commit marker follows it, from a request of another transaction "
                  "that arrived late (KAFKA-17754)",
              "Use brokers and clients of 4.0 or later, with transaction.version=2."};
    });
  }

  const Trial& trial_;
  const Facts& facts_;
  const Narrator& say_;
  const GroupFacts& group_;
  bool is_outside_ = false;
  std::vector<int64_t> passed_;  // by partition
  std::map<PartitionId, Stall> stalls_;
};

}  // namespace

void judge_reading(const Trial& trial) {
  for (const GroupFacts& group : trial.facts.groups) {
    if (group.subscriptions.empty()) continue;
    GroupJudge judge{trial, group};
    for (RecordId record = 0; record < std::ssize(trial.facts.records); ++record) judge.judge(record);
  }
}

}  // namespace klamm::check
