// Explains why a group finished records again, or in another order than they were sent.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

using events::CommitMode;

// An evicted member learns of it late, and works on meanwhile; so a cause may lie this far outside a record's handling.
constexpr sim::Duration upset_reach = 5min;

constexpr std::array<std::string_view, upset_count> upset_names{"crash",
                                                                "application-stopped",
                                                                "slow-poll",
                                                                "session-timeout",
                                                                "rebalance-timeout",
                                                                "transaction-aborted",
                                                                "commit-failed",
                                                                "partitions-lost",
                                                                "offset-lowered",
                                                                "uncommitted-at-close"};

struct Reason {
  Upset kind{};
  const UpsetEvent* event = nullptr;
};

Reason find_upset(const GroupFacts& group, sim::Instant from, sim::Instant to, Upset last_kind) {
  for (size_t kind = 0; kind <= static_cast<size_t>(last_kind); ++kind) {
    const std::vector<UpsetEvent>& upsets = group.upsets[kind];
    const auto first =
        std::partition_point(upsets.begin(), upsets.end(), [&](const UpsetEvent& event) { return event.at < from; });
    if (first != upsets.end() && first->at <= to) return {static_cast<Upset>(kind), &*first};
  }
  return {};
}

Explanation explain_upset(const Trial& trial, const Reason& reason, const ConsumerFacts& consumer, sim::Instant since) {
  const Narrator& say = trial.say;
  const UpsetEvent& event = *reason.event;
  const std::string& client = say.name(consumer.client);
  const std::string when = say.at(event.at);
  const std::string harmless = "Store the offsets with the work, or make the work safe to repeat.";
  const auto because = [&] { return say.because(since, event.at, {event.host}); };
  switch (reason.kind) {
    case Upset::died:
    case Upset::ended:
      return {say.fault(static_cast<FaultId>(event.amount)) + " before it had committed that", harmless};
    case Upset::gave_up:
      return {fmt::format("{} stopped on {} at {} before it had committed that", say.host(event.host),
                          say.name(event.detail), when),
              harmless};
    case Upset::slow_poll:
    case Upset::rebalance_timeout:
      return {
          fmt::format(
              "{} took longer than max.poll.interval.ms ({}) to poll again and lost its place in the group at {}, so "
              "it could not commit",
              reason.kind == Upset::slow_poll ? say.host(event.host) : say.name(event.detail),
              span_text(sim::millis(event.amount)), when),
          fmt::format("Lower max.poll.records on {}, or raise max.poll.interval.ms.", client)};
    case Upset::session_timeout:
      return {fmt::format("a member sent no heartbeat for session.timeout.ms ({}) and was evicted at {}, before it had "
                          "committed that{}",
                          span_text(sim::millis(event.amount)), when,
                          say.silence_of_member(trial.facts.groups[consumer.group], event)),
              fmt::format("Raise session.timeout.ms on {} beyond the longest pause, and make the work safe to repeat.",
                          client)};
    case Upset::transaction_aborted:
      return {
          fmt::format("the transaction of {} did not commit at {}, which undid its output and offsets but not the work",
                      say.host(event.host), when),
          "A transaction covers only Kafka. " + harmless};
    case Upset::commit_failed:
      return {fmt::format("a commit of {} failed with {} at {}{}", say.host(event.host), say.name(event.detail), when,
                          because()),
              harmless};
    case Upset::partitions_lost:
      return {fmt::format("{} lost its partitions at {} before it had committed that{}", say.host(event.host), when,
                          because()),
              harmless};
    case Upset::offset_lowered: break;
  }
  return {fmt::format("the committed offset of {} went back to {} at {}", say.name(event.detail), event.amount, when),
          harmless};
}

