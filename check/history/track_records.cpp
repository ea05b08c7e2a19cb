// Ties what producers were given to the requests that carried it, and those to the offsets that leaders gave it.
#include "check/history/facts.h"
#include "protocol/errors.h"
#include "protocol/events/outside.h"
#include "protocol/events/transactions.h"
#include "sim/events.h"

namespace klamm::check {
namespace {

// A write that is answered sooner than this, with no refusal on the way, only met with latency.
constexpr sim::Duration noticeable_wait = 1s;

}  // namespace

class RecordTracker::Handler {
 public:
  Handler(RecordTracker& tracker, const sim::Event& event) : tracker_(tracker), facts_(tracker.facts_), event_(event) {}

  void on(const events::ProducerStarted& started) {
    HostFacts& host = facts_.hosts[event_.host];
    host.by_serial[started.producer] = static_cast<ProducerId>(facts_.producers.size());
    facts_.producers.push_back({event_.host, host.client != sim::Name::none ? host.client : started.client, started,
                                event_.at, facts_.sources.is_real_client(event_.host)});
  }

  void on(const events::RecordSent& sent) {
    if (sent.topic != tracker_.last_topic_) {
      if (facts_.is_internal(sent.topic)) return;
      tracker_.last_topic_ = sent.topic;
    }
    const ProducerId producer_id = id_of(sent.producer);
    ProducerFacts& producer = facts_.producers[producer_id];
    const auto id = static_cast<SendId>(facts_.sends.size());
    const CopyId input = input_of(sent);
    RecordId& record = input != none ? derived_record(producer.client, sent.topic, facts_.copies[input].record)
                                     : numbered_record(producer.client, sent.number);
    if (record == none) record = add_record(producer, sent, id, input, {producer.client, number_});
    facts_.sends.push_back({record, producer_id, input, static_cast<ValueHash>(sent.value_hash), event_.at});
    begin_send(id, sent.send);
  }

  void on(const events::RecordSeen& seen) {
    const ProducerId producer = id_of(seen.producer);
    const events::RecordSent sent{.topic = seen.topic, .key_hash = seen.key_hash};
    auto id = static_cast<SendId>(facts_.sends.size());
    auto record_id = static_cast<RecordId>(seen.record);
    if (record_id == none) {
      const RecordName name{seen.prefix, seen.number, {seen.uuid_high, seen.uuid_low}};
      record_id = add_record(facts_.producers[producer], sent, id, none, name);
    } else if (const Record record = facts_.records[record_id]; record.topic == sim::Name::none) {
      facts_.records.edit(record_id).topic = seen.topic;
      set_key(record_id, seen.key_hash);
      facts_.tally.add(Metric::sent, {.topic = seen.topic, .in_total = false});
      if (record.reported == Answer::failed) facts_.tally.add(Metric::failed, {.topic = seen.topic, .in_total = false});
      if (facts_.sends[record.last_send].answer == Answer::none) id = record.last_send;
    }
    if (id == std::ssize(facts_.sends)) facts_.sends.push_back({.record = record_id, .input = none, .at = event_.at});
    facts_.sends.edit(id).producer = producer;
    facts_.sends.edit(id).value_hash = static_cast<ValueHash>(seen.value_hash);
    begin_send(id, seen.send);
  }

  void on(const events::SendBlocked& blocked) {
    if (const Send* send = find_send(blocked.send)) {
      const sim::Duration held = sim::millis(blocked.for_metadata_ms + blocked.for_memory_ms);
      facts_.tally.raise(Metric::max_send_block, scopes_of(*send), held.count());
      facts_.blocks.push_back({id_of(blocked.send), held, blocked.for_metadata_ms >= blocked.for_memory_ms});
    }
  }

  void on(const events::RecordTransmitted& transmitted) {
    Send* send = find_send(transmitted.send);
    if (send == nullptr) return;
    send->partition = facts_.partition_id(transmitted.partition);
    const BatchKey key{transmitted.connection, transmitted.correlation_id, transmitted.partition};
    if (key != tracker_.last_batch_) begin_batch(key, *send);
    ++send->transmissions;
    send->taken_over = false;
    send->batch = static_cast<int32_t>(tracker_.batches_.size()) - 1;
    ++tracker_.batches_.edit(send->batch).count;
    tracker_.transmitted_.push_back(id_of(transmitted.send));
  }

