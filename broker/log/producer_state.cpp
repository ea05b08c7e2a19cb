#include "broker/log/producer_state.h"

#include <algorithm>

#include "broker/log/log_config.h"
#include "broker/log/log_context.h"
#include "protocol/records/control.h"

namespace klamm::broker {

using protocol::BatchView;
using protocol::Rule;

namespace {

constexpr ProducerEntry unknown_producer;

void move_to_epoch(ProducerEntry& producer, ProducerEpoch epoch) {
  if (producer.epoch == epoch) return;
  producer.epoch = epoch;
  producer.batches = {};
}

}  // namespace

const ProducerEntry* ProducerState::find(ProducerId id) const {
  const auto found = producers_.find(id);
  return found == producers_.end() ? nullptr : &found->second;
}

const ProducerState::Verification* ProducerState::find_verification(ProducerId id) const {
  const auto found = verifications_.find(id);
  return found == verifications_.end() ? nullptr : &found->second;
}

const RememberedBatch* ProducerState::find_duplicate(BatchView batch) const {
  const ProducerEntry* producer = find(batch.producer_id());
  if (!producer || producer->epoch != batch.producer_epoch()) return nullptr;
  const int32_t last_sequence = batch.last_sequence();
  for (const RememberedBatch& earlier : producer->batches) {
    if (earlier.last_sequence == last_sequence && earlier.offset_delta == batch.last_offset_delta()) return &earlier;
  }
  return nullptr;
}

ErrorCode ProducerState::check(BatchView batch, const AppendOptions& options, Offset log_end) const {
  const ProducerEntry* known = find(batch.producer_id());
  const ProducerEntry& producer = known ? *known : unknown_producer;
  if (batch.producer_epoch() < producer.epoch) return ErrorCode::invalid_producer_epoch;
  if (batch.is_control()) return check_marker(batch, producer, options.marker_bumps_epoch);

  const bool continues_transaction = producer.is_in_transaction() && producer.epoch == batch.producer_epoch();
  if (batch.is_transactional() && !continues_transaction && context_.verifies_transactions) {
    const Verification* verification = find_verification(batch.producer_id());
    if (!verification || verification->guard != options.guard) return ErrorCode::invalid_txn_state;
  }
  if (options.origin == AppendOrigin::client) {
    if (const ErrorCode error = check_sequence(batch, producer, log_end); error != ErrorCode::none) return error;
  }
  return producer.is_in_transaction() && !batch.is_transactional() ? ErrorCode::invalid_txn_state : ErrorCode::none;
}

ErrorCode ProducerState::check_marker(BatchView batch, const ProducerEntry& producer, bool bumps_epoch) const {
  // Under transaction version 2, a marker of the open transaction's own epoch is a late copy of the previous one.
  if (bumps_epoch && batch.producer_epoch() == producer.epoch && producer.is_in_transaction()) {
    return ErrorCode::invalid_producer_epoch;
  }
  const auto marker = protocol::read_marker(batch);
  if (!marker) return ErrorCode::invalid_record;
  return marker->coordinator_epoch < producer.coordinator_epoch ? ErrorCode::transaction_coordinator_fenced
                                                                : ErrorCode::none;
}

ErrorCode ProducerState::check_sequence(BatchView batch, const ProducerEntry& producer, Offset log_end) const {
  constexpr ErrorCode out_of_order = ErrorCode::out_of_order_sequence_number;
  const int32_t sequence = batch.base_sequence();
  if (const Verification* verification = find_verification(batch.producer_id())) {
    if (verification->bumps_epoch && sequence != 0 && !producer.has_batches()) return out_of_order;
    // An earlier batch is still to be retried.
    if (sequence > verification->lowest_sequence) return out_of_order;
  }

  const bool same_epoch = batch.producer_epoch() == producer.epoch;
  if (same_epoch && producer.has_batches()) {
    return sequence == protocol::add_to_sequence(producer.last_batch().last_sequence, 1) ? ErrorCode::none
                                                                                         : out_of_order;
  }
  if (sequence == 0) return ErrorCode::none;

  const bool is_unknown = producer.epoch == protocol::no_producer_epoch;
  if (!context_.rules.has(Rule::unknown_producer_any_sequence)) {
    return is_unknown || same_epoch ? ErrorCode::unknown_producer_id : out_of_order;
  }
  if (!is_unknown) return out_of_order;
  return log_end == 0 && context_.rules.has(Rule::empty_partition_needs_sequence_zero) ? out_of_order : ErrorCode::none;
}

TransactionChange ProducerState::apply(BatchView batch) {
  if (batch.is_transactional() && !verifications_.empty()) end_verification(batch);
  if (batch.is_control()) return apply_marker(batch);

  ProducerEntry& producer = producers_[batch.producer_id()];
  move_to_epoch(producer, batch.producer_epoch());
  producer.newest = (producer.newest + 1) % ProducerEntry::remembered_batches;
  producer.batches[producer.newest] = {batch.last_sequence(), batch.last_offset_delta(), batch.last_offset(),
                                       batch.max_timestamp()};
  producer.last_timestamp = batch.max_timestamp();
  if (!batch.is_transactional() || producer.is_in_transaction()) return {};

  producer.transaction_start = batch.base_offset();
  open_.emplace(batch.base_offset(), batch.producer_id());
  update_first_unstable_offset();
  return {TransactionChange::Kind::opened};
}

TransactionChange ProducerState::apply_marker(BatchView batch) {
  const auto marker = protocol::read_marker(batch);
  if (!marker) return {};
  ProducerEntry& producer = producers_[batch.producer_id()];
  move_to_epoch(producer, batch.producer_epoch());
  producer.coordinator_epoch = marker->coordinator_epoch;
  producer.last_timestamp = batch.max_timestamp();
  if (!producer.is_in_transaction()) return {};

  const Offset start = std::exchange(producer.transaction_start, protocol::no_offset);
  open_.erase(start);
  unreplicated_.emplace(start, batch.base_offset());
  const Offset last_stable = open_.empty() ? batch.next_offset() : open_.begin()->first;
  return {marker->is_commit ? TransactionChange::Kind::committed : TransactionChange::Kind::aborted,
          {batch.producer_id(), start, batch.base_offset(), last_stable}};
}

VerificationGuard ProducerState::start_verification(ProducerId id, ProducerEpoch epoch, int32_t sequence,
                                                    bool bumps_epoch) {
  // A stale epoch needs no verification either: its append will be refused.
  const ProducerEntry* producer = find(id);
  if (producer && (epoch < producer->epoch || (epoch == producer->epoch && producer->is_in_transaction()))) {
    return VerificationGuard::none;
  }
  const auto [entry, is_new] = verifications_.try_emplace(id);
  Verification& verification = entry->second;
  if (is_new) {
    verification = {VerificationGuard{context_.host.next_serial()}, context_.host.calendar_ms(), epoch, sequence,
                    bumps_epoch};
  } else if (epoch > verification.epoch || (epoch == verification.epoch && sequence < verification.lowest_sequence)) {
    verification.epoch = epoch;
    verification.lowest_sequence = sequence;
  }
  return verification.guard;
}

void ProducerState::end_verification(BatchView batch) {
  const Verification* verification = find_verification(batch.producer_id());
  // Under transaction version 2 a marker has the next transaction's epoch, whose verification may have begun.
  const bool is_for_next =
      verification && verification->bumps_epoch && batch.is_control() && batch.producer_epoch() == verification->epoch;
  if (!is_for_next) verifications_.erase(batch.producer_id());
}

void ProducerState::on_log_start(Offset log_start) {
  if (!context_.rules.has(Rule::producer_state_outlives_records)) {
    std::erase_if(producers_, [&](const auto& entry) { return entry.second.last_batch().last_offset < log_start; });
    std::erase_if(open_, [&](const auto& entry) { return !producers_.contains(entry.second); });
  }
  forget_markers_below(log_start);
}

Timestamp ProducerState::expire(Timestamp now) {
  Timestamp next = unlimited;
  const auto has_expired = [&](Timestamp last_active) {
    const Timestamp due = time_after(last_active, context_.producer_id_expiration_ms);
    if (due > now) next = std::min(next, due);
    return due <= now;
  };
  std::erase_if(producers_, [&](const auto& entry) {
    return !entry.second.is_in_transaction() && has_expired(entry.second.last_timestamp);
  });
  std::erase_if(verifications_, [&](const auto& entry) { return has_expired(entry.second.started); });
  return next;
}

void ProducerState::clear() {
  producers_.clear();
  open_.clear();
  unreplicated_.clear();
  update_first_unstable_offset();
}

void ProducerState::forget_markers_below(Offset offset) {
  std::erase_if(unreplicated_, [&](const auto& entry) { return entry.second < offset; });
  update_first_unstable_offset();
}

void ProducerState::update_first_unstable_offset() {
  first_unstable_offset_ = std::min(open_.empty() ? Offset{INT64_MAX} : open_.begin()->first,
                                    unreplicated_.empty() ? Offset{INT64_MAX} : unreplicated_.begin()->first);
}

}  // namespace klamm::broker
