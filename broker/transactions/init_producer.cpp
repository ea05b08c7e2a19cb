// InitProducerId for a transactional id: ends what the last holder left open, then hands out a new epoch.
#include "broker/metadata/cluster_link.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// Whether a producer that names its id can be this transactional id's holder.
bool may_hold(const TransactionMetadata& metadata, ProducerIdentity claimed) {
  const bool was_forgotten = metadata.producer.epoch == no_producer_epoch;
  const bool missed_new_id = claimed.id == metadata.previous_producer_id && claimed.is_exhausted();
  return was_forgotten || claimed.id == metadata.producer.id || missed_new_id;
}

}  // namespace

ProducerGrant TransactionCoordinator::init_producer(const std::string& transactional_id, int32_t timeout_ms,
                                                    std::optional<ProducerIdentity> current) {
  if (transactional_id.empty()) return {ErrorCode::invalid_request};
  if (timeout_ms <= 0 || timeout_ms > max_timeout_ms_) return {ErrorCode::invalid_transaction_timeout};

  Lookup found = find(transactional_id);
  ProducerId spare_id = no_producer_id;
  if (found.transaction ? found.transaction->metadata.producer.is_exhausted()
                        : found.error == ErrorCode::invalid_producer_id_mapping) {
    spare_id = broker_.cluster->next_producer_id().value_or(no_producer_id);
    if (spare_id == no_producer_id) return {ErrorCode::coordinator_load_in_progress};
    found = find(transactional_id);  // that may have blocked
  }
  if (!found.transaction) {
    if (found.error != ErrorCode::invalid_producer_id_mapping) return {found.error};
    TransactionMetadata metadata;
    metadata.producer.id = spare_id;
    metadata.update_timestamp = broker_.host.calendar_ms();
    found.transaction = create(transactional_id, topic_.partition_for(transactional_id), std::move(metadata));
  }

  const TransactionMetadata& metadata = found.transaction->metadata;
  if (found.transaction->is_changing || metadata.is_decided()) return {ErrorCode::concurrent_transactions};
  if (current && !may_hold(metadata, *current)) return {ErrorCode::producer_fenced};

  const Deferred<ProducerGrant> answer{broker_.host};
  if (metadata.state == TransactionState::ongoing) {
    // The producer asks again, and gets its epoch once the markers are written.
    fence(found.transaction, Decision::fenced, [answer](ErrorCode error) {
      answer.give({error == ErrorCode::none ? ErrorCode::concurrent_transactions : error});
    });
  } else {
    start_epoch(found.transaction, timeout_ms, current, spare_id, answer);
  }
  return answer.wait();
}

void TransactionCoordinator::start_epoch(const TransactionPtr& transaction, int32_t timeout_ms,
                                         std::optional<ProducerIdentity> current, ProducerId spare_id,
                                         const Deferred<ProducerGrant>& answer) {
  TransactionMetadata next = transaction->metadata;
  if (!current || current->epoch == next.producer.epoch || next.producer.epoch == no_producer_epoch) {
    // A new holder leaves no last epoch, so the old one cannot pass for a repeat.
    next.last_epoch = current ? next.producer.epoch : no_producer_epoch;
    if (next.producer.is_exhausted()) {
      next.previous_producer_id = next.producer.id;
      next.producer = {spare_id, 0};
    } else {
      ++next.producer.epoch;
    }
  } else if (current->epoch != next.last_epoch) {
    answer.give({ErrorCode::producer_fenced});
    return;
  }
  next.state = TransactionState::empty;
  next.timeout_ms = timeout_ms;
  next.start_timestamp = no_timestamp;
  const ProducerIdentity granted = next.producer;
  change(transaction, std::move(next), [answer, granted](ErrorCode error) {
    answer.give({error, error == ErrorCode::none ? granted : ProducerIdentity{}});
  });
}

}  // namespace klamm::broker
