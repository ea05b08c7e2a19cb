// Holds what each application was told against what the final logs hold.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

void file_expired(const Trial& trial, const Copy& copy) {
  const PartitionFacts& partition = trial.facts.partitions[copy.partition];
  const Removal& removal = *partition.removal_of(copy.offset);
  const bool by_time = removal.reason == events::LogStartReason::retention_time;
  const std::string_view setting = by_time ? "retention.ms" : "retention.bytes";
  trial.book.file(
      Metric::expired, {by_time ? "retention-time" : "retention-size"}, trial.scopes_of(copy), {copy.record}, [&] {
        const Narrator& say = trial.say;
        return Explanation{
            fmt::format("{} was stored at {}; {} deleted {} of {} at {}, since {} is {}", say.record(copy.record),
                        say.at(copy.at), say.host(removal.host), Narrator::offsets(removal.from, removal.to),
                        say.name(partition.name), say.at(removal.at), setting,
                        by_time ? span_text(sim::millis(removal.limit)) : size_text(removal.limit)),
            fmt::format("If they are still needed, raise {} on {}.", setting, say.name(partition.topic))};
      });
}

void file_ghost(const Trial& trial, const Copy& copy) {
  trial.book.file(Metric::ghosts, {"failed-yet-stored"}, trial.scopes_of(copy), {copy.record}, [&] {
    const Narrator& say = trial.say;
    SendId last_failed = trial.facts.records[copy.record].last_send;
    if (trial.facts.sends[last_failed].answer != Answer::failed) last_failed = copy.send;
    const Send& send = trial.facts.sends[last_failed];
    if (send.outwaited_at != never) {
      return Explanation{
          fmt::format("{} stored {} at {}, yet the application's wait for it ran out at {}{}", say.host(copy.leader),
                      say.record(copy.record), say.at(copy.at), say.at(send.outwaited_at),
                      say.because(send.at, send.outwaited_at, {copy.leader, trial.producer_of(copy).host})),
          "A send goes on after its caller has stopped waiting: wait for its result, or take it as unknown."};
    }
    return Explanation{
        fmt::format("{} stored {} at {}, yet the producer reported {} for it{}", say.host(copy.leader),
                    say.record(copy.record), say.at(copy.at),
                    send.error == sim::Name::none ? "a failure" : say.name(send.error),
                    say.because(copy.at, send.answered_at, {copy.leader, trial.producer_of(copy).host})),
        "Take a failed send as unknown, not as undone: it may be stored, so consumers must cope with it."};
  });
}

void judge_record(const Trial& trial, RecordId id) {
  const Facts& facts = trial.facts;
  const FinalLogs& logs = trial.logs;
  const Record& record = facts.records[id];
  const Send& last = facts.sends[record.last_send];
  const auto copy_with = [&](Fate fate) {
    return logs.find_copy(id, [&](CopyId copy) { return logs.fate(copy) == fate; });
  };

  const CopyId effective =
      logs.find_copy(id, [&](CopyId copy) { return logs.is_kept(copy) && logs.is_effective(copy); });
  if (effective != none) {
    if (record.reported == Answer::failed) file_ghost(trial, facts.copies[effective]);
    if (record.acked_send != none && logs.fate(effective) == Fate::expired && copy_with(Fate::stored) == none) {
      file_expired(trial, facts.copies[effective]);
    }
    return;
  }

  if (last.partition != none) {
    const PartitionFacts& partition = facts.partitions[last.partition];
    if (partition.exists() && partition.acting_leader() == nullptr) return;
    if (!partition.exists() && partition.forgotten_by == none && record.acked_send != none) return;
  }
  if (copy_with(Fate::unjudged) != none) return;
  const bool on_its_way =
      copy_with(Fate::uncommitted) != none || (last.answer == Answer::none && facts.producers[last.producer].live) ||
      (record.last_copy == none && facts.producers[last.producer].settings.acks == 0 && last.answer == Answer::acked);
  if (on_its_way && !trial.settled) return;
  if (record.acked_send != none) return file_lost(trial, id);

  // A record of an aborted transaction is where it should be, whether or not that is in a log.
  const bool rolled_back = last.told == events::TransactionOutcome::aborted &&
                           (last.answer != Answer::failed || last.failure == events::SendFailure::transaction_ended);
  if (!rolled_back && logs.find_copy(id, [&](CopyId copy) { return logs.is_kept(copy); }) == none)
    file_dropped(trial, id);
}

}  // namespace

void file_unnoticed(const Trial& trial, RecordId id, const Scopes& scopes) {
  const Record& record = trial.facts.records[id];
  const Answer answer = record.acked_send != none ? Answer::acked : trial.facts.sends[record.last_send].answer;
  const std::string_view mechanism = answer == Answer::acked    ? "acked"
                                     : answer == Answer::failed ? "result-ignored"
                                                                : "no-result";
  trial.book.file(Metric::unnoticed, {mechanism}, scopes, {id}, [&]() -> Explanation {
    const std::string name = trial.say.record(id);
    const std::string& client = trial.say.name(record.client);
    if (answer == Answer::acked) {
      return {fmt::format("{} was told that {} was written", client, name),
              "An application cannot see the loss of an acked record; only safer settings prevent it."};
    }
    if (answer == Answer::failed) {
      return {fmt::format("the producer reported that {} had failed, but {} never looked at the result", name, client),
              "Pass a callback to send(), or wait for its future."};
    }
    return {fmt::format("{} got no result for {}", client, name), "Keep each record in an outbox until it is acked."};
  });
}

void judge_sends(const Trial& trial) {
  for (RecordId id = 0; id < std::ssize(trial.facts.records); ++id) judge_record(trial, id);
}

}  // namespace klamm::check
