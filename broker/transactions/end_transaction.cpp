// Ending a transaction: store the decision, answer, write the markers, store the completion.
#include "broker/metadata/cluster_link.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr sim::Duration completion_retry_backoff = 50ms;

// The answer to an EndTxn that changes nothing: an error, or none for a repeat. Nothing if it ends a transaction.
using Refusal = std::optional<ErrorCode>;

Refusal judge_by_state(TransactionState state, bool commit) {
  const auto if_same = [&](bool was_commit, ErrorCode answer) {
    return was_commit == commit ? answer : ErrorCode::invalid_txn_state;
  };
  switch (state) {
    case TransactionState::ongoing: return std::nullopt;
    case TransactionState::prepare_commit: return if_same(true, ErrorCode::concurrent_transactions);
    case TransactionState::prepare_abort: return if_same(false, ErrorCode::concurrent_transactions);
    case TransactionState::complete_commit: return if_same(true, ErrorCode::none);
    case TransactionState::complete_abort: return if_same(false, ErrorCode::none);
    case TransactionState::empty: break;
  }
  return ErrorCode::invalid_txn_state;
}

// All of a producer's transactions share its epoch, so a late request ends whichever is open (KAFKA-17754).
Refusal judge_in_shared_epoch(const TransactionMetadata& metadata, bool is_changing, ProducerIdentity producer,
                              bool commit) {
  if (producer.id != metadata.producer.id) return ErrorCode::invalid_producer_id_mapping;
  if (producer.epoch != metadata.producer.epoch) return ErrorCode::producer_fenced;
  if (is_changing) return ErrorCode::concurrent_transactions;
  return judge_by_state(metadata.state, commit);
}

// KIP-890: the decision bumps the epoch, so a repeat is one epoch behind.
Refusal judge_in_own_epoch(const TransactionMetadata& metadata, bool is_changing, ProducerIdentity producer,
                           bool commit) {
  if (is_changing) return ErrorCode::concurrent_transactions;
  const bool missed_new_id =
      producer.id == metadata.previous_producer_id && producer.epoch == INT16_MAX - 1 && metadata.producer.epoch == 0;
  if (producer.id != metadata.producer.id && !missed_new_id) return ErrorCode::invalid_producer_id_mapping;

  const bool is_repeat = missed_new_id || producer.epoch + 1 == metadata.producer.epoch;
  const bool can_be_repeated = metadata.state != TransactionState::empty && metadata.state != TransactionState::ongoing;
  if (is_repeat && can_be_repeated) return judge_by_state(metadata.state, commit);
  if (producer.epoch != metadata.producer.epoch || metadata.is_decided()) return ErrorCode::producer_fenced;
  // The producer cannot know whether a failed write opened a transaction, so it may always abort.
  return metadata.is_idle() && commit ? Refusal{ErrorCode::invalid_txn_state} : std::nullopt;
}

// Who the producer is once the markers are written.
ProducerIdentity identity_after(const TransactionMetadata& decided) {
  return decided.next_producer_id == no_producer_id ? decided.producer : ProducerIdentity{decided.next_producer_id, 0};
}

}  // namespace

ProducerGrant TransactionCoordinator::end_transaction(const std::string& transactional_id, ProducerIdentity producer,
                                                      bool commit, bool bumps_epoch) {
  // This may block, so it comes before the look-up.
  ProducerId next_producer_id = no_producer_id;
  if (bumps_epoch && producer.is_exhausted()) {
    next_producer_id = broker_.cluster->next_producer_id().value_or(no_producer_id);
    if (next_producer_id == no_producer_id) return {ErrorCode::coordinator_load_in_progress};
  }
  const Lookup found = find(transactional_id);
  if (!found.transaction) return {found.error};

  const Transaction& transaction = *found.transaction;
  const auto judge = bumps_epoch ? judge_in_own_epoch : judge_in_shared_epoch;
  if (const Refusal refusal = judge(transaction.metadata, transaction.is_changing, producer, commit)) {
    return {*refusal, refusal == ErrorCode::none ? transaction.metadata.producer : ProducerIdentity{}};
  }
  const Deferred<ProducerGrant> answer{broker_.host};
  decide(found.transaction, commit ? Decision::commit : Decision::abort, bumps_epoch, next_producer_id,
         [answer, decided = found.transaction](ErrorCode error) {
           answer.give({error, error == ErrorCode::none ? identity_after(decided->metadata) : ProducerIdentity{}});
         });
  return answer.wait();
}

