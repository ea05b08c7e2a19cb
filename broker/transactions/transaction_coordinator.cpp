#include "broker/transactions/transaction_coordinator.h"

#include <algorithm>

#include "broker/metadata/image.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

using namespace protocol;

namespace {

sim::Sweep sweep_every(Broker& broker, std::string_view setting) {
  const sim::Duration period = broker.config.settings.duration(setting);
  return {broker.host, period, period};
}

ErrorCode translate_write_error(ErrorCode error) {
  switch (error) {
    case ErrorCode::request_timed_out: return ErrorCode::coordinator_not_available;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large: return ErrorCode::unknown_server_error;
    default: return as_coordinator_error(error);
  }
}

ErrorCode check_writer(const TransactionMetadata& metadata, ProducerIdentity producer) {
  if (metadata.producer.id != producer.id) return ErrorCode::invalid_producer_id_mapping;
  if (metadata.producer.epoch != producer.epoch) return ErrorCode::producer_fenced;
  return metadata.is_decided() ? ErrorCode::concurrent_transactions : ErrorCode::none;
}

bool may_follow(const TransactionMetadata& before, TransactionState after) {
  switch (after) {
    case TransactionState::empty: return before.is_idle();
    case TransactionState::ongoing:
    case TransactionState::prepare_abort: return !before.is_decided();
    case TransactionState::prepare_commit: return before.state == TransactionState::ongoing;
    case TransactionState::complete_commit: return before.state == TransactionState::prepare_commit;
    case TransactionState::complete_abort: return before.state == TransactionState::prepare_abort;
  }
  return false;
}

// The first moment at which an open transaction is overdue.
Timestamp timeout_of(const TransactionMetadata& metadata) { return metadata.start_timestamp + metadata.timeout_ms + 1; }

}  // namespace

ErrorCode spell_fenced(const Broker& broker, ErrorCode error, bool request_knows_it) {
  const bool is_known = request_knows_it && broker.has(Rule::producer_fenced_error);
  return error == ErrorCode::producer_fenced && !is_known ? ErrorCode::invalid_producer_epoch : error;
}

TransactionCoordinator::TransactionCoordinator(Broker& broker)
    : broker_(broker),
      max_timeout_ms_(broker.config.settings.integer("transaction.max.timeout.ms")),
      id_expiration_ms_(broker.config.settings.integer("transactional.id.expiration.ms")),
      topic_(broker,
             {.name = transaction_state_topic,
              .partitions_until_created =
                  static_cast<int32_t>(broker.config.settings.integer("transaction.state.log.num.partitions")),
              .reload_in_each_epoch = true},
             *this),
      timeout_check_(sweep_every(broker, "transaction.abort.timed.out.transaction.cleanup.interval.ms")),
      expiry_check_(sweep_every(broker, "transaction.remove.expired.transaction.cleanup.interval.ms")),
      markers_(broker),
      verifier_(broker, topic_) {}

Deferred<ErrorCode> TransactionCoordinator::add_partitions(const std::string& transactional_id,
                                                           ProducerIdentity producer,
                                                           std::span<const TopicPartition> partitions,
                                                           bool bumps_epoch) {
  Deferred<ErrorCode> answer{broker_.host};
  auto [transaction, error] = find(transactional_id);
  if (transaction) {
    error =
        transaction->is_changing ? ErrorCode::concurrent_transactions : check_writer(transaction->metadata, producer);
  }
  if (error != ErrorCode::none) {
    answer.give(error);
    return answer;
  }
  const TransactionMetadata& metadata = transaction->metadata;
  const auto is_added = [&](const TopicPartition& partition) { return metadata.partitions.contains(partition); };
  if (!metadata.is_idle() && std::all_of(partitions.begin(), partitions.end(), is_added)) {
    answer.give(ErrorCode::none);
    return answer;
  }
  TransactionMetadata next = metadata;
  if (metadata.is_idle()) next.start_timestamp = broker_.host.calendar_ms();
  next.state = TransactionState::ongoing;
  next.partitions.insert(partitions.begin(), partitions.end());
  next.bumps_epoch = bumps_epoch;
  change(transaction, std::move(next), [answer](ErrorCode outcome) { answer.give(outcome); });
  return answer;
}

ErrorCode TransactionCoordinator::check_partition(const std::string& transactional_id, ProducerIdentity producer,
                                                  const TopicPartition& partition) const {
  auto [transaction, error] = find(transactional_id);
  if (transaction) error = check_writer(transaction->metadata, producer);
  if (error != ErrorCode::none) return error;
  return transaction->metadata.partitions.contains(partition) ? ErrorCode::none : ErrorCode::transaction_abortable;
}

void TransactionCoordinator::load(PartitionIndex partition, std::span<const sim::Bytes> log) {
  for (auto& [transactional_id, metadata] : replay_transactions(log)) {
    if (transactions_.contains(transactional_id)) continue;
    const TransactionPtr transaction = create(transactional_id, partition, std::move(metadata));
    if (transaction->metadata.is_decided()) send_markers(transaction);
  }
}

std::vector<std::string> TransactionCoordinator::transactional_ids() const {
  std::vector<std::string> ids;
  ids.reserve(transactions_.size());
  for (const auto& [id, transaction] : transactions_) ids.push_back(id);
  return ids;
}

const TransactionMetadata* TransactionCoordinator::metadata_of(const std::string& transactional_id) const {
  const auto found = transactions_.find(transactional_id);
  return found == transactions_.end() ? nullptr : &found->second->metadata;
}