  void on(const events::BatchAccepted& accepted) {
    const PartitionId partition = facts_.partition_on(event_.host, accepted.partition);
    const auto found =
        tracker_.batches_in_transit_.find({accepted.connection, accepted.correlation_id, accepted.partition});
    if (found == tracker_.batches_in_transit_.end()) return;
    const Batch batch = tracker_.batches_[found->second];
    tracker_.batches_in_transit_.erase(found);
    for (int64_t index = 0; index < std::min<int64_t>(batch.count, accepted.count); ++index) {
      add_copy(tracker_.transmitted_[batch.first + index], partition, accepted, accepted.base_offset + index);
    }
  }

  void on(const events::BatchRetried& retried) {
    const Send* first = find_send(retried.send);
    if (first == nullptr || first->batch == none) return;
    facts_.tally.add(Metric::retries, scopes_of(*first));
    note_refusal(*first);
    const Batch batch = tracker_.batches_[first->batch];
    for (int32_t index = 0; index < batch.count; ++index) {
      facts_.sends.edit(tracker_.transmitted_[batch.first + index]).retried_for = retried.error;
    }
  }

  void on(const events::RecordAcked& acked) {
    Send* send = answer(acked.send, Answer::acked);
    if (send == nullptr) return;
    send->offset = acked.offset;
    facts_.tally.raise(Metric::max_ack_time, scopes_of(*send), (event_.at - send->at).count());
    if (send->partition != none) end_wait(facts_.partitions[send->partition]);
    if (facts_.producers[send->producer].transactional()) return;
    // Kafka has made its promise, whether or not the application still listens.
    facts_.records.edit(send->record).acked_send = id_of(acked.send);
    if (send->outwaited_at == never) report_acked(id_of(acked.send));
  }

  void on(const events::RecordFailed& failed) {
    Send* send = answer(failed.send, Answer::failed);
    if (send == nullptr) return;
    send->failure = failed.failure;
    send->error = failed.error;
    note_refusal(*send);
    const ProducerFacts& producer = facts_.producers[send->producer];
    // A broker's error was counted when it was received.
    const bool by_broker =
        failed.failure == events::SendFailure::refused && protocol::find_error(facts_.text_of(failed.error));
    if (!by_broker && failed.error != sim::Name::none) facts_.count_error(producer.client, failed.error);
    if (send->outwaited_at == never) report_failed(*send);
  }

  void on(const events::WaitRanOut& wait) {
    Send* send = find_send(wait.send);
    if (send == nullptr) return;
    send->outwaited_at = wait.success_seen_since != 0 ? never : event_.at;
    if (wait.success_seen_since == 0) {
      report_failed(*send);
    } else if (!facts_.producers[send->producer].transactional()) {
      report_acked(id_of(wait.send));
    }
  }

  void on(const events::FailureSeen& seen) {
    if (const Send* send = find_send(seen.send)) facts_.records.edit(send->record).noticed = true;
  }

  void on(const events::RecordTurnedAway& refusal) {
    if (Send* send = find_send(refusal.send)) send->retried_for = refusal.error;
  }

  void on(const events::RecordTakenOver& taken) {
    if (Send* send = find_send(taken.send)) send->taken_over = true;
  }

  void on(const events::TransactionEnded& ended) {
    ProducerFacts& producer = facts_.producers[id_of(ended.producer)];
    for (const SendId id : producer.in_transaction) {
      Send& send = facts_.sends.edit(id);
      Record& record = facts_.records.edit(send.record);
      send.told = ended.outcome;
      if (ended.outcome != events::TransactionOutcome::committed) {
        record.noticed = true;
      } else if (send.answer != Answer::failed) {
        report_acked(id);
      }
      if (ended.outcome == events::TransactionOutcome::aborted && !std::exchange(record.aborted, true)) {
        facts_.tally.add(Metric::aborted, {.client = record.client, .topic = record.topic});
      }
    }
    if (ended.outcome != events::TransactionOutcome::unknown) producer.in_transaction.clear();
  }

  void on(const events::TransactionDecided& decided) {
    const bool timed_out = decided.decision == events::TransactionDecision::timed_out;
    if (timed_out || decided.decision == events::TransactionDecision::fenced) {
      facts_.forced_aborts.push_back({event_.at, decided.transactional_id, timed_out, decided.timeout_ms});
    }
  }

  void on(const events::TransactionalIdPlaced& placed) {
    facts_.state_partitions[placed.transactional_id] = placed.state_partition;
  }

