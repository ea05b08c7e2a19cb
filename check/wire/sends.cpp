#include "check/wire/sends.h"

#include <algorithm>

#include "check/history/facts.h"
#include "protocol/events/client.h"
#include "protocol/events/outside.h"

namespace klamm::wire {
namespace {

using check::none;
using protocol::ErrorCode;

// A broker knows the retries of a producer's last five.
constexpr size_t numbered_batches_kept = 8;
// No client gives up on a request sooner than this.
constexpr sim::Duration shortest_patience = 1s;

uint64_t content_of(sim::Name topic, int64_t key, int64_t value) {
  const int64_t words[] = {static_cast<int64_t>(topic), key, value};
  return events::content_hash(std::string_view{reinterpret_cast<const char*>(words), sizeof words});
}

// Producers recover from the last three as well, by renumbering or splitting the batch.
bool may_be_retried(ErrorCode error) {
  return protocol::is_retriable(error) || error == ErrorCode::out_of_order_sequence_number ||
         error == ErrorCode::unknown_producer_id || error == ErrorCode::message_too_large;
}

}  // namespace

Sends::Sends(const check::Facts& facts, RecordsById& by_id, Producers& producers, Consumers& consumers,
             Identify identify)
    : world_(facts.world),
      facts_(facts),
      by_id_(by_id),
      producers_(producers),
      consumers_(consumers),
      identify_(std::move(identify)) {}

void Sends::transmit(const Peer& peer, int32_t correlation_id, const protocol::ProduceRequest& request) {
  sim::Host& client = peer.client;
  InFlight in_flight{world_.now(), std::max<sim::Duration>(sim::millis(request.timeout_ms), shortest_patience)};
  std::set<sim::Name> partitions;
  for (const auto& data : request.topic_data) {
    const std::string_view topic = peer.topic(data.name, data.topic_id);
    for (const auto& [index, bytes] : data.partition_data) {
      if (topic.empty() || protocol::whole_batch_size(bytes.span()) == 0) continue;
      const protocol::BatchView view{bytes.data()};
      if (view.magic() != protocol::batch_magic) continue;
      Batch batch{peer.scoped(topic), client.intern(peer.partition(topic, index)), {}};
      if (facts_.is_internal(batch.topic) || !partitions.insert(batch.partition).second) continue;
      if (view.has_producer_id()) batch.id_and_epoch = {view.producer_id(), view.producer_epoch()};
      const bool has_ids = !facts_.is_of_framework(batch.topic);
      protocol::Records records{view};
      for (const protocol::RecordView& record : records) {
        const int64_t key = events::content_hash(record.key);
        const int64_t value = events::content_hash(record.value);
        batch.records.push_back({key, value, content_of(batch.topic, key, value), record.timestamp,
                                 view.base_sequence() + std::ssize(batch.records),
                                 has_ids ? identify_(record).value_or("") : ""});
        if (!has_ids || !find_calls_) continue;
        Seen& seen = batch.records.back();
        for (const std::string_view call : find_calls_(record)) {
          if (call != seen.id) seen.further_calls.push_back(by_id_.name_for(call));
        }
      }
      if (batch.records.empty()) continue;

      note_overdue(peer, batch.partition);
      const bool is_transactional = view.is_transactional() && view.has_producer_id();
      const sim::Name transactional_id =
          is_transactional ? peer.scoped(request.transactional_id.value_or("")) : sim::Name::none;
      batch.producer = producers_.sender_of(peer, {batch.id_and_epoch, request.acks, transactional_id},
                                            hints_for(client, batch.records.front()));
      find_sends(client, batch);
      for (const Seen& seen : batch.records) {
        world_.emit(client.id(), events::RecordTransmitted{serials_.get(seen.send), batch.partition, peer.connection,
                                                           correlation_id});
      }
      if (request.acks == 0) acknowledge(client, batch, -1);
      in_flight.batches.push_back(std::move(batch));
    }
  }
  if (request.acks != 0) in_flight_[{client.id(), peer.connection}].push_back(std::move(in_flight));
}

// Some clients leave a connection open when a request on it times out.
void Sends::note_overdue(const Peer& peer, sim::Name partition) {
  const sim::HostId host = peer.client.id();
  for (auto next = in_flight_.lower_bound({host, 0}); next != in_flight_.end() && next->first.first == host; ++next) {
    const int64_t connection = next->first.second;
    for (InFlight& in_flight : next->second) {
      if (world_.now() - in_flight.at < (connection == peer.connection ? in_flight.timeout : shortest_patience)) break;
      for (Batch& batch : in_flight.batches) {
        if (batch.partition != partition) continue;
        note_unacked(batch, in_flight.at, ErrorCode::request_timed_out, connection);
        batch.is_overdue = true;
      }
    }
  }
}

std::vector<Producers::RetryHint> Sends::hints_for(const sim::Host& client, const Seen& first) const {
  std::vector<const UnackedSend*> candidates;
  if (first.id.empty()) {
    candidates = unacked_.alike(first.content);
  } else {
    for (const check::RecordId record : by_id_.find(first.id))
      candidates.push_back(unacked_.of(facts_.records[record].last_send));
  }
  std::vector<Producers::RetryHint> hints;
  for (const UnackedSend* unacked : candidates) {
    if (unacked == nullptr || unacked->content != first.content || producers_[unacked->producer].host != client.id())
      continue;
    // A new producer id with a known record is also what a restart looks like; only a retry keeps its timestamp.
    const bool is_sure =
        unacked->timestamp == first.timestamp || (!first.id.empty() && unacked->id_and_epoch == ProducerIdAndEpoch{});
    hints.push_back({unacked->producer, unacked->sent_at, is_sure, unacked->stale_connection});
  }
  return hints;
}

void Sends::find_sends(sim::Host& client, Batch& batch) {
  const bool is_idempotent = batch.id_and_epoch != ProducerIdAndEpoch{};
  const std::pair place{batch.producer, facts_.partition_ids.get(batch.partition)};
  std::vector<Numbered>* numbered = is_idempotent ? &numbered_[place] : nullptr;
  // A retry may be only a part of its batch, if that was too large.
  const auto numbered_send = [&](const Seen& seen) {
    for (const Numbered& known : *numbered) {
      const int64_t index = seen.sequence - known.first_sequence;
      if (known.id_and_epoch != batch.id_and_epoch || index < 0 || index >= std::ssize(known.sends)) continue;
      if (known.sends[index].second == static_cast<uint32_t>(seen.content)) return known.sends[index].first;
    }
    return none;
  };

  bool has_new = false;
  sim::Name retried_for{};
  for (Seen& seen : batch.records) {
    if (is_idempotent) seen.send = numbered_send(seen);
    if (seen.send == none) {
      has_new = true;
      seen.send = seen.id.empty() ? send_without_id(client, batch, seen) : send_with_id(client, batch, seen);
      for (const check::RecordName& call : seen.further_calls)
        world_.emit(client.id(), events::RecordCarries{serials_.get(seen.send), call.producer, call.number});
    }
    const UnackedSend* unacked = unacked_.of(seen.send);
    if (unacked != nullptr && &seen == &batch.records.front()) retried_for = unacked->error;
    unacked_.remove(seen.send);
  }
  if (is_idempotent && has_new) {
    if (numbered->size() == numbered_batches_kept) numbered->erase(numbered->begin());
    Numbered& known = numbered->emplace_back(Numbered{batch.id_and_epoch, batch.records.front().sequence, {}});
    known.sends.reserve(batch.records.size());
    for (const Seen& seen : batch.records) known.sends.emplace_back(seen.send, static_cast<uint32_t>(seen.content));
  }
  if (retried_for != sim::Name::none)
    world_.emit(client.id(), events::BatchRetried{serials_.get(batch.records.front().send), retried_for});
}

// Under a new epoch or producer id, a producer numbers what it still holds anew.
bool Sends::is_retry(const UnackedSend& unacked, const Batch& batch, const Seen& seen) const {
  const check::Send send = facts_.sends[unacked.send];
  if (unacked.producer != batch.producer || unacked.content != seen.content) return false;
  if (send.answer != check::Answer::none || send.told || went_with_its_topic(send.record)) return false;
  if (batch.id_and_epoch == ProducerIdAndEpoch{}) return true;
  return batch.partition == unacked.partition &&
         (batch.id_and_epoch != unacked.id_and_epoch || seen.sequence <= unacked.sequence);
}

// A topic that is made again under its name is another topic, whose records are other records.
bool Sends::went_with_its_topic(check::RecordId record) const {
  const check::CopyId copy = facts_.records[record].last_copy;
  return copy != none && facts_.partitions[facts_.copies[copy].partition].deleted_at != check::never;
}

template <class Event>
check::SendId Sends::add_send(const sim::Host& client, const Event& event) {
  world_.emit(client.id(), event);
  const check::SendId send = facts_.hosts[client.id()].by_serial.get(event.send);
  serials_[send] = event.send;
  return send;
}

check::SendId Sends::send_with_id(sim::Host& client, const Batch& batch, const Seen& seen) {
  const bool is_output = outputs_.contains({client.id(), batch.topic});
  check::RecordId known = none;
  for (const check::RecordId id : by_id_.find(seen.id)) {
    const check::Record record = facts_.records[id];
    const bool fits =
        record.topic == sim::Name::none ? !is_output : record.topic == batch.topic && record.key_hash == seen.key;
    if (!fits || serials_.get(record.last_send) == 0 || went_with_its_topic(id)) continue;
    const UnackedSend* unacked = unacked_.of(record.last_send);
    if (unacked != nullptr && is_retry(*unacked, batch, seen)) return record.last_send;
    unacked_.remove(record.last_send);
    known = id;
    break;
  }

  const int64_t producer = producers_[batch.producer].serial;
  check::SendId send = none;
  if (const check::CopyId input = is_output ? consumers_.process(client, seen.id) : none; input != none) {
    const check::Copy copy = facts_.copies[input];
    send = add_send(client, events::RecordSent{producer, client.next_serial(), batch.topic, 0,
                                               facts_.partitions[copy.partition].name, copy.offset, copy.epoch,
                                               seen.key, seen.value});
  } else {
    const check::RecordName name = by_id_.name_for(seen.id);
    send = add_send(client, events::RecordSeen{producer, client.next_serial(), batch.topic, known, name.producer,
                                               name.number, seen.key, seen.value, name.uuid[0], name.uuid[1]});
  }
  if (const check::RecordId record = facts_.sends[send].record; record != known) by_id_.add(record);
  return send;
}

check::SendId Sends::send_without_id(sim::Host& client, const Batch& batch, const Seen& seen) {
  check::RecordId record = none;
  if (const UnackedSend* own = unacked_.own(seen.content, batch.producer, batch.partition)) {
    if (is_retry(*own, batch, seen)) return own->send;
    const check::Send earlier = facts_.sends[own->send];
    const bool is_gone = went_with_its_topic(earlier.record);
    // The application itself sends again what was refused or aborted.
    if (!is_gone && (earlier.answer != check::Answer::none || earlier.told)) record = earlier.record;
    if (is_gone || record != none) {
      unacked_.remove(own->send);
    } else if (own->partition != batch.partition) {
      record = take_over(batch, seen);
    }
  } else {
    record = take_over(batch, seen);
  }
  const int64_t number = record == none ? ++counts_without_id_[client.id()] : 0;
  return add_send(client, events::RecordSeen{producers_[batch.producer].serial, client.next_serial(), batch.topic,
                                             record, facts_.hosts[client.id()].name, number, seen.key, seen.value});
}

// An equal record of another producer or partition has had no ack. Returns that record if this is the same, as after a
// restart. If it only may be, they stay two, and nothing shows any more that the first was dropped.
check::RecordId Sends::take_over(const Batch& batch, const Seen& seen) {
  const Producers::Producer& sender = producers_[batch.producer];
  const UnackedSend* likeliest = nullptr;
  for (const UnackedSend* unacked : unacked_.alike(seen.content)) {
    const bool is_same_client = producers_[unacked->producer].host == sender.host;
    const bool is_successor = sender.since > unacked->sent_at;
    const check::RecordId record = facts_.sends[unacked->send].record;
    if (is_same_client && is_successor && !went_with_its_topic(record)) {
      unacked_.remove(unacked->send);
      return record;
    }
    if (likeliest == nullptr && (is_same_client || is_successor)) likeliest = unacked;
  }
  if (likeliest == nullptr) return none;
  unacked_.withdraw(*likeliest);
  world_.emit(producers_[likeliest->producer].host, events::RecordTakenOver{serials_.get(likeliest->send)});
  return none;
}

void Sends::acknowledge(const sim::Host& client, const Batch& batch, protocol::Offset offset) {
  for (const Seen& seen : batch.records) {
    unacked_.remove(seen.send);
    world_.emit(client.id(), events::RecordAcked{serials_.get(seen.send), offset < 0 ? offset : offset++});
  }
}

void Sends::note_unacked(const Batch& batch, sim::Instant sent_at, ErrorCode error, int64_t stale_connection) {
  if (batch.is_overdue) return;
  producers_.troubled(batch.producer);
  const sim::Name name = world_.names().intern(protocol::error_name(error));
  for (const Seen& seen : batch.records) {
    if (facts_.sends[seen.send].answer != check::Answer::none) continue;
    unacked_.add({seen.send, seen.content, seen.timestamp, batch.producer, batch.partition, batch.id_and_epoch,
                  seen.sequence, sent_at, name, stale_connection},
                 !seen.id.empty());
  }
}

void Sends::turn_away(const sim::Host& client, const Batch& batch, ErrorCode error) {
  const sim::Name name = world_.names().intern(protocol::error_name(error));
  for (const Seen& seen : batch.records) {
    if (facts_.sends[seen.send].answer == check::Answer::none)
      world_.emit(client.id(), events::RecordTurnedAway{serials_.get(seen.send), name});
  }
}

void Sends::refuse(const sim::Host& client, const Batch& batch, ErrorCode error) {
  const bool is_fenced = error == ErrorCode::invalid_producer_epoch || error == ErrorCode::producer_fenced;
  // Without transactions, such a producer takes a new epoch and goes on.
  if (batch.is_overdue || (is_fenced && !producers_[batch.producer].transactional)) return;
  const sim::Name name = world_.names().intern(protocol::error_name(error));
  for (const Seen& seen : batch.records) {
    if (facts_.sends[seen.send].answer != check::Answer::none) continue;
    const int64_t serial = serials_.get(seen.send);
    world_.emit(client.id(), events::RecordFailed{serial, events::SendFailure::refused, name});
    // Its successor may have written the record long ago, and without an id that cannot be seen.
    if (is_fenced && seen.id.empty()) world_.emit(client.id(), events::RecordTakenOver{serial});
  }
}

void Sends::answer(const Peer& peer, const protocol::ProduceResponse& response) {
  sim::Host& client = peer.client;
  const auto queue = in_flight_.find({client.id(), peer.connection});
  if (queue == in_flight_.end()) return;
  const InFlight in_flight = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) in_flight_.erase(queue);

