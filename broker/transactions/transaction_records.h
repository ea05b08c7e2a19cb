// What is known about a transactional id, and the record of __transaction_state that holds it, in Kafka's format.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "protocol/types.h"
#include "sim/bytes.h"

namespace klamm::broker {

// Numbered as in the log.
enum class TransactionState : int8_t { empty, ongoing, prepare_commit, prepare_abort, complete_commit, complete_abort };

struct ProducerIdentity {
  protocol::ProducerId id = protocol::no_producer_id;
  protocol::ProducerEpoch epoch = protocol::no_producer_epoch;

  // The last epoch of all is kept for fencing.
  bool is_exhausted() const { return epoch >= INT16_MAX - 1; }
  bool operator==(const ProducerIdentity&) const = default;
};

struct TransactionMetadata {
  ProducerIdentity producer;
  // When the epochs of an id run out: the id before this one, and the one to take once the markers are written.
  protocol::ProducerId previous_producer_id = protocol::no_producer_id;
  protocol::ProducerId next_producer_id = protocol::no_producer_id;
  // KIP-360: lets a producer repeat a request that bumped its epoch. Kafka does not store it.
  protocol::ProducerEpoch last_epoch = protocol::no_producer_epoch;
  int32_t timeout_ms = 0;
  TransactionState state = TransactionState::empty;
  std::set<protocol::TopicPartition> partitions;
  protocol::Timestamp start_timestamp = protocol::no_timestamp;
  protocol::Timestamp update_timestamp = protocol::no_timestamp;
  bool bumps_epoch = false;  // the client's transaction version is 2

  bool is_decided() const {
    return state == TransactionState::prepare_commit || state == TransactionState::prepare_abort;
  }
  bool is_idle() const { return !is_decided() && state != TransactionState::ongoing; }
};

sim::Bytes transaction_key(const std::string& transactional_id);
// Only the flexible version has room for what transaction version 2 added.
sim::Bytes transaction_value(const TransactionMetadata& metadata, bool flexible);

// The last record of each transactional id in a partition's log.
std::map<std::string, TransactionMetadata> replay_transactions(std::span<const sim::Bytes> log);

}  // namespace klamm::broker
