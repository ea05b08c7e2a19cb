// Walks the final logs for copies beyond the first, records out of their order, and keys left with the wrong value.
#include <fmt/core.h>

#include "check/explain/words.h"
#include "check/judges/disk_reader.h"
#include "check/judges/judges.h"
#include "protocol/events/outside.h"

namespace klamm::check {
namespace {

// A producer refuses idempotence with weaker acks.
std::string idempotence_for(const ProducerFacts& producer) {
  return producer.settings.acks >= 0 ? "acks=all and enable.idempotence=true" : "enable.idempotence=true";
}

// The default of producer.id.expiration.ms.
constexpr sim::Duration producer_state_lifetime = 24h;

// Whether the leader was in a position to recognise the producer's sequence numbers between these two copies.
bool sequences_held(const Trial& trial, const Copy& earlier, const Copy& later) {
  const ProducerFacts& producer = trial.producer_of(later);
  const PartitionFacts& partition = trial.facts.partitions[later.partition];
  const Removal* removal = partition.removal_of(earlier.offset);
  const bool was_reset =
      producer.sequences_reset_at != never && producer.sequences_reset_at >= trial.facts.sends[later.send].at;
  return producer.settings.idempotent != 0 && !was_reset && !had_excused_loss(partition) &&
         (removal == nullptr || removal->at > later.at) && later.at - earlier.at < producer_state_lifetime;
}

// Whether a pipeline's transactions should have kept it from writing one input's output twice.
bool promises_exactly_once(const Trial& trial, const Copy& first, const Copy& again) {
  const Facts& facts = trial.facts;
  const ProducerFacts& producer = trial.producer_of(again);
  const HostFacts& host = facts.hosts[producer.host];
  if (!producer.transactional() || !trial.producer_of(first).transactional() || host.declared_group == none)
    return false;
  const GroupFacts& group = facts.groups[host.declared_group];
  const CopyId input = facts.sends[again.send].input;
  return facts.promises(protocol::Rule::generation_fences_transactional_commit, producer.host) &&
         host.commit != events::CommitMode::external &&
         group.progress.get(facts.copies[input].partition).expiry.at == never &&
         group.upsets[static_cast<size_t>(Upset::offset_lowered)].empty() &&
         std::none_of(facts.partitions.begin(), facts.partitions.end(), had_excused_loss);
}

void file_duplicate(const Trial& trial, const Copy& first, const Copy& again) {
  const Facts& facts = trial.facts;
  const Narrator& say = trial.say;
  const Send& first_send = facts.sends[first.send];
  const Send& send = facts.sends[again.send];
  const ProducerFacts& first_producer = trial.producer_of(first);
  const ProducerFacts& producer = trial.producer_of(again);
  const std::string& client = say.name(producer.client);
  const auto file = [&](Mechanism mechanism, auto why, std::string_view advice) {
    trial.book.file(Metric::duplicated, mechanism, trial.scopes_of(again), {again.record}, [&] {
      return Explanation{fmt::format("{} was stored at {} and again at {} ({}): {}", say.record(again.record),
                                     say.at(first.at), say.at(again.at), trial.place_of(again), why()),
                         fmt::format(fmt::runtime(advice), client)};
    });
  };
  const auto because = [&] { return say.because(first_send.at, again.at, {first.leader, first_producer.host}); };

  if (first.send == again.send) {
    const auto why = [&] {
      return fmt::format("the producer met {} and retried{}", say.name(send.retried_for), because());
    };
    if (producer.settings.idempotent == 0) return file({"retry"}, why, "Set " + idempotence_for(producer) + " on {}.");
    if (sequences_held(trial, first, again)) return file({"idempotence", true}, why, broken_promise);
    return file(
        {"sequences-forgotten"}, [&] { return why() + "; the leader no longer knew its sequence numbers"; },
        "Idempotence lasts only as long as the producer's epoch and its records in the log. Deduplicate in the "
        "consumer.");
  }
  if (send.input != none) {
    const bool is_zombie = first_producer.host != producer.host &&
                           (first_producer.ending == none || facts.faults[first_producer.ending].from > again.at);
    if (send.input != first_send.input) {
      return file(
          {"input-duplicated"}, [&] { return client + " found its input stored twice"; },
          "Make the producer of the input idempotent, or deduplicate in {}.");
    }
    const auto why = [&] {
      const std::string who =
          is_zombie ? fmt::format("{} and {} both", say.host(first_producer.host), say.host(producer.host)) : client;
      const sim::Instant since = std::min(first_send.at, send.at);
      return fmt::format("{} read the same input{} and wrote its output{}", who, is_zombie ? "" : " again",
                         say.because(since, again.at, {producer.host, first_producer.host}));
    };
    if (promises_exactly_once(trial, first, again)) return file({"exactly-once", true}, why, broken_promise);
    return file(
        {"input-read-again"}, why,
        producer.transactional()
            ? "Fence the earlier writer: keep one transactional.id for each input partition, or use 2.5 or later "
              "(KIP-447)."
            : "Give {} a stable transactional.id (a mirror: `transactional: true`), and commit its offsets in the "
              "transaction that writes the output.");
  }
  if (first_send.producer != send.producer) {
    return file(
        {"restart"},
        [&] {
          return (first_producer.ending != none ? say.fault(first_producer.ending) + ", and " : "") +
                 "a new producer sent it again";
        },
        "Idempotence does not outlive a process. Give each record an id, and deduplicate in the consumer.");
  }
  file(
      {"resend"},
      [&] {
        return fmt::format("{} itself sent it again, which to the producer is a new record{}", client, because());
      },
      "Leave retries to an idempotent producer with a long delivery.timeout.ms, or deduplicate in the consumer.");
}

// `late` was sent first and stored behind `early`.
void file_reordered(const Trial& trial, const Copy& late, const Copy& early) {
  const Narrator& say = trial.say;
  const Send& send = trial.facts.sends[late.send];
  const ProducerFacts& producer = trial.producer_of(late);
  const bool resent = late.send > early.send || send.producer != trial.facts.sends[early.send].producer;
  const bool guarded = producer.settings.max_in_flight == 1 || sequences_held(trial, early, late);
  // A send that failed is no longer held in its place: its request may still arrive.
  const Mechanism mechanism = resent                                                        ? Mechanism{"resend"}
                              : send.answer != Answer::acked || producer.settings.acks == 0 ? Mechanism{"late-arrival"}
                              : guarded ? Mechanism{"overtaken", true}
                                        : Mechanism{"retry"};
  trial.book.file(Metric::reordered, mechanism, trial.scopes_of(late), {late.record}, [&]() -> Explanation {
    const std::string order = fmt::format("{} is at {}, behind the later {} at offset {}", say.record(late.record),
                                          trial.place_of(late), say.record(early.record), early.offset);
    const std::string& client = say.name(producer.client);
    if (resent) {
      return {fmt::format("{}: {} itself sent it again at {}", order, client, say.at(send.at)),
              "Leave retries to an idempotent producer, or send nothing further until the failed record is stored."};
    }
    std::string because = say.because(send.at, late.at, {late.leader, producer.host});
    if (send.retried_for != sim::Name::none && because.ends_with(say.name(send.retried_for))) because.clear();
    if (send.retried_for == sim::Name::none || mechanism.name == "late-arrival") {
      return {fmt::format("{}: its request arrived only at {}{}", order, say.at(late.at), because),
              mechanism.violation ? std::string{broken_promise}
                                  : fmt::format("Set acks=all and enable.idempotence=true on {}.", client)};
    }
    return {
        fmt::format("{}: its batch met {} and was retried at {}, while later ones went ahead{}{}", order,
                    say.name(send.retried_for), say.at(late.at),
                    events::is_outside(producer.settings)
                        ? ""
                        : fmt::format(" (max.in.flight.requests.per.connection={})", producer.settings.max_in_flight),
                    because),
        mechanism.violation ? std::string{broken_promise}
                            : fmt::format("Set {} on {}, or max.in.flight.requests.per.connection=1.",
                                          idempotence_for(producer), client)};
  });
}

// The text of each key that is still in a final log, by the hash of its content.
std::map<int64_t, std::string> read_keys(const Facts& facts) {
  std::map<int64_t, std::string> keys;
  for (const PartitionFacts& partition : facts.partitions) {
    if (partition.internal || !partition.exists() || partition.acting_leader() == nullptr) continue;
    for_each_record(segments_of(facts, partition, *partition.acting_leader()),
                    [&](protocol::BatchView, const protocol::RecordView& record) {
                      if (record.key)
                        keys.try_emplace(events::content_hash(record.key), record.key->substr(0, longest_key_shown));
                    });
  }
  return keys;
}

void judge_keys(const Trial& trial) {
  const Facts& facts = trial.facts;
  const Narrator& say = trial.say;
  std::vector<CopyId> last_stored(facts.key_count, none);
  std::vector<RecordId> last_acked(facts.key_count, none);
  for (CopyId id = 0; id < std::ssize(facts.copies); ++id) {
    const int32_t key = facts.records[facts.copies[id].record].key;
    if (key != none && trial.logs.is_kept(id) && trial.logs.is_effective(id)) last_stored[key] = id;
  }
  for (RecordId id = 0; id < std::ssize(facts.records); ++id) {
    if (facts.records[id].key != none && facts.records[id].acked_send != none) last_acked[facts.records[id].key] = id;
  }

  std::optional<std::map<int64_t, std::string>> texts;
  for (int32_t key = 0; key < facts.key_count; ++key) {
    if (last_acked[key] == none) continue;
    const RecordId wanted = last_acked[key];
    const Record& record = facts.records[wanted];
    const Copy* last = last_stored[key] == none ? nullptr : &facts.copies[last_stored[key]];
    if (last != nullptr && facts.sends[last->send].value_hash == facts.sends[record.acked_send].value_hash) continue;
    const auto undecided = [&](CopyId id) {
      return trial.logs.fate(id) == Fate::unjudged || (!trial.settled && trial.logs.fate(id) == Fate::uncommitted);
    };
    if (trial.logs.find_copy(wanted, undecided) != none) continue;

    if (!texts) texts = read_keys(facts);
    const auto text = texts->find(record.key_hash);
    const std::string name = text != texts->end() ? text->second : "the key of " + say.record(wanted);
    const bool is_lost = trial.logs.find_copy(wanted, [&](CopyId id) {
      return trial.logs.is_kept(id) && trial.logs.is_effective(id);
    }) == none;
    const std::string_view mechanism = is_lost ? "lost" : last->record > wanted ? "ghost" : "overtaken";
    trial.book.file(Metric::stale_keys, {mechanism}, {.client = record.client, .topic = record.topic}, {.name = name},
                    [&]() -> Explanation {
                      const bool is_tombstone = facts.sends[record.acked_send].value_hash == 0;
                      const std::string start = fmt::format("the last record acked for {} is {}{}", name,
                                                            is_tombstone ? "the tombstone " : "", say.record(wanted));
                      if (is_lost) return {start + ", which is lost", "Keep acked records from being lost."};
                      const std::string winner = fmt::format("{}, but {} was stored after it, at {}", start,
                                                             say.record(last->record), trial.place_of(*last));
                      if (last->record > wanted)
                        return {winner + ", though it was never acked",
                                "Take a failed send as unknown: send the key's value again."};
                      return {winner + (facts.partitions[last->partition].compacted
                                            ? "; compaction keeps the one that is stored last"
                                            : ""),
                              fmt::format("Set {} on {}, so that a retry keeps its place.",
                                          idempotence_for(trial.producer_of(*last)), say.name(record.client))};
                    });
  }
}

}  // namespace

void judge_order(const Trial& trial) {
  const Facts& facts = trial.facts;
  // A pipeline may read its inputs in another order the second time, so its order is that of the sends that count.
  const auto rank = [&](const Copy& copy) {
    return facts.sends[copy.send].input != none ? copy.send : facts.records[copy.record].first_send;
  };
  std::vector<CopyId> first_copy(facts.records.size(), none);
  for (CopyId id = 0; id < std::ssize(facts.copies); ++id) {
    if (!trial.logs.is_kept(id) || !trial.logs.is_effective(id)) continue;
    CopyId& first = first_copy[facts.copies[id].record];
    if (first == none) {
      first = id;
    } else {
      file_duplicate(trial, facts.copies[first], facts.copies[id]);
    }
  }
  for (PartitionId partition = 0; partition < std::ssize(facts.partitions); ++partition) {
    std::map<std::pair<sim::HostId, sim::Name>, const Copy*> latest_sent;
    for (const CopyId id : trial.logs.log_of(partition)) {
      const Copy& copy = facts.copies[id];
      if (first_copy[copy.record] != id) continue;
      const ProducerFacts& producer = trial.producer_of(copy);
      const Copy*& latest = latest_sent[{producer.host, producer.client}];
      if (latest != nullptr && rank(*latest) > rank(copy)) {
        file_reordered(trial, copy, *latest);
      } else {
        latest = &copy;
      }
    }
  }
  judge_keys(trial);
}

}  // namespace klamm::check