  std::map<sim::Name, std::pair<ErrorCode, protocol::Offset>> outcomes;
  for (const auto& topic : response.responses) {
    for (const auto& each : topic.partition_responses) {
      outcomes.try_emplace(world_.names().find(peer.partition(peer.topic(topic.name, topic.topic_id), each.index)),
                           each.error_code, each.base_offset);
    }
  }
  for (const Batch& batch : in_flight.batches) {
    const auto outcome = outcomes.find(batch.partition);
    if (outcome == outcomes.end()) {
      note_unacked(batch, in_flight.at, ErrorCode::network_exception);
      continue;
    }
    const auto [error, offset] = outcome->second;
    if (error == ErrorCode::none || error == ErrorCode::duplicate_sequence_number) {
      acknowledge(client, batch, error == ErrorCode::none ? offset : protocol::no_offset);
      continue;
    }
    note_unacked(batch, in_flight.at, error);
    world_.emit(client.id(),
                events::ErrorReceived{facts_.hosts[client.id()].name, client.intern(protocol::error_name(error))});
    if (may_be_retried(error)) {
      turn_away(client, batch, error);
    } else {
      refuse(client, batch, error);
    }
  }
}

void Sends::closed(const Peer& peer) {
  const auto queue = in_flight_.extract({peer.client.id(), peer.connection});
  if (!queue) return;
  for (const InFlight& in_flight : queue.mapped()) {
    for (const Batch& batch : in_flight.batches) note_unacked(batch, in_flight.at, ErrorCode::network_exception);
  }
}

