// The sends whose last request ended without an ack. Only these come again; any other with the same content is a record
// of its own.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "check/wire/producers.h"

namespace klamm::wire {

// How a record was last on the wire.
struct UnackedSend {
  check::SendId send;
  uint64_t content;  // a hash of its topic, key and value
  int64_t timestamp;
  Producers::Id producer;
  sim::Name partition;
  ProducerIdAndEpoch id_and_epoch;
  int64_t sequence;
  sim::Instant sent_at;
  sim::Name error;
  int64_t stale_connection;  // where its request is long overdue; else -1
};

class UnackedSends {
 public:
  // A record that has an id is not looked for by its content.
  void add(const UnackedSend& unacked, bool has_id);
  void remove(check::SendId send);
  // From now on only its own producer finds it by its content.
  void withdraw(const UnackedSend& unacked) { offered_.erase({unacked.content, unacked.producer, unacked.send}); }

  // Each pointer lasts until that send is removed. Null if there is none.
  const UnackedSend* of(check::SendId send) const;
  // The producer's oldest with that content; in that partition, if it has one there.
  const UnackedSend* own(uint64_t content, Producers::Id producer, sim::Name partition) const;
  // Each producer's oldest with that content.
  std::vector<const UnackedSend*> alike(uint64_t content) const;

 private:
  std::map<check::SendId, UnackedSend> unacked_;
  std::set<std::tuple<uint64_t, Producers::Id, sim::Name, check::SendId>> owned_;
  std::set<std::tuple<uint64_t, Producers::Id, check::SendId>> offered_;
};

}  // namespace klamm::wire
