#include "clients/producer/sequences.h"

#include <algorithm>

namespace klamm::clients {

void Sequences::assign(const BatchPtr& batch, bool transactional) {
  batch->number(identity, next, transactional);
  next = protocol::add_to_sequence(next, batch->record_count());
  track(batch);
}

void Sequences::track(const BatchPtr& batch) {
  const auto order = [](const BatchPtr& one) { return std::pair{one->identity(), one->base_sequence()}; };
  unsettled.insert(std::ranges::upper_bound(unsettled, order(batch), {}, order), batch);
}

void Sequences::untrack(const ProducerBatch& batch) {
  std::erase_if(unsettled, [&](const BatchPtr& one) { return one.get() == &batch; });
}

void Sequences::acknowledge(const ProducerBatch& batch, protocol::Offset base_offset) {
  if (batch.identity() != identity) return;
  last_acked = std::max(last_acked, batch.last_sequence());
  if (base_offset == protocol::no_offset) return;
  last_acked_offset = std::max(last_acked_offset, base_offset + batch.record_count() - 1);
}

void Sequences::restart(ProducerIdentity new_identity) {
  identity = new_identity;
  next = 0;
  last_acked = protocol::no_sequence;
  for (const BatchPtr& batch : unsettled) {
    batch->renumber(identity, next);
    next += batch->record_count();
  }
}

void Sequences::close_gap(const ProducerBatch& refused) {
  // The numbers have been started again since it was sent.
  if (refused.identity() != identity || next <= refused.last_sequence()) return;
  next -= refused.record_count();
  for (const BatchPtr& batch : unsettled) {
    if (batch->base_sequence() <= refused.last_sequence()) continue;
    batch->renumber(batch->identity(), batch->base_sequence() - refused.record_count());
  }
}

}  // namespace klamm::clients