void Sends::report_sent(sim::Host& client, std::string_view id) {
  if (!by_id_.find(id).empty()) return;
  const int64_t producer = producers_[producers_.reporter_on(client)].serial;
  const check::RecordName name = by_id_.name_for(id);
  const check::SendId send = add_send(
      client,
      events::RecordSeen{
          producer, client.next_serial(), {}, none, name.producer, name.number, 0, 0, name.uuid[0], name.uuid[1]});
  by_id_.add(facts_.sends[send].record);
}

void Sends::report_failed(sim::Host& client, std::string_view id) {
  report_sent(client, id);
  const auto host_of = [this](check::SendId send) { return facts_.producers[facts_.sends[send].producer].host; };
  // The client's newest with that id, or failing that anyone's.
  check::SendId failed = none;
  for (const check::RecordId record : by_id_.find(id)) {
    const check::SendId send = facts_.records[record].last_send;
    if (serials_.get(send) != 0 && (failed == none || host_of(send) == client.id())) failed = send;
  }
  if (failed == none) return;
  if (facts_.sends[failed].answer != check::Answer::failed)
    world_.emit(host_of(failed), events::RecordFailed{serials_.get(failed), events::SendFailure::expired, {}});
  world_.emit(host_of(failed), events::FailureSeen{serials_.get(failed)});
}

}  // namespace klamm::wire