  void on(const events::SequencesReset& reset) {
    facts_.producers[id_of(reset.producer)].sequence_resets.push_back(event_.at);
  }

  void on(const events::ProducerClosed& closed) { facts_.producers[id_of(closed.producer)].live = false; }

  void on(const sim::ProcessEnded& /*ended*/) {
    for (ProducerFacts& producer : facts_.producers) {
      if (producer.host != event_.host || producer.ending != none) continue;
      producer.live = false;
      producer.ending = facts_.hosts[event_.host].last_ending;
    }
  }

 private:
  int32_t id_of(int64_t serial) const { return facts_.hosts[event_.host].by_serial.get(serial); }

  void begin_send(SendId id, int64_t serial) {
    const Send& send = facts_.sends[id];
    ProducerFacts& producer = facts_.producers[send.producer];
    facts_.records.edit(send.record).last_send = id;
    facts_.hosts[event_.host].by_serial[serial] = id;
    ++producer.unanswered;
    if (producer.transactional()) producer.in_transaction.push_back(id);
  }

  // Null for a record of an internal topic.
  Send* find_send(int64_t serial) const {
    const SendId id = id_of(serial);
    return id == none ? nullptr : &facts_.sends.edit(id);
  }

  Scopes scopes_of(const Send& send) const {
    const Record& record = facts_.records[send.record];
    const sim::Name partition = send.partition == none ? sim::Name::none : facts_.partitions[send.partition].name;
    return {.client = record.client, .topic = record.topic, .partition = partition};
  }

  // A pipeline's output is the same record as its input, and a service's as its call, so the whole run counts it once.
  Scopes scopes_of(const Record& record, CopyId input) const {
    if (const CallId call = facts_.calls.find(record.name); call != none) {
      const bool is_counted = facts_.calls.all[call].topic == record.topic;
      return {.client = record.client, .topic = is_counted ? sim::Name::none : record.topic, .in_total = false};
    }
    return {.client = record.client,
            .topic = record.topic,
            .in_total = input == none && !facts_.is_of_framework(record.topic)};
  }
  Scopes scopes_of(const Record& record) const { return scopes_of(record, facts_.sends[record.first_send].input); }

  CopyId input_of(const events::RecordSent& sent) const {
    if (sent.input_partition == sim::Name::none) return none;
    return facts_.copy_handed_to(event_.host, sent.input_partition, sent.input_offset, sent.input_leader_epoch);
  }

  RecordId& numbered_record(sim::Name client, int64_t number) {
    std::vector<RecordId>& records = tracker_.numbered_[client];
    number_ = number > 0 ? number : static_cast<int64_t>(records.size()) + 1;
    if (records.size() < static_cast<size_t>(number_)) records.resize(number_, none);
    return records[number_ - 1];
  }

  // Whichever member of a group makes an input's output, it is one record.
  RecordId& derived_record(sim::Name client, sim::Name topic, RecordId input) {
    const GroupId group = facts_.hosts[event_.host].declared_group;
    return tracker_.derived_.try_emplace({group != none ? facts_.groups[group].name : client, topic}, none)
        .first->second[input];
  }

  void set_key(RecordId id, int64_t key_hash) {
    if (key_hash == 0) return;
    Record& record = facts_.records.edit(id);
    record.key_hash = key_hash;
    const auto hash_of = [this](RecordId of) {
      const Record& keyed = facts_.records[of];
      return static_cast<uint64_t>(keyed.key_hash) + static_cast<uint64_t>(keyed.topic);
    };
    const RecordId first = tracker_.keys_.find(hash_of(id), [&](RecordId other) {
      const Record& keyed = facts_.records[other];
      return keyed.key_hash == key_hash && keyed.topic == record.topic;
    });
    record.key = first != none ? facts_.records[first].key : facts_.key_count++;
    if (first == none) tracker_.keys_.add(id, hash_of);
  }

  RecordId add_record(const ProducerFacts& producer, const events::RecordSent& sent, SendId send, CopyId input,
                      const RecordName& name) {
    const auto id = static_cast<RecordId>(facts_.records.size());
    Record record{name, producer.client, sent.topic, id, none, 0, send, send};
    if (input != none) {
      const Record& source = facts_.records[facts_.copies[input].record];
      record.name = source.name;
      record.origin = source.origin;
    }
    facts_.records.push_back(record);
    set_key(id, sent.key_hash);
    facts_.calls.link(facts_.calls.find(record.name), id);
    const Scopes scopes = scopes_of(record, input);
    facts_.tally.add(Metric::sent, scopes);
    if (producer.is_real && scopes.in_total) facts_.sources.add_record_without_call();
    return id;
  }

