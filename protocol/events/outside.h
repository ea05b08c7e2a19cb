// What is known of a client that publishes nothing itself: a real one, seen on the wire. The wire tap speaks for it,
// mostly in the events of Klamm's own clients.
#pragma once

#include <cstdint>

#include "protocol/events/consumer.h"
#include "protocol/events/producer.h"

namespace klamm::protocol::events {

// Stands for a setting that the wire does not show.
inline constexpr int64_t unseen = -2;

// In place of RecordSent. If the application reported the send before any request carried it, it has no topic and no
// content; the next RecordSeen of that record then completes the same send.
struct RecordSeen {
  static constexpr sim::EventType type{
      "record_seen", "producer send topic:name record prefix:name number key_hash value_hash uuid_high uuid_low"};
  int64_t producer;
  int64_t send;
  sim::Name topic;
  int64_t record;    // the history's index of the record, if it was sent before; else -1
  sim::Name prefix;  // these and the last two are the parts of its name in the history: "shop" and 23 of shop-23
  int64_t number;
  int64_t key_hash;
  int64_t value_hash;
  uint64_t uuid_high = 0;
  uint64_t uuid_low = 0;
};

// A broker has refused the record with an error after which its producer may or may not try again.
struct RecordTurnedAway {
  static constexpr sim::EventType type{"record_turned_away", "send error"};
  int64_t send;
  sim::Name error;
};

// An equal record has been sent some other way, or this one's producer is fenced. So nothing shows that it was dropped,
// unless it is transmitted again.
struct RecordTakenOver {
  static constexpr sim::EventType type{"record_taken_over", "send"};
  int64_t send;
};

}  // namespace klamm::protocol::events
