// Walks the final logs for copies beyond the first, records out of their order, and keys left with the wrong value.
#include "check/explain/narrator.h"
#include "check/judges/disk_reader.h"
#include "check/judges/judges.h"

namespace klamm::check {
namespace {

// The last time that the producer numbered its batches anew while the send was under way; else never.
sim::Instant reset_during(const Facts& facts, const Send& send, sim::Instant stored_at) {
  const std::vector<sim::Instant>& resets = facts.producers[send.producer].sequence_resets;
  const auto later = std::ranges::upper_bound(resets, stored_at);
  return later != resets.begin() && *std::prev(later) >= send.at ? *std::prev(later) : never;
}

Harm find_duplicate(const JudgeContext& judging, CopyId first_id, CopyId id) {
  const Facts& facts = judging.facts;
  Harm harm{Metric::duplicated, Mechanism::resend, judging.of_copy(id, first_id)};
  const Copy& first = facts.copies[first_id];
  const Copy& again = facts.copies[id];
  const Send& first_send = facts.sends[first.send];
  const Send& send = facts.sends[again.send];
  const ProducerFacts& producer = facts.producers[send.producer];
  if (first.send == again.send) {
    harm.evidence.at = reset_during(facts, send, again.at);
    harm.mechanism = producer.settings.idempotent == 0 ? Mechanism::retry
                     : harm.evidence.at != never       ? Mechanism::epoch_bump
                                                       : Mechanism::idempotence;
  } else if (send.input != none) {
    harm.evidence.group = facts.hosts[producer.host].declared_group;
    harm.evidence.at = again.at;
    const bool in_transactions =
        producer.transactional() && facts.producers[first_send.producer].transactional() && harm.evidence.group != none;
    harm.mechanism = send.input != first_send.input ? Mechanism::input_duplicated
                     : in_transactions              ? Mechanism::exactly_once
                                                    : Mechanism::input_read_again;
  } else if (first_send.producer != send.producer) {
    harm.mechanism = Mechanism::restart;
  }
  return harm;
}

// `late` was sent first and stored behind `early`.
Harm find_reordering(const JudgeContext& judging, CopyId late_id, CopyId early_id) {
  const Facts& facts = judging.facts;
  Harm harm{Metric::reordered, Mechanism::retry, judging.of_copy(late_id, early_id)};
  const Copy& late = facts.copies[late_id];
  const Copy& early = facts.copies[early_id];
  const Send& send = facts.sends[late.send];
  const ProducerFacts& producer = facts.producers[send.producer];
  // librdkafka limits the requests in flight for each connection only.
  const bool sends_in_turn = producer.settings.max_in_flight == 1 && !facts.hosts[producer.host].is_librdkafka();
  if (late.send > early.send || send.producer != facts.sends[early.send].producer) {
    harm.mechanism = Mechanism::resend;
  } else if (send.answer != Answer::acked || producer.settings.acks == 0 ||
             (producer.settings.idempotent == 0 && send.offset != late.offset && sends_in_turn)) {
    // A request that was given up is no longer held in its place, and may still arrive.
    harm.mechanism = Mechanism::late_arrival;
  } else if (producer.settings.idempotent != 0) {
    harm.evidence.at = reset_during(facts, send, late.at);
    harm.mechanism = harm.evidence.at != never ? Mechanism::epoch_bump : Mechanism::overtaken;
  } else if (sends_in_turn) {
    harm.mechanism = Mechanism::overtaken;
  }
  return harm;
}

void judge_keys(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  const FinalLogs& logs = judging.logs;
  const auto counts = [&](CopyId id) { return logs.is_kept_in_effect(id); };
  PackedTable<CopyId> last_stored{none};
  PackedTable<RecordId> last_acked{none};
  for (CopyId id = 0; id < std::ssize(facts.copies) && facts.key_count > 0; ++id) {
    const int32_t key = facts.records[facts.copies[id].record].key;
    if (key != none && counts(id)) last_stored[key] = id;
  }
  for (RecordId id = 0; id < std::ssize(facts.records) && facts.key_count > 0; ++id) {
    const Record& record = facts.records[id];
    if (record.key != none && record.acked_send != none) last_acked[record.key] = id;
  }

  std::optional<std::map<int64_t, std::string>> texts;
  for (int32_t key = 0; key < facts.key_count; ++key) {
    const RecordId wanted = last_acked.get(key);
    if (wanted == none) continue;
    const Record& record = facts.records[wanted];
    if (facts.is_of_framework(record.topic)) continue;
    const CopyId last = last_stored.get(key);
    if (last != none && facts.sends[facts.copies[last].send].value_hash == facts.sends[record.acked_send].value_hash)
      continue;
    const auto undecided = [&](CopyId id) {
      return logs.fate(id) == Fate::unjudged || (!judging.settled && logs.fate(id) == Fate::uncommitted);
    };
    if (logs.find_copy(wanted, undecided) != none) continue;

    if (!texts) texts = read_keys(facts);
    const auto text = texts->find(record.key_hash);
    const bool is_lost = logs.find_copy(wanted, counts) == none;
    Evidence evidence = is_lost ? judging.of_send(record.acked_send) : judging.of_copy(last);
    evidence.record = wanted;
    const Mechanism mechanism = is_lost                              ? Mechanism::lost
                                : facts.copies[last].record > wanted ? Mechanism::ghost
                                                                     : Mechanism::overtaken;
    judging.findings.add({Metric::stale_keys, mechanism, evidence}, {.client = record.client, .topic = record.topic},
                         {text != texts->end() ? text->second : "the key of " + Narrator{facts}.record(wanted)});
  }
}

}  // namespace

void judge_order(const JudgeContext& judging) {
  const Facts& facts = judging.facts;
  const FinalLogs& logs = judging.logs;
  PackedTable<CopyId> first_copy{none};
  for (CopyId id = 0; id < std::ssize(facts.copies); ++id) {
    if (!logs.is_kept_in_effect(id)) continue;
    CopyId& first = first_copy[facts.copies[id].record];
    // A topic that was made again is another topic.
    if (first == none || facts.partitions[facts.copies[first].partition].deleted_at <= facts.copies[id].at) {
      first = id;
    } else if (!facts.is_of_framework(facts.partitions[facts.copies[id].partition].topic)) {
      judging.findings.add(find_duplicate(judging, first, id), judging.scopes_of(facts.copies[id]));
    }
  }

  // A pipeline may read its inputs in another order the second time, so its order is that of the sends that count.
  // So is a real producer's, where it has taken a record over from another.
  const auto rank = [&](CopyId id) {
    const Copy& copy = facts.copies[id];
    const Send& send = facts.sends[copy.send];
    const SendId first = facts.records[copy.record].first_send;
    const bool is_taken_over =
        first != copy.send && facts.sends[first].producer != send.producer && facts.producers[send.producer].is_real;
    return send.input != none || is_taken_over ? copy.send : first;
  };
  for (PartitionId partition = 0; partition < std::ssize(facts.partitions); ++partition) {
    // An application of the scenario goes on counting after a restart; real producers are known only by their ids.
    std::map<std::tuple<sim::HostId, sim::Name, ProducerId>, CopyId> latest_sent;
    for (const CopyId id : logs.log_of(partition)) {
      if (first_copy.get(facts.copies[id].record) != id) continue;
      const ProducerId producer_id = facts.sends[facts.copies[id].send].producer;
      const ProducerFacts& producer = facts.producers[producer_id];
      CopyId& latest =
          latest_sent.try_emplace({producer.host, producer.client, producer.is_real ? producer_id : none}, id)
              .first->second;
      if (rank(latest) > rank(id)) {
        judging.findings.add(find_reordering(judging, id, latest), judging.scopes_of(facts.copies[id]));
      } else {
        latest = id;
      }
    }
  }
  judge_keys(judging);
}

}  // namespace klamm::check