void judge_repeat(const Trial& trial, const GroupFacts& group, const Repeat& repeat) {
  const Facts& facts = trial.facts;
  const Narrator& say = trial.say;
  const Copy& copy = facts.copies[repeat.copy];
  const PartitionFacts& partition = facts.partitions[copy.partition];
  const ConsumerFacts& consumer = facts.consumers[repeat.consumer];
  const sim::Instant since = group.readings.get(copy.record).first_handed_at;
  const Scopes scopes{.client = consumer.client, .topic = partition.topic, .partition = partition.name};
  const auto told = [&](Explanation why) {
    why.cause = fmt::format("{} was read at {} and finished again by {} at {}: {}", say.record(copy.record),
                            say.at(since), say.host(consumer.host), say.at(repeat.at), why.cause);
    return why;
  };
  const auto file = [&](Mechanism mechanism, auto explain) {
    const auto in_full = [&] { return told(explain()); };
    if (repeat.same_offset) trial.book.file(Metric::reprocessed, mechanism, scopes, {copy.record}, in_full);
    mechanism.violation &= !repeat.same_offset;
    if (repeat.first_at_any_offset) trial.book.file(Metric::repeated, mechanism, scopes, {copy.record}, in_full);
  };

  if (!repeat.same_offset) {
    return file({"stored-twice"}, [&] {
      return Explanation{
          "the log has another copy of it at " + trial.place_of(copy),
          fmt::format("Keep the producer from storing it twice, or deduplicate in {}.", say.name(consumer.client))};
    });
  }
  const Expiry& expiry = group.progress.get(copy.partition).expiry;
  if (repeat.source == events::PositionSource::no_committed_offset && expiry.at <= repeat.at) {
    return file(expiry_mechanism(trial, expiry), [&] {
      Explanation expired = explain_expiry(trial, group, expiry);
      expired.cause += ", so auto.offset.reset=earliest sent it back to the start";
      return expired;
    });
  }
  const std::optional<CommitMode> mode = facts.hosts[consumer.host].commit;
  if (mode == CommitMode::none) {
    return file({"never-commits"},
                [] { return Explanation{"the group commits no offsets", "Commit after the work."}; });
  }
  if (repeat.source == events::PositionSource::out_of_range) {
    return file({"out-of-range"}, [] {
      return Explanation{
          "its position was no longer in the log, so auto.offset.reset=earliest sent it back to the start",
          "Keep the log from losing records that were read, or make the work safe to repeat."};
    });
  }
  // A clean stop commits what is finished, unless the work goes on beside the polling.
  const bool commits_at_handover =
      mode != CommitMode::queued && mode != CommitMode::finished && (mode || consumer.settings.auto_commit != 0);
  const Upset last_kind = commits_at_handover ? Upset::offset_lowered : Upset::ended;
  Reason reason = find_upset(group, since, repeat.at, last_kind);
  if (reason.event == nullptr) reason = find_upset(group, since - upset_reach, repeat.at + upset_reach, last_kind);
  if (reason.event != nullptr) {
    return file({upset_names[static_cast<size_t>(reason.kind)]}, [&] {
      Explanation why = explain_upset(trial, reason, consumer, since);
      if (reason.kind == Upset::died && consumer.settings.auto_commit != 0)
        why.cause += ", as auto-commit runs only once an interval";
      return why;
    });
  }
  if (repeat.source == events::PositionSource::seek || repeat.source == events::PositionSource::truncation ||
      !commits_at_handover) {
    return file({"read-again"}, [] {
      return Explanation{"the application went back to an offset before it", "Make the work safe to repeat."};
    });
  }
  // The Java consumer commits only positions that it has checked with the current leader
  // (SubscriptionState.allConsumed).
  const std::vector<Term>& terms = facts.partitions[copy.partition].terms;
  const auto change = std::find_if(terms.rbegin(), terms.rend(), [&](const Term& term) {
    return &term != terms.data() && term.at >= since - upset_reach && term.at <= repeat.at;
  });
  if (change != terms.rend() && facts.promises(protocol::Rule::consumer_detects_truncation, consumer.host)) {
    return file({"position-unchecked"}, [&] {
      return Explanation{fmt::format("its leader changed at {}, and a commit before a rebalance leaves out a position "
                                     "that the new leader has yet to confirm",
                                     trial.say.at(change->at)),
                         "Commit each batch's offsets explicitly, and make the work safe to repeat."};
    });
  }
  const bool promised = facts.promises(protocol::Rule::no_records_after_revoking_commit, consumer.host) &&
                        std::none_of(facts.partitions.begin(), facts.partitions.end(), had_excused_loss);
  const auto explain = [&] {
    return Explanation{
        "its partition was handed over in a rebalance with a commit that did not cover it, though no member died or "
        "was evicted and no commit failed",
        promised ? std::string{broken_promise}
                 : "Use a consumer of 3.2.3 or later (KAFKA-14196), and keep the offsets topic from losing records."};
  };
  file({"handover"}, explain);
  trial.book.file(Metric::clean_handover, {"handover", promised}, scopes, {copy.record},
                  [&] { return told(explain()); });
}

