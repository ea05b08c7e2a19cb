#include "check/wire/producers.h"

#include <algorithm>

#include "protocol/events/outside.h"
#include "sim/world.h"

namespace klamm::wire {

using check::none;

void Producers::opened(const Peer& peer, sim::HostId broker) {
  client_on(peer.client).connections.emplace(peer.connection, Connection{broker, world_.now()});
}

void Producers::closed(const Peer& peer) {
  Client& client = client_on(peer.client);
  client.connections.erase(peer.connection);
  if (!client.connections.empty()) return;
  // Whoever connects next may be another process.
  client.only_plain.clear();
  client.has_several_plain = false;
}

Producers::Grant* Producers::grant_of(const Peer& peer, ProducerIdAndEpoch id_and_epoch) {
  auto& grants = client_on(peer.client).grants;
  const auto later = grants.upper_bound({peer.cluster_id, id_and_epoch});
  if (later == grants.begin()) return nullptr;
  auto& [key, grant] = *std::prev(later);
  return key.first == peer.cluster_id && key.second.producer_id == id_and_epoch.producer_id ? &grant : nullptr;
}

// A new holder of a transactional id gets the same producer id as the last, but names none in its request.
void Producers::granted(const Peer& peer, ProducerIdAndEpoch held, ProducerIdAndEpoch given) {
  const Grant* earlier = grant_of(peer, held);
  const Id id = earlier != nullptr ? earlier->producer : none;
  Client& client = client_on(peer.client);
  client.grants[{peer.cluster_id, given}] = {world_.now(), id, client.connections[peer.connection].idempotent};
  if (id == none) return;
  if (producers_[id].in_transaction) end_transaction(id, false);
  renumber(id, given);
}

void Producers::ended_transaction(const Peer& peer, ProducerIdAndEpoch held, ProducerIdAndEpoch next, bool committed) {
  const Grant* grant = grant_of(peer, held);
  if (grant == nullptr || grant->producer == none) return;
  // Its epochs have run out.
  if (next.producer_id >= 0 && next.producer_id != held.producer_id)
    client_on(peer.client).grants[{peer.cluster_id, next}] = *grant;
  end_transaction(grant->producer, committed);
}

void Producers::end_transaction(Id id, bool committed) {
  using events::TransactionOutcome;
  Producer& producer = producers_[id];
  producer.in_transaction = false;
  world_.emit(producer.host, events::TransactionEnded{producer.serial, committed ? TransactionOutcome::committed
                                                                                 : TransactionOutcome::aborted});
}

void Producers::troubled(Id id) { producers_[id].troubled_at = std::min(producers_[id].troubled_at, world_.now()); }

Producers::Id Producers::start(sim::Host& client, const Batch& batch, sim::Instant since) {
  const auto id = static_cast<Id>(producers_.size());
  const Producer& producer =
      producers_.emplace_back(Producer{client.id(), client.incarnation(), client.next_serial(), batch.acks,
                                       batch.transactional_id != sim::Name::none, batch.id_and_epoch, since});
  world_.emit(client.id(), events::ProducerStarted{producer.serial, client.intern(client.name()), batch.acks,
                                                   producer.idempotent(), batch.transactional_id, events::unseen,
                                                   INT32_MAX, events::unseen, events::unseen});
  return id;
}

void Producers::renumber(Id id, ProducerIdAndEpoch id_and_epoch) {
  Producer& producer = producers_[id];
  if (std::exchange(producer.id_and_epoch, id_and_epoch) != id_and_epoch)
    world_.emit(producer.host, events::SequencesReset{producer.serial});
}

Producers::Id Producers::reporter_on(sim::Host& client) {
  Id& reporter = client_on(client).reporter;
  if (reporter == none) reporter = start(client, {{}, -1, {}}, world_.now());
  return reporter;
}

Producers::Id Producers::sender_of(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints) {
  return batch.id_and_epoch.producer_id >= 0 ? idempotent_sender(peer, batch, hints) : plain_sender(peer, batch, hints);
}

Producers::Id Producers::idempotent_sender(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints) {
  Client& client = client_on(peer.client);
  Grant* grant = grant_of(peer, batch.id_and_epoch);
  if (grant == nullptr) grant = &(client.grants[{peer.cluster_id, batch.id_and_epoch}] = {world_.now()});
  if (grant->producer == none) {
    if (batch.transactional_id == sim::Name::none) grant->producer = predecessor(peer, *grant, hints);
    if (grant->producer == none) grant->producer = start(peer.client, batch, grant->at);
    renumber(grant->producer, batch.id_and_epoch);
  }
  const Id id = client.connections[peer.connection].idempotent = grant->producer;
  Producer& producer = producers_[id];
  // One without transactions raises its epoch by itself. In a transaction that is the coordinator's business.
  if (producer.transactional) {
    producer.in_transaction = true;
  } else if (batch.id_and_epoch.producer_id == producer.id_and_epoch.producer_id &&
             batch.id_and_epoch.epoch > producer.id_and_epoch.epoch) {
    renumber(id, batch.id_and_epoch);
  }
  return id;
}

// The producer that has taken this fresh id in place of its old one. It does so only after trouble.
Producers::Id Producers::predecessor(const Peer& peer, const Grant& grant, std::span<const RetryHint> hints) {
  const auto may_be = [&](Id id) {
    return id != none && producers_[id].idempotent() && !producers_[id].transactional &&
           producers_[id].incarnation == peer.client.incarnation();
  };
  for (const RetryHint& hint : hints) {
    if (hint.is_sure && hint.sent_at < grant.at && may_be(hint.producer)) return hint.producer;
  }
  for (const Id id : {grant.neighbour, client_on(peer.client).connections[peer.connection].idempotent}) {
    if (may_be(id) && producers_[id].troubled_at <= grant.at) return id;
  }
  return none;
}

Producers::Id Producers::plain_sender(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints) {
  Client& client = client_on(peer.client);
  Connection& connection = client.connections[peer.connection];
  Plain& own = connection.plain[batch.acks];
  // Whether another connection to this broker carries batches of that producer, or with `none` of any.
  const auto is_beside = [&](Id producer, int64_t apart_from) {
    return std::ranges::any_of(client.connections, [&](const auto& entry) {
      const auto& [number, other] = entry;
      if (number == peer.connection || number == apart_from || other.broker != connection.broker) return false;
      const auto plain = other.plain.find(batch.acks);
      return plain != other.plain.end() && (producer == none || plain->second.producer == producer);
    });
  };

  if (std::ranges::count(hints, own.producer, &RetryHint::producer) > 0) return own.producer;
  for (const RetryHint& hint : hints) {
    const Producer& sender = producers_[hint.producer];
    const bool is_alike =
        !sender.idempotent() && sender.acks == batch.acks && sender.incarnation == peer.client.incarnation();
    if (is_alike && (hint.is_sure || own.producer == none) && !is_beside(hint.producer, hint.stale_connection))
      return (own = {hint.producer}).producer;
  }
  if (own.producer != none) return own.producer;

  if (is_beside(none, -1) && !std::exchange(client.has_several_plain, true)) {
    for (auto& [number, other] : client.connections) {
      for (auto& [acks, plain] : other.plain) {
        if (plain.is_guess) plain = {};
      }
    }
  }
  if (const auto only = client.only_plain.find(batch.acks);
      only != client.only_plain.end() && !client.has_several_plain)
    return (own = {only->second, true}).producer;
  const Id id = start(peer.client, batch, connection.opened_at);
  client.connections[peer.connection].plain[batch.acks] = {id};
  return client.only_plain[batch.acks] = id;
}

}  // namespace klamm::wire
