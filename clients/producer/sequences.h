// An idempotent producer's sequence numbers for one partition. Java's TxnPartitionEntry.
#pragma once

#include "clients/producer/producer_batch.h"

namespace klamm::clients {

struct Sequences {
  // Gives the batch the next numbers.
  void assign(const BatchPtr& batch, bool transactional);
  void track(const BatchPtr& batch);
  void untrack(const ProducerBatch& batch);
  void acknowledge(const ProducerBatch& batch, protocol::Offset base_offset);
  // Renumbers the unsettled batches from 0.
  void restart(ProducerIdentity new_identity);
  // Moves later batches down into the numbers of one that was refused.
  void close_gap(const ProducerBatch& refused);

  // Whether it follows straight on the last that was acknowledged.
  bool is_next(int32_t sequence) const { return sequence == protocol::add_to_sequence(last_acked, 1); }

  // What the numbers belong to. It trails the producer's until the batches of the old epoch are settled.
  ProducerIdentity identity;
  int32_t next = 0;
  int32_t last_acked = protocol::no_sequence;
  protocol::Offset last_acked_offset = protocol::no_offset;
  // Numbered and without an outcome, whether in flight or back in the queue. In order of sequence.
  std::vector<BatchPtr> unsettled;
  // Set when a batch expired that the broker may or may not have: the number after it.
  std::optional<int32_t> unresolved;
  // To be restarted at the next bump of the epoch.
  bool awaits_bump = false;
};

}  // namespace klamm::clients
