#include "clients/producer/librdkafka_sender.h"

#include <algorithm>

namespace klamm::clients {
namespace {

using protocol::ErrorCode;

constexpr int16_t newest_librdkafka_produce_version = 10;
// Meant as a bound on requests, but compared with a count of records.
constexpr int32_t idempotent_records_in_flight = 5;
// The first id is asked for by a timer.
constexpr sim::Duration first_id_delay = 500ms;

enum class Remedy : uint8_t { none, retry, refresh_and_retry, redirect };

// librdkafka goes by a list of its own, which is shorter than Java's. A redirect spends no attempt.
Remedy remedy_for(const BatchAnswer& answer) {
  switch (answer.error) {
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::leader_not_available:
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::broker_not_available:
    case ErrorCode::replica_not_available:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::not_coordinator: return Remedy::redirect;
    case ErrorCode::kafka_storage_error: return Remedy::refresh_and_retry;
    case ErrorCode::network_exception: return answer.is_local ? Remedy::refresh_and_retry : Remedy::none;
    case ErrorCode::request_timed_out:
    case ErrorCode::not_enough_replicas:
    case ErrorCode::not_enough_replicas_after_append:
    case ErrorCode::corrupt_message:
    case ErrorCode::coordinator_load_in_progress: return Remedy::retry;
    default: return Remedy::none;
  }
}

}  // namespace

void LibrdkafkaSender::run() {
  const sim::Task main_thread = host_.spawn([this] { serve_coordinator(); });
  while (!core_.accumulator.closed() || !core_.accumulator.busy().empty()) run_once();
}

// Batches leave and expire while a request to the coordinator is out.
void LibrdkafkaSender::serve_coordinator() {
  if (!config_.idempotent) return;
  if (!config_.transactional_id) host_.sleep(first_id_delay);
  TransactionManager& transactions = core_.transactions;
  for (;;) {
    if (std::optional<CoordinatorRequest> request = transactions.next_request()) {
      coordinator_client_.serve(std::move(*request));
      core_.network.wake();
    } else {
      coordinator_turn_.wait();
    }
  }
}

void LibrdkafkaSender::run_once() {
  TransactionManager& transactions = core_.transactions;
  if (transactions.take_purge() || transactions.has_fatal_error()) purge();
  if (requests_in_flight_ == 0) transactions.recover();
  if (transactions.has_requests()) coordinator_turn_.notify();
  if (core_.accumulator.busy().empty()) {
    next_leader_query_ = never;
    if (!core_.accumulator.closed()) core_.network.poll(sim::forever, sim::TimerKind::timeout);
    return;
  }
  sim::Instant next = expire_records();
  if (next <= host_.now()) return;
  next = std::min(next, send_ready_batches());
  next = std::min(next, look_for_leaders());
  core_.network.poll(time_to(next), sim::TimerKind::deadline);
}

bool LibrdkafkaSender::may_send(const PartitionQueue& queue) const {
  if (!config_.idempotent) return true;
  const TransactionManager& transactions = core_.transactions;
  if (!transactions.identity().valid() || transactions.awaits_bump() || transactions.error()) return false;
  if (config_.transactional_id && (queue.enrolment != Enrolment::added || transactions.aborting())) return false;
  int32_t records = 0;
  for (const BatchPtr& batch : queue.in_flight) records += batch->record_count();
  return records < idempotent_records_in_flight;
}

// One ready batch.
std::vector<BatchPtr> LibrdkafkaSender::drain(protocol::NodeId node) {
  Accumulator& accumulator = core_.accumulator;
  const std::vector<PartitionQueue*>& queues = accumulator.busy();
  ++drains_;
  for (size_t step = 0; step < queues.size(); ++step) {
    PartitionQueue& queue = *queues[(drains_ + step) % queues.size()];
    if (queue.batches.empty() || queue.muted || queue.leader() != node || !may_send(queue) ||
        accumulator.ready_at(queue, core_.transactions.completing()) > host_.now()) {
      continue;
    }
    accumulator.regroup(queue);
    if (config_.idempotent) number_first(queue);
    return {accumulator.take(queue)};
  }
  return {};
}

void LibrdkafkaSender::number_first(PartitionQueue& queue) {
  Sequences& sequences = queue.sequences;
  const auto number = [&](ProducerBatch& batch) {
    batch.number(sequences.identity, sequences.next, config_.transactional_id.has_value());
    sequences.next = protocol::add_to_sequence(sequences.next, batch.record_count());
  };
  if (sequences.identity != core_.transactions.identity()) {
    // The broker cannot know these batches again, so one that it has stored unanswered is stored twice.
    sequences = {.identity = core_.transactions.identity()};
    for (const BatchPtr& batch : queue.batches) {
      if (batch->has_sequence()) number(*batch);
    }
  }
  if (!queue.batches.front()->has_sequence()) number(*queue.batches.front());
}

void LibrdkafkaSender::limit(SendOptions& options, const ProducerBatch& first) const {
  options.max_version = newest_librdkafka_produce_version;
  const sim::Duration left = first.deliveries().front()->sent_at + config_.delivery_timeout - host_.now();
  options.timeout = time_to(core_.accumulator.next_scan(
      host_.now() + std::min<sim::Duration>(left > 0s ? left : 100ms, config_.socket_timeout)));
}

sim::Instant LibrdkafkaSender::expire_records() {
  const Accumulator::Overdue overdue = core_.accumulator.find_overdue();
  if (overdue.batches.empty() && overdue.records.empty()) return overdue.next;
  const ClientError error{Failure::timeout, "the record expired before a broker had acknowledged it"};
  // Even a record that was never sent has used up a number.
  core_.transactions.demand_bump(error);
  for (const BatchPtr& batch : overdue.batches) core_.accumulator.release(*batch);
  for (const BatchPtr& batch : overdue.batches) fail(*batch, SendFailure::expired, error);
  for (const DeliveryPtr& record : overdue.records) core_.deliveries.fail(*record, SendFailure::expired, error);
  return host_.now();
}

sim::Instant LibrdkafkaSender::look_for_leaders() {
  const auto is_unreached = [this](const PartitionQueue* queue) { return !core_.network.reached(queue->leader()); };
  if (std::ranges::none_of(core_.accumulator.busy(), is_unreached)) {
    next_leader_query_ = never;
  } else if (next_leader_query_ >= never || next_leader_query_ <= host_.now()) {
    if (next_leader_query_ < never) core_.metadata.request_update();
    next_leader_query_ = core_.accumulator.next_scan(host_.now() + 1ms);
  }
  return next_leader_query_;
}

// Fails all that is queued, retries included. What is in flight runs its course.
void LibrdkafkaSender::purge() {
  TransactionManager& transactions = core_.transactions;
  const ClientError error = transactions.error().value_or(
      ClientError{Failure::transaction_aborted, "the transaction was aborted before the record was sent"});
  std::vector<BatchPtr> doomed;
  for (const PartitionQueue* queue : core_.accumulator.busy()) {
    doomed.insert(doomed.end(), queue->batches.begin(), queue->batches.end());
  }
  // librdkafka gives their numbers to the next records instead, which a broker may take for duplicates.
  if (std::ranges::any_of(doomed, &ProducerBatch::has_sequence)) transactions.demand_bump(error);
  const SendFailure failure = config_.transactional_id ? SendFailure::transaction_ended : SendFailure::refused;
  for (const BatchPtr& batch : doomed) fail(*batch, failure, error);
}

void LibrdkafkaSender::complete(const BatchPtr& batch, const BatchAnswer& answer) {
  TransactionManager& transactions = core_.transactions;
  const ErrorCode code = answer.error;
  const ClientError error{code};
  const Remedy remedy = remedy_for(answer);
  if (remedy == Remedy::redirect || remedy == Remedy::refresh_and_retry) core_.metadata.request_update();
  PartitionQueue& queue = batch->queue;

  if (code == ErrorCode::none || (config_.idempotent && code == ErrorCode::duplicate_sequence_number)) {
    acknowledge(*batch, answer);
  } else if (config_.idempotent &&
             (code == ErrorCode::out_of_order_sequence_number || code == ErrorCode::unknown_producer_id)) {
    if (handle_sequence_error(*batch, code)) {
      retry(batch, code, false);
    } else {
      fail(*batch, SendFailure::refused, error);
    }
  } else if (remedy == Remedy::redirect || (remedy != Remedy::none && batch->attempts < config_.retries)) {
    retry(batch, code, remedy != Remedy::redirect);
  } else {
    if (!config_.transactional_id) {
      // With its retries spent, it leaves a gap that only the next batch finds.
      if (remedy == Remedy::none) transactions.demand_bump(error);
    } else if (code == ErrorCode::invalid_producer_epoch) {
      transactions.enter_fatal_error(ClientError{ErrorCode::producer_fenced});
    } else {
      transactions.enter_abortable_error(error);
    }
    fail(*batch, SendFailure::refused, error);
  }
  if (queue.in_flight.empty()) queue.muted = false;
  // The coordinator's fiber may have read this answer.
  core_.network.wake();
}

void LibrdkafkaSender::acknowledge(ProducerBatch& batch, const BatchAnswer& answer) {
  PartitionQueue& queue = batch.queue;
  if (config_.idempotent) {
    // The broker takes batches only in order, so it must have the earlier ones that await a retry.
    while (!queue.batches.empty() && queue.batches.front()->has_sequence() &&
           queue.batches.front()->base_sequence() < batch.base_sequence()) {
      const BatchPtr earlier = queue.batches.front();
      succeed(*earlier, {});
    }
    queue.sequences.acknowledge(batch, answer.base_offset);
  }
  succeed(batch, answer);
}

bool LibrdkafkaSender::handle_sequence_error(const ProducerBatch& batch, ErrorCode error) {
  const bool follows_gap = batch.base_sequence() > batch.queue.sequences.last_acked + 1;
  const bool is_out_of_order = error == ErrorCode::out_of_order_sequence_number;
  // Otherwise the broker has lost what it acknowledged, or may have this batch already.
  const bool is_curable = is_out_of_order ? follows_gap : config_.transactional_id || batch.attempts == 0;
  if (!is_curable) {
    core_.transactions.enter_fatal_error(ClientError{error});
    return false;
  }
  core_.transactions.demand_bump(ClientError{error});
  return is_out_of_order || !config_.transactional_id;
}

void LibrdkafkaSender::retry(const BatchPtr& batch, ErrorCode error, bool spends_attempt) {
  // An idempotent partition waits for all its answers, so that its retries go in order.
  batch->queue.muted = config_.idempotent;
  core_.accumulator.retry(batch, spends_attempt);
  note_retry(*batch, error);
}

}  // namespace klamm::clients
