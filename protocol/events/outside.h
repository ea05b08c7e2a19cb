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

// A record has the name of this call in it, beside the one that it is known by.
struct RecordCarries {
  static constexpr sim::EventType type{"record_carries", "send caller:name number"};
  int64_t send;
  sim::Name caller;
  int64_t number;
};

// An HTTP caller begins its next request.
struct CallMade {
  static constexpr sim::EventType type{"call_made", "number topic:name"};
  int64_t number;
  sim::Name topic;  // where a 2xx answer promises that the record will be; may be empty
};

struct CallEnded {
  static constexpr sim::EventType type{"call_ended", "number server:host status"};
  int64_t number;
  int64_t server;
  int64_t status;  // 0 if no answer came
};

// The rest are of a program that has a `group`. This comes with each of its Fetch requests.
struct FetchSent {
  static constexpr sim::EventType type{"fetch_sent", "consumer", sim::Change::none};
  int64_t consumer;
};

// It fetches from another offset than before.
struct FetchMoved {
  static constexpr sim::EventType type{"fetch_moved", "consumer partition:name offset is_sure"};
  int64_t consumer;
  sim::Name partition;
  Offset offset;
  int64_t is_sure;  // that it reads this for its group: it has subscribed to it, or asked for its committed offset
};

// It has read a response with these offsets, of which `to` is the first beyond.
struct BatchFetched {
  static constexpr sim::EventType type{"batch_fetched", "consumer partition:name from to leader_epoch"};
  int64_t consumer;
  sim::Name partition;
  Offset from;
  Offset to;
  WideEpoch leader_epoch;
};

// It turns out to name each record that it finishes, and not only the odd one.
struct ReportsItsWork {
  static constexpr sim::EventType type{"reports_its_work", "consumer"};
  int64_t consumer;
};

}  // namespace klamm::protocol::events