void judge_inversion(const Trial& trial, const Inversion& inversion) {
  const Facts& facts = trial.facts;
  const Narrator& say = trial.say;
  const Copy& late = facts.copies[inversion.copy];
  const Copy& early = facts.copies[inversion.overtaken_by];
  const PartitionFacts& partition = facts.partitions[late.partition];
  const ConsumerFacts& consumer = facts.consumers[inversion.consumer];
  const Record& origin = facts.records[facts.records[late.record].origin];
  const auto file = [&](std::string_view mechanism, auto why, std::string_view advice) {
    const Scopes scopes{.client = consumer.client, .topic = partition.topic, .partition = partition.name};
    trial.book.file(Metric::out_of_order, {mechanism}, scopes, {late.record}, [&] {
      return Explanation{fmt::format("{} finished {} at {}, after the later {}{}: {}", say.host(consumer.host),
                                     say.record(late.record), say.at(inversion.at), say.record(early.record),
                                     origin.key != none ? " of the same key" : "", why()),
                         std::string{advice}};
    });
  };
  const auto apart = [&] {
    return fmt::format("they are in {} and {}, and Kafka keeps order only within a partition", say.name(partition.name),
                       say.name(facts.partitions[early.partition].name));
  };
  if (partition.topic != facts.partitions[early.partition].topic) {
    return file(
        "detour", [&] { return "it came by way of " + say.name(partition.topic); },
        "Where order matters, retry in place or stop and alert, instead of parking a record.");
  }
  if (late.partition != early.partition) {
    if (origin.key == none)
      return file("no-key", apart, "Give records that belong together one key, or use one partition.");
    return file("key-moved", apart,
                "A key's partition depends on the number of partitions and the partitioner. Start with enough "
                "partitions, and change neither.");
  }
  if (late.offset > early.offset) {
    return file(
        "stored-out-of-order", [&] { return fmt::format("{} holds them in that order", say.name(partition.name)); },
        "Keep the records in order on their way into the log: use an idempotent producer.");
  }
  file(
      "finished-out-of-order",
      [] { return "the log holds them in order, but the application finished the later one first"; },
      "Finish each key's records in turn: give a key to one worker, and retry a failed record before going on.");
}

}  // namespace

Mechanism expiry_mechanism(const Trial& trial, const Expiry& expiry) {
  if (!expiry.had_members) return {"offsets-expired"};
  return {"offsets-expired-in-live-group", trial.facts.promises(protocol::Rule::offsets_age_from_empty_group)};
}

Explanation explain_expiry(const Trial& trial, const GroupFacts& group, const Expiry& expiry) {
  return {fmt::format("the offsets of {} expired at {}, {} after {} (offsets.retention.minutes)",
                      trial.say.name(group.name), trial.say.at(expiry.at), span_text(sim::millis(expiry.retention_ms)),
                      expiry.had_members ? "their last commit, though the group was running" : "it was last active"),
          expiry.had_members ? "Use brokers of 2.1 or later, where a running group keeps its offsets (KIP-211), or "
                               "raise offsets.retention.minutes."
                             : "Raise offsets.retention.minutes on the brokers beyond the longest break, or keep the "
                               "offsets in the application's own store."};
}

void judge_repeats(const Trial& trial) {
  for (const GroupFacts& group : trial.facts.groups) {
    for (const Repeat& repeat : group.repeats) judge_repeat(trial, group, repeat);
    for (const Inversion& inversion : group.inversions) judge_inversion(trial, inversion);
  }
}

}  // namespace klamm::check