// Aborts under a higher epoch, which the markers carry to every partition of the transaction.
void TransactionCoordinator::fence(const TransactionPtr& transaction, Decision decision,
                                   std::function<void(ErrorCode)> done) {
  const bool bumps_epoch = broker_.has(Rule::epoch_bump_per_transaction);
  if (!bumps_epoch) {
    TransactionMetadata& metadata = transaction->metadata;
    if (!std::exchange(transaction->has_unwritten_fence, true) && metadata.producer.epoch < INT16_MAX) {
      ++metadata.producer.epoch;
    }
    metadata.last_epoch = no_producer_epoch;
  }
  decide(transaction, decision, bumps_epoch, no_producer_id, std::move(done));
}

void TransactionCoordinator::decide(const TransactionPtr& transaction, Decision decision, bool bumps_epoch,
                                    ProducerId next_producer_id, std::function<void(ErrorCode)> done) {
  TransactionMetadata next = transaction->metadata;
  if (next.is_idle()) next.start_timestamp = broker_.host.calendar_ms();
  next.state = decision == Decision::commit ? TransactionState::prepare_commit : TransactionState::prepare_abort;
  next.bumps_epoch = bumps_epoch;
  next.next_producer_id = next_producer_id;
  if (bumps_epoch && next.producer.epoch < INT16_MAX) next.last_epoch = next.producer.epoch++;

  change(transaction, std::move(next), [this, transaction, decision, done = std::move(done)](ErrorCode error) {
    done(error);
    if (error != ErrorCode::none) return;
    const TransactionMetadata& decided = transaction->metadata;
    broker_.host.emit(events::TransactionDecided{transaction->name, decided.producer.id, decision, decided.timeout_ms});
    transaction->has_unwritten_fence = false;
    send_markers(transaction);
  });
}

void TransactionCoordinator::send_markers(const TransactionPtr& transaction) {
  KLAMM_ASSERT(transaction->metadata.is_decided() && !transaction->is_changing);
  transaction->is_changing = true;
  markers_.send(transaction->partition, topic_.epoch(transaction->partition), transaction->metadata,
                [this, transaction] { complete(transaction); });
}

void TransactionCoordinator::complete(const TransactionPtr& transaction) {
  TransactionMetadata next = transaction->metadata;
  const ProducerId producer_id = next.producer.id;
  const bool committed = next.state == TransactionState::prepare_commit;
  next.state = committed ? TransactionState::complete_commit : TransactionState::complete_abort;
  next.partitions.clear();
  next.producer = identity_after(next);
  if (std::exchange(next.next_producer_id, no_producer_id) != no_producer_id) next.previous_producer_id = producer_id;

  change(transaction, std::move(next), [this, transaction, producer_id, committed](ErrorCode error) {
    if (error == ErrorCode::none) {
      broker_.host.emit(events::TransactionCompleted{transaction->name, producer_id, committed});
    } else if (!transaction->is_unloaded) {
      transaction->is_changing = true;
      completions_to_retry_.push_back(transaction);
      if (!completion_retries_.running()) {
        completion_retries_ = broker_.host.spawn([this] { retry_completions(); });
      }
    }
  });
}

void TransactionCoordinator::retry_completions() {
  broker_.host.sleep(completion_retry_backoff, sim::TimerKind::background);
  for (const TransactionPtr& transaction : std::exchange(completions_to_retry_, {})) {
    if (!transaction->is_unloaded) complete(transaction);
  }
}

}  // namespace klamm::broker
