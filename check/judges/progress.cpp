// Finds what was still not moving when the time to settle ran out, and why.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/history/work_left.h"
#include "check/judges/judges.h"
#include "protocol/events/outside.h"
#include "sim/world.h"

namespace klamm::check {
namespace {

// A group that was handed a record this recently is slow, not stopped.
constexpr sim::Duration recently = 2min;

// Why a broker serves nothing, or nothing if it is well.
std::string ailment(const Trial& trial, sim::HostId id) {
  const HostFacts& host = trial.facts.hosts[id];
  if (!host.running && host.last_ending != none) return trial.say.fault(host.last_ending);
  if (host.directory_failed_at == never) return "";
  return fmt::format("a log directory of {} went offline at {}", trial.say.host(id),
                     trial.say.at(host.directory_failed_at));
}

void file_leaderless(const Trial& trial, const PartitionFacts& partition) {
  const Narrator& say = trial.say;
  std::vector<std::string> ailments;
  const RoleChange* full = find_full_disk(trial.facts, partition, trial.facts.world.now());
  bool halted = false;
  for (const ReplicaFacts& replica : partition.replicas) {
    std::string text = replica.exists ? ailment(trial, replica.host) : "";
    halted |= !text.empty() && trial.facts.hosts[replica.host].halted_ahead_of_leader;
    if (!text.empty()) ailments.push_back(std::move(text));
  }
  const std::string_view mechanism = halted              ? "follower-halts"
                                     : full != nullptr   ? "disk-full"
                                     : !ailments.empty() ? "replicas-down"
                                                         : "no-election";
  const Scopes scopes{.topic = partition.topic, .partition = partition.name};
  trial.book.file(Metric::stuck, {mechanism}, scopes, {.name = say.name(partition.name)}, [&]() -> Explanation {
    const std::string start =
        fmt::format("{} has had no working leader {}", say.name(partition.name),
                    partition.leaderless_since == never ? "at all" : "since " + say.at(partition.leaderless_since));
    if (full != nullptr) {
      const Explanation why = explain_full_disk(trial.facts, *full);
      return {start + ": " + why.cause, why.advice};
    }
    if (ailments.empty()) {
      return {fmt::format("{}; its ISR is {} and its replicas are {}", start, Narrator::brokers(partition.isr),
                          Narrator::brokers(partition.assigned)),
              "An election needs a majority of the controllers and a replica that was in sync. Without one, only an "
              "unclean election helps."};
    }
    if (halted) {
      return {start + ": " + list_text(ailments, 2),
              "Up to 2.0.0 a follower that is ahead of its leader exits, at each start (KAFKA-3410). Later releases "
              "truncate, and from 4.1 a complete replica is elected."};
    }
    return {start + ": " + list_text(ailments, 2),
            "Remove what keeps those brokers from serving it, and give each partition 3 replicas."};
  });
}

// With every fault healed, a follower that is well must find its way back into the ISR.
void check_followers(const Trial& trial, const PartitionFacts& partition) {
  if (trial.facts.hosts[partition.leader].directory_failed_at != never) return;
  const auto corrupts = [](const Fault& fault) {
    return fault.trouble == Trouble::corrupted || fault.trouble == Trouble::wiped;
  };
  for (const int32_t broker : partition.assigned) {
    const sim::HostId host = trial.facts.broker_host(partition.cluster, broker);
    if (contains(partition.isr, broker) || host == sim::no_host || !ailment(trial, host).empty()) continue;
    const bool promised = std::none_of(trial.facts.faults.begin(), trial.facts.faults.end(), corrupts);
    const Scopes scopes{.topic = partition.topic, .partition = partition.name};
    trial.book.file(
        Metric::replicas_catch_up, {"invariant", promised}, scopes, {.name = trial.say.name(partition.name)}, [&] {
          const ReplicaFacts* replica = partition.replica_on(host);
          return Explanation{
              fmt::format("{} runs and every fault is healed, yet it is not back in the ISR of {}: its log ends at {} "
                          "and the leader's at {}",
                          trial.say.host(host), trial.say.name(partition.name),
                          replica != nullptr ? replica->log.end() : 0, partition.acting_leader()->log.end()),
              std::string{promised ? broken_promise : corruption_advice}};
        });
    return;
  }
}

void file_producer(const Trial& trial, ProducerId id) {
  const Facts& facts = trial.facts;
  const ProducerFacts& producer = facts.producers[id];
  const std::string& client = trial.say.name(producer.client);
  trial.book.file(Metric::stuck, {"sends-unanswered"}, {.client = producer.client}, {.name = client}, [&] {
    const Send& oldest = *std::find_if(facts.sends.begin(), facts.sends.end(), [id](const Send& send) {
      return send.producer == id && send.answer == Answer::none;
    });
    return Explanation{
        fmt::format("{} still waits for the result of {}; the oldest, {}, was sent at {} and has had {}{}", client,
                    counted(producer.unanswered, "send"), trial.say.record(oldest.record), trial.say.at(oldest.at),
                    counted(oldest.transmissions, "attempt"),
                    oldest.retried_for == sim::Name::none
                        ? ""
                        : ", the last of which met " + trial.say.name(oldest.retried_for)),
        "Remove what keeps the leader from accepting them; delivery.timeout.ms bounds how long a producer tries."};
  });
}

// The first record that a running group has yet to get through.
CopyId first_unread(const Facts& facts, const GroupFacts& group) {
  for (PartitionId id = 0; id < std::ssize(facts.partitions); ++id) {
    const PartitionFacts& partition = facts.partitions[id];
    const Progress& progress = group.progress.get(id);
    if (progress.client == sim::Name::none || !partition.exists() || partition.acting_leader() == nullptr) continue;
    const ConsumerFacts* owner = owner_of(facts, group, id);
    const bool is_idle = owner != nullptr && facts.hosts[owner->host].backlog == 0;
    const int64_t from = is_idle ? owner->positions.get(id).next : std::max(progress.committed, progress.last_set);
    CopyId next = next_to_read(facts, partition, from, progress.read_committed);
    // A busy group may have finished more than it has committed; one that keeps losing its place never gets further.
    while (next != none && !is_idle && group.upsets[static_cast<size_t>(Upset::slow_poll)].empty() &&
           group.readings.get(facts.copies[next].record).dealt_with()) {
      next = next_to_read(facts, partition, facts.copies[next].offset + 1, progress.read_committed);
    }
    if (next != none) return next;
  }
  return none;
}

void judge_group(const Trial& trial, const GroupFacts& group) {
  const CopyId next = is_running(trial.facts, group) ? first_unread(trial.facts, group) : none;
  if (next == none) return;
  const Stall stall = explain_stall(trial, group, next);
  const PartitionId partition = trial.facts.copies[next].partition;
  const Scopes scopes{.client = group.progress.get(partition).client, .topic = trial.facts.partitions[partition].topic};
  trial.book.file(Metric::stuck, stall.mechanism, scopes, {.name = trial.say.name(scopes.client)},
                  [&] { return stall.explanation; });
}

Stall explain_open_transaction(const Trial& trial, const std::string& client, CopyId blocker) {
  const Copy& copy = trial.facts.copies[blocker];
  const std::string start = fmt::format(
      "{} reads only committed records, and the last stable offset stands at {}, where {} opened a transaction at {}",
      client, trial.place_of(copy), trial.say.record(copy.record), trial.say.at(copy.at));
  const auto told = trial.facts.sends[copy.send].told;
  if (told == events::TransactionOutcome::aborted || told == events::TransactionOutcome::committed) {
    return {{"hanging-transaction",
             trial.facts.promises(protocol::Rule::transaction_verification) &&
                 std::none_of(trial.facts.partitions.begin(), trial.facts.partitions.end(), had_excused_loss)},
            {start + ". Its producer has ended that transaction, but no marker follows the record, and no coordinator "
                     "will write one (KIP-890)",
             "Use brokers of 3.6 or later, with transaction.partition.verification.enable=true."}};
  }
  return {{"open-transaction"},
          {start + " that has not ended",
           fmt::format("Lower transaction.timeout.ms on {}.", trial.say.name(trial.producer_of(copy).client))}};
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

Explanation explain_full_disk(const Facts& facts, const RoleChange& full) {
  const Narrator say{facts};
  const std::string start =
      fmt::format("{} ran out of space in {} at {}", say.host(full.host), say.name(full.directory), say.at(full.at));
  const FaultId fault = say.fault_during(full.at, full.at, {full.host});
  if (fault != none && facts.faults[fault].trouble == Trouble::disk_full) {
    return {start + "; " + say.fault(fault), "Watch the free space, and keep replicas on other brokers."};
  }
  std::vector<std::string> held;
  int64_t bytes_elsewhere = -1;
  for (const PartitionFacts& partition : facts.partitions) {
    const ReplicaFacts* replica = partition.internal ? nullptr : partition.replica_on(full.host);
    if (replica == nullptr) continue;
    if (replica->directory != full.directory) {
      bytes_elsewhere = std::max<int64_t>(bytes_elsewhere, 0) + replica->size;
    } else {
      held.push_back(say.name(partition.name));
    }
  }
  if (bytes_elsewhere >= 0) {
    return {fmt::format("{}, which holds {}, while its other directories hold {}", start, list_text(held),
                        size_text(bytes_elsewhere)),
            "A new replica goes to the directory with the fewest partitions, whatever their size. Move replicas "
            "between the directories."};
  }
  return {fmt::format("{}, which holds {}", start, list_text(held)),
          "Size retention so that all of a disk's replicas fit: retention.bytes limits each one by itself, and only by "
          "whole segments."};
}

Stall explain_stall(const Trial& trial, const GroupFacts& group, CopyId next) {
  const Facts& facts = trial.facts;
  const Narrator& say = trial.say;
  const Copy& copy = facts.copies[next];
  const PartitionFacts& partition = facts.partitions[copy.partition];
  const Progress& progress = group.progress.get(copy.partition);
  const Reading& reading = group.readings.get(copy.record);
  const std::string& client = say.name(progress.client);
  const std::string record = fmt::format("{} ({})", say.record(copy.record), trial.place_of(copy));
  const bool running = is_running(facts, group);
  const auto larger_fetches = [&] {
    return fmt::format("Raise max.partition.fetch.bytes and fetch.max.bytes on {} to max.message.bytes of {}.", client,
                       say.name(partition.topic));
  };

  if (reading.failures > 0 && !reading.dealt_with()) {
    return {{"poison-record"},
            {fmt::format("{} could not {} {}{}; the records behind it wait", client,
                         reading.undecodable ? "deserialise" : "process", record,
                         running ? fmt::format(" in {}", counted(reading.failures, "attempt"))
                                 : " at " + say.at(reading.failed_at) + " and stopped"),
             "Move such a record to a dead-letter topic and seek past it; check new schemas for compatibility before "
             "they are used."}};
  }
  if (!running) {
    FaultId last = none;
    for (const sim::HostId host : group.hosts) last = std::max(last, facts.hosts[host].last_ending);
    if (last != none && say.name(facts.faults[last].detail) == "RECORD_TOO_LARGE") {
      return {{"record-too-large"},
              {fmt::format("{} is larger than one fetch may be, so {}", record, say.fault(last)), larger_fetches()}};
    }
    const std::string reason = last == none ? "" : say.name(facts.faults[last].detail);
    const std::string advice =
        reason == "NO_OFFSET_FOR_PARTITION"   ? "Commit a first offset for the group of {}, or set auto.offset.reset."
        : reason == "INVALID_SESSION_TIMEOUT" ? "Keep session.timeout.ms on {} between the brokers' "
                                                "group.min.session.timeout.ms and group.max.session.timeout.ms."
        : last != none && facts.faults[last].trouble == Trouble::exited
            ? "Remove what made {} exit, and start it again."
            : "Start {} again; it goes on from its committed offsets.";
    return {{"not-running"},
            {last == none ? client + " is not running"
                          : fmt::format("{} and stayed down, short of {}", say.fault(last), record),
             fmt::format(fmt::runtime(advice), client)}};
  }
  if (progress.read_committed && copy.offset >= partition.last_stable_offset) {
    const CopyId blocker = facts.committed_copy(partition, partition.last_stable_offset);
    if (blocker != none) return explain_open_transaction(trial, client, blocker);
  }
  if (const auto& slow = group.upsets[static_cast<size_t>(Upset::slow_poll)]; slow.size() > 1) {
    return {{"endless-rebalances"},
            {fmt::format("the work of one poll outlasts max.poll.interval.ms ({}), so {} left its group {} times "
                         "before it could commit, and keeps starting over",
                         span_text(sim::millis(slow.back().amount)), client, slow.size()),
             fmt::format("Lower max.poll.records on {}, or raise max.poll.interval.ms.", client)}};
  }
  const ConsumerFacts* owner = owner_of(facts, group, copy.partition);
  if (owner == nullptr) {
    const PartitionFacts* offsets = facts.find_partition(group.offsets_partition);
    return {{"no-owner"},
            {fmt::format(
                 "no member of {} has a position in {}{}", client, say.name(partition.name),
                 offsets == nullptr || offsets->acting_leader() == nullptr ? ", and the group has no coordinator" : ""),
             offsets == nullptr ? "Keep offsets.topic.replication.factor within the number of brokers that are up, or "
                                  "__consumer_offsets is never created."
                                : "A group needs a leader and enough replicas for its partition of __consumer_offsets, "
                                  "and time to finish a "
                                  "rebalance."}};
  }
  if (facts.hosts[owner->host].backlog > 0 || facts.world.now() - progress.last_handed_at < recently) {
    return {{"too-slow"},
            {fmt::format("{} was still working its way through {} when the time ran out; next was {}", client,
                         say.name(partition.name), record),
             "Make the work faster (in batches, or with more partitions and instances), or allow more time with "
             "`settle`."}};
  }
  if (events::is_outside(owner->settings) && progress.handed_to == 0) {
    return {
        {"not-reported"},
        {fmt::format("{} has reported no record of {} as processed", say.host(owner->host), say.name(partition.name)),
         "Have a program print each record's id to standard output, and a served client post it to /history."}};
  }
  if (events::is_outside(owner->settings)) {
    return {{"not-reported"},
            {fmt::format("{} has stopped reporting records as processed, short of {}", say.host(owner->host), record),
             "See whether it hangs, or passes over a record without a word."}};
  }
  return {{"fetch-returns-nothing"},
          {fmt::format("{} keeps asking for {} and is given no whole batch", say.host(owner->host), record),
           larger_fetches()}};
}

void judge_progress(const Trial& trial) {
  if (!trial.settled) return;
  const Facts& facts = trial.facts;
  for (const PartitionFacts& partition : facts.partitions) {
    if (!partition.exists()) continue;
    if (partition.acting_leader() != nullptr) {
      check_followers(trial, partition);
    } else if (!partition.internal) {
      file_leaderless(trial, partition);
    }
  }
  for (ProducerId id = 0; id < std::ssize(facts.producers); ++id) {
    if (awaits_answers(facts.producers[id])) file_producer(trial, id);
  }
  for (const GroupFacts& group : facts.groups) judge_group(trial, group);
}

}  // namespace klamm::check