  void begin_batch(const BatchKey& key, const Send& first) {
    const BatchKey last = std::exchange(tracker_.last_batch_, key);
    if (last.connection != key.connection || last.correlation_id != key.correlation_id) {
      facts_.tally.add(Metric::produce_requests, {.client = facts_.producers[first.producer].client});
    }
    tracker_.batches_in_transit_[key] = static_cast<int32_t>(tracker_.batches_.size());
    tracker_.batches_.push_back({static_cast<int32_t>(tracker_.transmitted_.size()), 0});

    // A wait goes on through refusals, unless nothing was sent for a while after the last.
    PartitionFacts& partition = facts_.partitions[first.partition];
    if (partition.last_refused != never && first.at - partition.last_refused > noticeable_wait) {
      partition.waiting_since = partition.last_refused = never;
    }
    partition.waiting_since = std::min(partition.waiting_since, event_.at);
  }

  void note_refusal(const Send& send) {
    if (send.partition == none) return;
    PartitionFacts& partition = facts_.partitions[send.partition];
    if (partition.waiting_since == never) return;
    partition.last_refused = event_.at;
    partition.note_outage(partition.waiting_since, event_.at);
  }

  void end_wait(PartitionFacts& partition) const {
    if (partition.waiting_since == never) return;
    const sim::Duration waited = event_.at - partition.waiting_since;
    if (waited >= noticeable_wait || partition.last_refused != never) {
      partition.note_outage(partition.waiting_since, event_.at);
    }
    partition.waiting_since = partition.last_refused = never;
  }

  void add_copy(SendId send, PartitionId partition_id, const events::BatchAccepted& accepted, Offset offset) {
    const auto id = static_cast<CopyId>(facts_.copies.size());
    PartitionFacts& partition = facts_.partitions[partition_id];
    const RecordId record = facts_.sends[send].record;
    facts_.sends.edit(send).partition = partition_id;
    Copy copy{record, send, partition_id, event_.host, offset, accepted.leader_epoch, event_.at};
    copy.earlier_of_record = std::exchange(facts_.records.edit(record).last_copy, id);
    copy.earlier_at_offset = std::exchange(partition.copy_at[offset], id);
    if (facts_.producers[facts_.sends[send].producer].transactional()) {
      copy.marker = Marker::open;
      partition.open_transactions[accepted.producer_id].push_back(id);
    }
    facts_.copies.push_back(copy);
  }

  Send* answer(int64_t serial, Answer answer) const {
    Send* send = find_send(serial);
    if (send == nullptr) return nullptr;
    if (send->answer == Answer::none) --facts_.producers[send->producer].unanswered;
    send->answer = answer;
    send->answered_at = event_.at;
    return send;
  }

  void report_acked(SendId send) {
    Record& record = facts_.records.edit(facts_.sends[send].record);
    record.acked_send = send;
    report(record, Answer::acked);
  }

  void report_failed(const Send& send) {
    Record& record = facts_.records.edit(send.record);
    if (!facts_.producers[send.producer].transactional() || record.acked_send == none) report(record, Answer::failed);
  }

  void report(Record& record, Answer answer) {
    const auto metric = [](Answer of) { return of == Answer::acked ? Metric::acked : Metric::failed; };
    if (record.reported != Answer::none) facts_.tally.add(metric(record.reported), scopes_of(record), -1);
    facts_.tally.add(metric(answer), scopes_of(record));
    record.reported = answer;
  }

  RecordTracker& tracker_;
  Facts& facts_;
  const sim::Event& event_;
  int64_t number_ = 0;  // of the record being sent
};

bool RecordTracker::track(const sim::Event& event) {
  return dispatch<events::RecordSent, events::RecordTransmitted, events::RecordAcked, events::BatchAccepted,
                  events::RecordSeen, events::RecordFailed, events::FailureSeen, events::WaitRanOut,
                  events::BatchRetried, events::SendBlocked, events::TransactionEnded, events::TransactionDecided,
                  events::TransactionalIdPlaced, events::SequencesReset, events::ProducerStarted,
                  events::ProducerClosed, events::RecordTurnedAway, events::RecordTakenOver, sim::ProcessEnded>(
      event, Handler{*this, event});
}

}  // namespace klamm::check
