#include "check/wire/writers.h"

#include <algorithm>
#include <charconv>

#include "check/history/facts.h"
#include "protocol/events/client.h"
#include "protocol/events/outside.h"

namespace klamm::wire {
namespace {

using protocol::ErrorCode;

template <class... Parts>
uint64_t hash_of(Parts... parts) {
  const int64_t words[] = {static_cast<int64_t>(parts)...};
  return events::content_hash(std::string_view{reinterpret_cast<const char*>(words), sizeof words});
}

// Ids such as shop-23 are kept as a prefix and a number, so that a finding can tell runs of them.
void name_after(events::RecordSeen& seen, sim::Host& client, std::string_view id) {
  const size_t dash = id.rfind('-');
  const std::string_view digits = dash == std::string_view::npos || dash == 0 ? "" : id.substr(dash + 1);
  std::from_chars(digits.begin(), digits.end(), seen.number);
  const bool is_numbered = std::to_string(seen.number) == digits;
  if (!is_numbered) seen.number = -1;
  seen.prefix = client.intern(is_numbered ? id.substr(0, dash) : id);
}

}  // namespace

bool Writers::admit(int64_t count) {
  if (allowance_ >= 0) allowance_ -= std::max<int64_t>(count, 1);
  return allowance_ >= 0;
}

int64_t Writers::producer_for(sim::Host& client, const ProducerKey& key) {
  const auto [entry, is_new] = producers_.try_emplace(key);
  if (is_new) {
    entry->second = client.next_serial();
    world_.emit(client.id(), events::ProducerStarted{entry->second, client.intern(client.name()), key.acks, key.id >= 0,
                                                     key.transactional_id, events::unseen, INT32_MAX, events::unseen,
                                                     events::unseen});
  }
  return entry->second;
}

Writers::Flight Writers::transmit(const Peer& peer, int64_t connection, int32_t correlation_id,
                                  const protocol::ProduceRequest& request) {
  sim::Host& client = peer.client;
  saw_any_ = true;
  Flight flight;
  for (const auto& data : request.topic_data) {
    const std::string_view topic = peer.topic(data.name, data.topic_id);
    for (const auto& [index, records] : data.partition_data) {
      if (topic.empty() || protocol::whole_batch_size(records.span()) == 0) continue;
      const protocol::BatchView batch{records.data()};
      if (batch.magic() != protocol::batch_magic || !admit(batch.record_count())) continue;
      const sim::Name topic_name = peer.scoped(topic);
      const sim::Name partition = client.intern(peer.partition(topic, index));
      if (facts_.is_internal(topic_name) || flight.contains(partition)) continue;

      ProducerKey key{client.id(), client.incarnation(), batch.producer_id(), batch.producer_epoch(), request.acks};
      if (batch.is_transactional()) key.transactional_id = peer.scoped(request.transactional_id.value_or(""));
      const Origin origin{client, producer_for(client, key), topic_name, partition, batch.has_producer_id()};
      const std::vector<int32_t>& sends = flight[partition] = sends_in(origin, batch);
      if (!sends.empty() && sends_[sends.front()].error != sim::Name::none) {
        const Send& first = sends_[sends.front()];
        world_.emit(client.id(), events::BatchRetried{first.serial, first.error});
      }
      for (const int32_t send : sends)
        world_.emit(client.id(), events::RecordTransmitted{sends_[send].serial, partition, connection, correlation_id});
      if (request.acks != 0) continue;
      for (const int32_t send : sends) {
        sends_[send].stage = Stage::acked;
        world_.emit(client.id(), events::RecordAcked{sends_[send].serial, -1});
      }
    }
  }
  return flight;
}

std::vector<int32_t> Writers::sends_in(const Origin& origin, protocol::BatchView batch) {
  std::vector<int32_t> sends;
  Numbered* numbered =
      origin.idempotent ? &numbered_[{origin.client.id(), origin.producer, origin.partition}] : nullptr;
  bool has_new = false;
  for (const protocol::RecordView& record : protocol::Records{batch}) {
    const int64_t key = events::content_hash(record.key);
    const int64_t value = events::content_hash(record.value);
    int32_t send =
        numbered ? numbered_send(*numbered, batch.base_sequence() + std::ssize(sends), key, value) : check::none;
    if (send == check::none) {
      has_new = true;
      const Send fresh{origin.client.id(), check::none, origin.producer};
      const std::optional<std::string_view> id = identify_(record);
      send = id && !id->empty() ? labelled_send(origin, *id, fresh, key, value)
                                : unlabelled_send(origin, fresh, key, value);
    }
    resume(send);
    sends.push_back(send);
  }
  if (numbered && has_new) (*numbered)[batch.base_sequence()] = sends;
  return sends;
}

// A retry may be only a part of its batch, if that was too large.
int32_t Writers::numbered_send(const Numbered& numbered, int64_t sequence, int64_t key, int64_t value) const {
  const auto later = numbered.upper_bound(sequence);
  if (later == numbered.begin()) return check::none;
  const auto& [first, sends] = *std::prev(later);
  if (sequence - first >= std::ssize(sends)) return check::none;
  const int32_t index = sends[sequence - first];
  const check::Send& known = facts_.sends[history_id(sends_[index])];
  return known.value_hash == value && facts_.records[known.record].key_hash == key ? index : check::none;
}

check::SendId Writers::history_id(const Send& send) const { return facts_.hosts[send.host].by_serial.get(send.serial); }

template <class Event>
int32_t Writers::add_send(Send send, const Event& event) {
  const auto index = static_cast<int32_t>(sends_.size());
  send.serial = event.send;
  sends_.push_back(send);
  world_.emit(send.host, event);
  sends_[index].record = facts_.sends[history_id(send)].record;
  return index;
}

int32_t Writers::labelled_send(const Origin& origin, std::string_view id, Send send, int64_t key, int64_t value) {
  const bool is_output = outputs_.contains({send.host, origin.topic});
  std::vector<Labelled>& known = labels_[id];
  const auto is_this = [&](const Labelled& each) {
    if (each.last_send == check::none) return false;
    if (each.topic == sim::Name::none) return !is_output;
    return each.topic == origin.topic && facts_.records[each.record].key_hash == key;
  };
  const auto position = static_cast<size_t>(std::find_if(known.begin(), known.end(), is_this) - known.begin());
  if (position < known.size()) {
    const Send& last = sends_[known[position].last_send];
    const bool is_retry = !origin.idempotent && last.stage == Stage::in_doubt && last.host == send.host &&
                          last.producer == send.producer && facts_.sends[history_id(last)].value_hash == value;
    if (is_retry) return known[position].last_send;
    send.record = known[position].record;
  }

  int32_t index = 0;
  if (const check::CopyId input = is_output ? readers_.process(origin.client, id) : check::none; input != check::none) {
    const check::Copy& copy = facts_.copies[input];
    index =
        add_send(send, events::RecordSent{send.producer, origin.client.next_serial(), origin.topic, 0,
                                          facts_.partitions[copy.partition].name, copy.offset, copy.epoch, key, value});
  } else {
    events::RecordSeen seen{send.producer, origin.client.next_serial(), origin.topic, send.record, {}, 0, key, value};
    name_after(seen, origin.client, id);
    index = add_send(send, seen);
  }
  if (position == known.size()) known.emplace_back();
  known[position] = {origin.topic, sends_[index].record, index};
  return index;
}

int32_t Writers::unlabelled_send(const Origin& origin, Send send, int64_t key, int64_t value) {
  send.content = hash_of(send.host, origin.topic, key, value);
  const auto doubted = doubted_by_content_.lower_bound({send.content, 0});
  if (doubted != doubted_by_content_.end() && doubted->first == send.content) {
    const int32_t earlier = doubted->second;
    const bool same_producer = sends_[earlier].producer == send.producer;
    if (same_producer && !origin.idempotent) return earlier;
    // A producer that has taken a new epoch numbers what it still holds anew.
    if (!same_producer) {
      send.record = sends_[earlier].record;
      doubted_by_content_.erase(doubted);
    }
  }
  const int64_t number = send.record == check::none ? ++unlabelled_counts_[send.host] : 0;
  return add_send(send, events::RecordSeen{send.producer, origin.client.next_serial(), origin.topic, send.record,
                                           facts_.hosts[send.host].name, number, key, value});
}

void Writers::resume(int32_t index) {
  Send& send = sends_[index];
  if (send.stage == Stage::in_doubt) doubted_by_content_.erase({send.content, index});
  send.stage = Stage::under_way;
}

void Writers::doubt(int32_t index, sim::Name error, Stage stage) {
  Send& send = sends_[index];
  if (send.stage != Stage::under_way) return;
  send.stage = stage;
  send.error = error;
  if (stage == Stage::in_doubt && send.content != 0) doubted_by_content_.emplace(send.content, index);
  if (stage == Stage::refused)
    world_.emit(send.host, events::RecordFailed{send.serial, events::SendFailure::refused, error});
}

void Writers::answer(const Peer& peer, Flight flight, const protocol::ProduceResponse& response) {
  sim::Host& client = peer.client;
  for (const auto& topic : response.responses) {
    for (const auto& outcome : topic.partition_responses) {
      const auto batch =
          flight.extract(world_.names().find(peer.partition(peer.topic(topic.name, topic.topic_id), outcome.index)));
      if (!batch) continue;
      const ErrorCode error = outcome.error_code;
      if (error == ErrorCode::none || error == ErrorCode::duplicate_sequence_number) {
        int64_t offset = error == ErrorCode::none ? outcome.base_offset : -1;
        for (const int32_t index : batch.mapped()) {
          resume(index);
          sends_[index].stage = Stage::acked;
          world_.emit(client.id(), events::RecordAcked{sends_[index].serial, offset < 0 ? offset : offset++});
        }
        continue;
      }
      const sim::Name name = client.intern(protocol::error_name(error));
      world_.emit(client.id(), events::ErrorReceived{facts_.hosts[client.id()].name, name});
      // Producers recover from these as well, by renumbering or splitting the batch.
      const bool may_return = protocol::is_retriable(error) || error == ErrorCode::out_of_order_sequence_number ||
                              error == ErrorCode::unknown_producer_id || error == ErrorCode::message_too_large;
      for (const int32_t index : batch.mapped()) doubt(index, name, may_return ? Stage::in_doubt : Stage::refused);
    }
  }
  abandon(flight);
}

void Writers::abandon(const Flight& flight) {
  for (const auto& [partition, sends] : flight) {
    const sim::Name error = world_.names().intern(protocol::error_name(ErrorCode::network_exception));
    for (const int32_t index : sends) doubt(index, error, Stage::in_doubt);
  }
}

void Writers::end_transaction(sim::Host& client, int64_t producer_id, int16_t epoch, bool committed) {
  using events::TransactionOutcome;
  const ProducerKey wanted{client.id(), client.incarnation(), producer_id, epoch};
  const auto found = producers_.lower_bound(wanted);
  if (found == producers_.end()) return;
  ProducerKey key = found->first;
  key.transactional_id = {};
  if (key != wanted) return;
  world_.emit(client.id(), events::TransactionEnded{
                               found->second, committed ? TransactionOutcome::committed : TransactionOutcome::aborted});
}

void Writers::report_sent(sim::Host& client, std::string_view id) {
  if (!labels_.find(id).empty() || !admit(1)) return;
  const int64_t producer = producer_for(client, {client.id(), client.incarnation()});
  events::RecordSeen seen{producer, client.next_serial(), {}, check::none};
  name_after(seen, client, id);
  const int32_t index = add_send({client.id(), check::none, producer}, seen);
  labels_[id].push_back({{}, sends_[index].record, index});
}

void Writers::report_failed(sim::Host& client, std::string_view id) {
  report_sent(client, id);
  const std::span<const Labelled> known = labels_.find(id);
  if (known.empty()) return;
  const auto is_own = [&](const Labelled& each) { return sends_[each.last_send].host == client.id(); };
  const auto own = std::find_if(known.begin(), known.end(), is_own);
  Send& send = sends_[(own != known.end() ? *own : known.front()).last_send];
  if (std::exchange(send.stage, Stage::refused) != Stage::refused)
    world_.emit(send.host, events::RecordFailed{send.serial, events::SendFailure::expired, {}});
  world_.emit(send.host, events::FailureSeen{send.serial});
}

}  // namespace klamm::wire
