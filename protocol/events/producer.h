// What a producer client was given, sent and reported.
// `producer` and `send` are numbers that the client draws from Host::next_serial(), once each.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// Published when the client is made, with the settings in effect.
struct ProducerStarted {
  static constexpr sim::EventType type{"producer_started",
                                       "producer client:name acks idempotent transactional_id:name max_in_flight "
                                       "retries request_timeout_ms delivery_timeout_ms"};
  int64_t producer;
  sim::Name client;  // client.id
  int64_t acks;      // 0, 1 or -1
  int64_t idempotent;
  sim::Name transactional_id;  // scoped_name() where the cluster is known; empty if none
  int64_t max_in_flight;
  int64_t retries;
  int64_t request_timeout_ms;
  int64_t delivery_timeout_ms;  // -1 before KIP-91
};

// The first thing that send() does, before it can block or fail. A ProducerRecord carries `number` and `input_*` for
// this event alone; they never reach the wire. Sends of one client with one number, or one input, are one record.
struct RecordSent {
  static constexpr sim::EventType type{
      "record_sent",
      "producer send topic:name number input_partition:name input_offset input_leader_epoch key_hash value_hash"};
  int64_t producer;
  int64_t send;
  sim::Name topic;  // scoped_name(); the plain name will do while the client does not know its cluster id
  int64_t number;   // 23 for shop-23; 0: the client's next, or that of the input
  // For a pipeline's output, a dead letter or a mirrored record: the record it was made from. Else an empty name.
  sim::Name input_partition;
  Offset input_offset;
  WideEpoch input_leader_epoch;
  int64_t key_hash;  // content_hash()
  int64_t value_hash;
};

// send() returns after holding its caller for some time.
struct SendBlocked {
  static constexpr sim::EventType type{"send_blocked", "send for_metadata_ms for_memory_ms"};
  int64_t send;
  int64_t for_metadata_ms;
  int64_t for_memory_ms;
};

// One for each record of each Produce request, retries included: batch by batch, in the batch's order, as the request
// is handed to its connection. A killed publisher must not leave a request on the wire without them: publish first.
struct RecordTransmitted {
  static constexpr sim::EventType type{"record_transmitted", "send partition:name connection correlation_id"};
  int64_t send;
  sim::Name partition;
  int64_t connection;
  int64_t correlation_id;
};

// A batch goes back into its queue. `send` is its first record's.
struct BatchRetried {
  static constexpr sim::EventType type{"batch_retried", "send error:name"};
  int64_t send;
  sim::Name error;  // Kafka's name: NOT_LEADER_OR_FOLLOWER; NETWORK_EXCEPTION for a disconnect, REQUEST_TIMED_OUT
};

// The client reports the record as written (with acks=0: as sent), before its callback runs.
struct RecordAcked {
  static constexpr sim::EventType type{"record_acked", "send offset"};
  int64_t send;
  Offset offset;  // -1 if unknown
};

enum class SendFailure : int64_t {
  refused,           // by the broker, for good or with no retry left
  expired,           // in the queue or in flight
  no_metadata,       // max.block.ms
  buffer_full,       // max.block.ms, or librdkafka's full queue
  too_large,         // max.request.size
  closed,            // the producer was closed with the record unsent
  transaction_ended  // aborted, fenced or in an error state
};

// The client reports the record as failed, before its callback runs.
struct RecordFailed {
  static constexpr sim::EventType type{
      "record_failed",
      "send failure:refused|expired|no_metadata|buffer_full|too_large|closed|transaction_ended error:name"};
  int64_t send;
  SendFailure failure;
  sim::Name error;  // Kafka's name for the broker's error, or the client's own; `errors.NAME` counts it
};

// The application learns that a send failed or may have: its callback runs with an error, or a wait for the result
// ends in an error or a timeout.
struct FailureSeen {
  static constexpr sim::EventType type{"failure_seen", "send"};
  int64_t send;
};

// The application's bounded wait for a send runs out. The send goes on, but the application takes it as failed,
// whatever comes of it, unless it learns of a success after all: by waiting again, or through a callback.
struct WaitRanOut {
  static constexpr sim::EventType type{"wait_ran_out", "send success_seen_since"};
  int64_t send;
  int64_t success_seen_since;  // 1 in a second event, which takes the first back
};

// The producer starts its sequence numbers again, under a new id or epoch, outside a transaction's ordinary end.
struct SequencesReset {
  static constexpr sim::EventType type{"sequences_reset", "producer"};
  int64_t producer;
};

enum class TransactionOutcome : int64_t { committed, aborted, unknown };

// What the application is told as commit or abort returns; it covers the producer's sends since the one before.
// `unknown`: the call timed out or failed; a later one may still settle the same sends.
struct TransactionEnded {
  static constexpr sim::EventType type{"transaction_ended", "producer outcome:committed|aborted|unknown"};
  int64_t producer;
  TransactionOutcome outcome;
};

// close() returned.
struct ProducerClosed {
  static constexpr sim::EventType type{"producer_closed", "producer"};
  int64_t producer;
};

}  // namespace klamm::protocol::events
