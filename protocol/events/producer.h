// What a producer client was given, sent and reported.
// `producer` and `send` are numbers that the client draws from Host::unique_id(), once each.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// Published when the client is made, with the settings in effect.
struct ProducerStarted {
  std::int64_t producer;
  sim::Name client;   // client.id
  std::int64_t acks;  // 0, 1 or -1
  std::int64_t idempotent;
  sim::Name transactional_id;  // scoped_name() where the cluster is known; empty if none
  std::int64_t max_in_flight;
  std::int64_t retries;
  std::int64_t request_timeout_ms;
  std::int64_t delivery_timeout_ms;  // -1 before KIP-91
};

// The first thing that send() does, before it can block or fail. A ProducerRecord carries `number` and `input_*` for
// this event alone; they never reach the wire. Sends of one client with one number, or one input, are one record.
struct RecordSent {
  std::int64_t producer;
  std::int64_t send;
  sim::Name topic;      // scoped_name(); the plain name will do while the client does not know its cluster id
  std::int64_t number;  // 23 for shop-23; 0: the client's next, or that of the input
  // For a pipeline's output, a dead letter or a mirrored record: the record it was made from. Else an empty name.
  sim::Name input_partition;
  std::int64_t input_offset;
  std::int64_t input_leader_epoch;
  std::int64_t key_hash;  // content_hash()
  std::int64_t value_hash;
};

// send() returns after holding its caller for some time.
struct SendBlocked {
  std::int64_t send;
  std::int64_t for_metadata_ms;
  std::int64_t for_memory_ms;
};

// One for each record of each Produce request, retries included: batch by batch, in the batch's order, as the request
// is handed to its connection. A killed publisher must not leave a request on the wire without them: publish first.
struct RecordTransmitted {
  std::int64_t send;
  sim::Name partition;
  std::int64_t connection;
  std::int64_t correlation_id;
};

// A batch goes back into its queue. `send` is its first record's.
struct BatchRetried {
  std::int64_t send;
  sim::Name error;  // Kafka's name: NOT_LEADER_OR_FOLLOWER; NETWORK_EXCEPTION for a disconnect, REQUEST_TIMED_OUT
};

// The client reports the record as written (with acks=0: as sent), before its callback runs.
struct RecordAcked {
  std::int64_t send;
  std::int64_t offset;  // -1 if unknown
};

enum class SendFailure : std::int64_t {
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
  std::int64_t send;
  SendFailure failure;
  sim::Name error;  // Kafka's name for the broker's error, or the client's own; `errors.NAME` counts it
};

// The application learns that a send failed or may have: its callback runs with an error, or a wait for the result
// ends in an error or a timeout.
struct FailureSeen {
  std::int64_t send;
};

// The producer starts its sequence numbers again, under a new id or epoch, outside a transaction's ordinary end.
struct SequencesReset {
  std::int64_t producer;
};

enum class TransactionOutcome : std::int64_t { committed, aborted, unknown };

// What the application is told as commit or abort returns; it covers the producer's sends since the one before.
// `unknown`: the call timed out or failed; a later one may still settle the same sends.
struct TransactionEnded {
  std::int64_t producer;
  TransactionOutcome outcome;
};

// close() returned.
struct ProducerClosed {
  std::int64_t producer;
};

}  // namespace klamm::protocol::events