void TransactionCoordinator::unload(PartitionIndex partition) {
  markers_.cancel(partition);
  for (const auto& [transactional_id, transaction] : transactions_) {
    transaction->is_unloaded = transaction->partition == partition;
  }
  std::erase_if(transactions_, [](const auto& entry) { return entry.second->is_unloaded; });
}

TransactionCoordinator::Lookup TransactionCoordinator::find(const std::string& transactional_id) const {
  if (transactional_id.empty()) return {nullptr, ErrorCode::invalid_request};
  if (const auto found = transactions_.find(transactional_id); found != transactions_.end()) {
    return {found->second, ErrorCode::none};
  }
  const ErrorCode status = topic_.status(topic_.partition_for(transactional_id));
  return {nullptr, status == ErrorCode::none ? ErrorCode::invalid_producer_id_mapping : status};
}

TransactionCoordinator::TransactionPtr TransactionCoordinator::create(const std::string& transactional_id,
                                                                      PartitionIndex partition,
                                                                      TransactionMetadata metadata) {
  if (!timeouts_.running()) {
    timeouts_ = broker_.host.spawn([this] { run_timeouts(); });
    expiry_ = broker_.host.spawn([this] { run_expiry(); });
  }
  const sim::Name name = broker_.host.intern(events::scoped_name(broker_.config.cluster_id, transactional_id));
  auto transaction = std::make_shared<Transaction>(Transaction{transactional_id, name, partition, std::move(metadata)});
  KLAMM_ASSERT(!transactions_.contains(transactional_id));
  transactions_.emplace(transactional_id, transaction);
  schedule_checks(*transaction);
  const std::string state_partition = events::partition_name(broker_.config.cluster_id, topic_.name(), partition);
  broker_.host.emit(events::TransactionalIdPlaced{name, broker_.host.intern(state_partition)});
  return transaction;
}

// A write that fails changes nothing here, though its record may be in the log for the next coordinator to find.
void TransactionCoordinator::change(const TransactionPtr& transaction, TransactionMetadata next,
                                    std::function<void(ErrorCode)> done) {
  const TransactionMetadata& current = transaction->metadata;
  KLAMM_ASSERT(!transaction->is_unloaded);
  KLAMM_ASSERT(may_follow(current, next.state));
  // One change at a time. A decided transaction counts as changing until it is complete.
  KLAMM_ASSERT(transaction->is_changing == current.is_decided());
  // Epochs start again only with a new producer id.
  KLAMM_ASSERT(next.producer.epoch >= current.producer.epoch || next.producer.epoch == 0);
  transaction->is_changing = true;
  next.update_timestamp = broker_.host.calendar_ms();
  BatchBuilder batch;
  batch.append(next.update_timestamp, transaction_key(transaction->id).text(),
               transaction_value(next, broker_.has(Rule::epoch_bump_per_transaction) || next.bumps_epoch).text());
  const sim::Duration timeout = sim::millis(next.timeout_ms);
  auto finish = [this, transaction, next = std::move(next), done = std::move(done)](ErrorCode error,
                                                                                    Offset /*offset*/) mutable {
    if (transaction->is_unloaded) return done(ErrorCode::not_coordinator);
    KLAMM_ASSERT(transaction->is_changing);
    transaction->is_changing = false;
    if (error == ErrorCode::none) transaction->metadata = std::move(next);
    schedule_checks(*transaction);
    done(translate_write_error(error));
  };
  topic_.write(transaction->partition, batch.finish(), timeout, std::move(finish));
}

void TransactionCoordinator::schedule_checks(const Transaction& transaction) {
  const TransactionMetadata& metadata = transaction.metadata;
  if (metadata.state == TransactionState::ongoing) timeout_check_.request_at(timeout_of(metadata));
  if (metadata.is_idle()) expiry_check_.request_at(metadata.update_timestamp + id_expiration_ms_);
}

void TransactionCoordinator::run_timeouts() {
  while (true) {
    timeout_check_.wait();
    for (const auto& [transactional_id, transaction] : transactions_) {
      if (transaction->is_changing || transaction->metadata.state != TransactionState::ongoing) continue;
      if (broker_.host.calendar_ms() >= timeout_of(transaction->metadata)) {
        fence(transaction, Decision::timed_out, [](ErrorCode /*error*/) {});
      } else {
        schedule_checks(*transaction);
      }
    }
  }
}

void TransactionCoordinator::run_expiry() {
  while (true) {
    expiry_check_.wait();
    for (const auto& [transactional_id, transaction] : transactions_) {
      if (transaction->is_changing || !transaction->metadata.is_idle()) continue;
      if (broker_.host.calendar_ms() >= transaction->metadata.update_timestamp + id_expiration_ms_) {
        expire(transaction);
      } else {
        schedule_checks(*transaction);
      }
    }
  }
}

void TransactionCoordinator::expire(const TransactionPtr& transaction) {
  transaction->is_changing = true;
  BatchBuilder batch;
  batch.append(broker_.host.calendar_ms(), transaction_key(transaction->id).text(), std::nullopt);
  topic_.write(transaction->partition, batch.finish(), broker_.config.settings.duration("request.timeout.ms"),
               [this, transaction](ErrorCode error, Offset /*offset*/) {
                 if (transaction->is_unloaded) return;
                 KLAMM_ASSERT(transaction->is_changing && transaction->metadata.is_idle());
                 transaction->is_changing = false;
                 if (error == ErrorCode::none) {
                   transactions_.erase(transaction->id);
                 } else {
                   schedule_checks(*transaction);
                 }
               });
}

}  // namespace klamm::broker
