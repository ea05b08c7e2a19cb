// What a transaction coordinator does. Transactional ids are named by scoped_name().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// The coordinator met a new transactional id, or loaded one.
struct TransactionalIdPlaced {
  static constexpr sim::EventType type{"transactional_id_placed", "transactional_id:name state_partition:name"};
  sim::Name transactional_id;
  sim::Name state_partition;
};

enum class TransactionDecision : int64_t { commit, abort, timed_out, fenced };

// PrepareCommit or PrepareAbort was written. `fenced`: InitProducerId aborted what an earlier holder left open.
struct TransactionDecided {
  static constexpr sim::EventType type{
      "transaction_decided", "transactional_id:name producer_id decision:commit|abort|timed_out|fenced timeout_ms"};
  sim::Name transactional_id;
  ProducerId producer_id;
  TransactionDecision decision;
  int64_t timeout_ms;  // transaction.timeout.ms
};

// Every marker of the decided transaction is written.
struct TransactionCompleted {
  static constexpr sim::EventType type{"transaction_completed", "transactional_id:name producer_id committed"};
  sim::Name transactional_id;
  ProducerId producer_id;
  int64_t committed;
};

}  // namespace klamm::protocol::events
