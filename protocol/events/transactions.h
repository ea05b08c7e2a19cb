// What a transaction coordinator does. Transactional ids are named by scoped_name().
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

enum class TransactionDecision : std::int64_t { commit, abort, timed_out, fenced };

// PrepareCommit or PrepareAbort was written. `fenced`: InitProducerId aborted what an earlier holder left open.
struct TransactionDecided {
  sim::Name transactional_id;
  std::int64_t producer_id;
  TransactionDecision decision;
  std::int64_t timeout_ms;  // transaction.timeout.ms
};

// Every marker of the decided transaction is written.
struct TransactionCompleted {
  sim::Name transactional_id;
  std::int64_t producer_id;
};

}  // namespace klamm::protocol::events
