// Tells apart the producers behind one client.id, and keeps each one whole across its epochs and connections.
//
// An idempotent producer is known by its producer id. Any other is known by its connections: it has one to a broker at
// a time, and a connection that carries its retry is its own.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "check/history/ids.h"
#include "check/wire/peer.h"

namespace klamm::wire {

// What a batch says of its sender. -1 without idempotence.
struct ProducerIdAndEpoch {
  protocol::ProducerId producer_id = -1;
  int16_t epoch = -1;

  auto operator<=>(const ProducerIdAndEpoch&) const = default;
};

class Producers {
 public:
  using Id = int32_t;

  struct Producer {
    sim::HostId host;
    uint32_t incarnation;
    int64_t serial;
    int16_t acks;
    bool transactional;
    ProducerIdAndEpoch id_and_epoch;  // its newest
    sim::Instant since;               // it did not exist much earlier
    sim::Instant troubled_at = check::never;
    bool in_transaction = false;

    bool idempotent() const { return id_and_epoch.producer_id >= 0; }
  };
  struct Batch {
    ProducerIdAndEpoch id_and_epoch;
    int16_t acks;
    sim::Name transactional_id;
  };
  // The batch begins with a record that equals one which this producer has had no ack for.
  struct RetryHint {
    Id producer;
    sim::Instant sent_at;
    bool is_sure;              // it has the same id or timestamp too
    int64_t stale_connection;  // where that one is long overdue; else -1
  };

  explicit Producers(sim::World& world) : world_(world) {}

  void opened(const Peer& peer, sim::HostId broker);
  void closed(const Peer& peer);
  // InitProducerId succeeded. `held` is what the request named.
  void granted(const Peer& peer, ProducerIdAndEpoch held, ProducerIdAndEpoch given);
  // EndTxn succeeded. `next` is what the response named.
  void ended_transaction(const Peer& peer, ProducerIdAndEpoch held, ProducerIdAndEpoch next, bool committed);
  // One of its batches met an error or got no answer.
  void troubled(Id id);

  Id sender_of(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints);
  // Stands for whichever of the client's producers a report speaks of, until the wire shows which.
  Id reporter_on(sim::Host& client);
  const Producer& operator[](Id id) const { return producers_[id]; }

 private:
  struct Plain {
    Id producer = check::none;
    bool is_guess = false;
  };
  struct Connection {
    sim::HostId broker;
    sim::Instant opened_at;
    std::map<int16_t, Plain> plain{};  // by acks
    Id idempotent = check::none;       // the last that used it
  };
  struct Grant {
    sim::Instant at;
    Id producer = check::none;
    Id neighbour = check::none;  // who had used the connection on which it was asked for
  };
  // One process, as far as that can be seen.
  struct Client {
    std::map<int64_t, Connection> connections;
    std::map<std::pair<std::string, ProducerIdAndEpoch>, Grant>
        grants;  // by cluster; each holds for the later epochs too
    Id reporter = check::none;
    // These last while any connection is open.
    std::map<int16_t, Id> only_plain;  // by acks
    bool has_several_plain = false;
  };

  Client& client_on(const sim::Host& host) { return clients_[{host.id(), host.incarnation()}]; }
  Grant* grant_of(const Peer& peer, ProducerIdAndEpoch id_and_epoch);
  Id start(sim::Host& client, const Batch& batch, sim::Instant since);
  void renumber(Id id, ProducerIdAndEpoch id_and_epoch);
  void end_transaction(Id id, bool committed);
  Id idempotent_sender(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints);
  Id predecessor(const Peer& peer, const Grant& grant, std::span<const RetryHint> hints);
  Id plain_sender(const Peer& peer, const Batch& batch, std::span<const RetryHint> hints);

  sim::World& world_;
  std::deque<Producer> producers_;
  std::map<std::pair<sim::HostId, uint32_t>, Client> clients_;  // by host and incarnation
};

}  // namespace klamm::wire
