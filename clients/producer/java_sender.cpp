#include "clients/producer/java_sender.h"

#include <algorithm>

namespace klamm::clients {
namespace {

using protocol::ErrorCode;
using protocol::NodeId;
using protocol::Rule;

// A newer Produce asks the leader to add the partition to the transaction (KIP-890).
constexpr int16_t last_produce_version_before_epoch_per_transaction = 11;

}  // namespace

JavaSender::JavaSender(ProducerCore& core)
    : Sender(core),
      mutes_partitions_(config_.max_in_flight == 1 && config_.rules.has(Rule::one_in_flight_mutes_partition)) {}

void JavaSender::run() {
  while (!core_.accumulator.closed() || has_work()) run_once();
  if (!config_.rules.has(Rule::transaction_calls_time_out)) return;
  TransactionManager& transactions = core_.transactions;
  while (transactions.in_transaction()) {
    try {
      if (!transactions.completing()) transactions.begin_abort();
    } catch (const ClientError&) {
      return;  // The coordinator will time the transaction out.
    }
    run_once();
  }
}

bool JavaSender::has_work() {
  return !core_.accumulator.busy().empty() || requests_in_flight_ > 0 ||
         (core_.transactions.in_transaction() && core_.transactions.has_requests());
}

void JavaSender::run_once() {
  TransactionManager& transactions = core_.transactions;
  transactions.recover();
  const bool was_busy = !core_.accumulator.busy().empty() || transactions.has_requests();
  if (transactions.error()) {
    abort_batches(ClientError{*transactions.error()}, transactions.has_fatal_error());
  } else if (transactions.aborting()) {
    abort_batches({Failure::transaction_aborted, "the transaction was aborted before the record was sent"}, false);
  }
  if (std::optional<CoordinatorRequest> request = transactions.next_request()) {
    return coordinator_client_.serve(std::move(*request));
  }
  if (core_.accumulator.busy().empty()) {
    if (!was_busy) core_.network.poll(sim::forever, sim::TimerKind::timeout);
    return;
  }

  // In this order, as in Java: a batch that can leave does so, however late.
  const sim::Instant next_send = send_ready_batches();
  const sim::Instant next_expiry = expire_batches();
  // Before KIP-91 nothing wakes the sender for an expiry.
  const bool watches_expiry = config_.rules.has(Rule::delivery_timeout) || next_expiry <= host_.now();
  const sim::Instant wake_at = watches_expiry ? std::min(next_send, next_expiry) : next_send;
  core_.network.poll(time_to(wake_at), sim::TimerKind::deadline, watches_expiry ? sim::forever : time_to(next_expiry));
}

// The first batch of each partition that the node leads, lingering or not.
std::vector<BatchPtr> JavaSender::drain(NodeId node) {
  Accumulator& accumulator = core_.accumulator;
  const std::vector<PartitionQueue*>& queues = accumulator.busy();
  size_t& start = drain_starts_[node];
  const size_t first = std::ranges::lower_bound(queues, start, {}, &PartitionQueue::ordinal) - queues.begin();
  std::vector<BatchPtr> batches;
  size_t size = 0;
  for (size_t step = 0; step < queues.size(); ++step) {
    PartitionQueue& queue = *queues[(first + step) % queues.size()];
    if (queue.batches.empty() || queue.muted || queue.leader() != node) continue;
    const BatchPtr& head = queue.batches.front();
    if (accumulator.backing_off(*head)) continue;
    const bool may_send = core_.transactions.may_send(*head);
    const bool fits = size + head->estimated_size() <= config_.max_request_size;
    if (!may_send || (!fits && !batches.empty())) {
      start = queue.ordinal;
      break;
    }
    core_.transactions.number(queue.batches.front());
    size += batches.emplace_back(accumulator.take(queue))->estimated_size();
    queue.muted = mutes_partitions_;
  }
  return batches;
}

void JavaSender::limit(SendOptions& options, const ProducerBatch& /*first*/) const {
  if (config_.transactional_id && !core_.transactions.uses_version_2()) {
    options.max_version = last_produce_version_before_epoch_per_transaction;
  }
}

sim::Instant JavaSender::expire_batches() {
  const Accumulator::Overdue overdue = core_.accumulator.find_overdue();
  if (overdue.batches.empty()) return overdue.next;
  const ClientError error{Failure::timeout, "the record expired before a broker had acknowledged it"};
  for (const BatchPtr& batch : overdue.batches) {
    core_.transactions.batch_expired(*batch, error);
    core_.accumulator.release(*batch);
  }
  for (const BatchPtr& batch : overdue.batches) fail(*batch, SendFailure::expired, error);
  return host_.now();
}

void JavaSender::abort_batches(const ClientError& error, bool numbered_too) {
  std::vector<BatchPtr> doomed;
  for (const PartitionQueue* queue : core_.accumulator.busy()) {
    if (numbered_too) doomed.insert(doomed.end(), queue->in_flight.begin(), queue->in_flight.end());
    for (const BatchPtr& batch : queue->batches) {
      if (numbered_too || !batch->has_sequence()) doomed.push_back(batch);
    }
  }
  const SendFailure failure = config_.transactional_id ? SendFailure::transaction_ended : SendFailure::refused;
  for (const BatchPtr& batch : doomed) fail(*batch, failure, error);
}

// The batch may have expired in flight. Its outcome then stands, but a success still tells which numbers are stored.
void JavaSender::complete(const BatchPtr& batch, const BatchAnswer& answer) {
  batch->queue.muted = false;
  if (protocol::needs_metadata(answer.error)) core_.metadata.request_update();
  if (answer.error == ErrorCode::none || answer.error == ErrorCode::duplicate_sequence_number) {
    core_.transactions.batch_completed(*batch, answer);
    succeed(*batch, answer);
  } else if (!batch->done) {
    handle_error(batch, answer);
  }
}

void JavaSender::handle_error(const BatchPtr& batch, const BatchAnswer& answer) {
  if (answer.error == ErrorCode::message_too_large && batch->record_count() > 1 &&
      config_.rules.has(Rule::split_oversized_batches)) {
    Sequences& sequences = batch->queue.sequences;
    sequences.untrack(*batch);
    for (const BatchPtr& piece : core_.accumulator.split(batch)) {
      if (piece->has_sequence()) sequences.track(piece);
    }
    return note_retry(*batch, answer.error);
  }

  const bool has_attempts = batch->attempts < config_.retries;
  const bool has_time = host_.now() - batch->created < config_.delivery_timeout;
  if (has_attempts && has_time && core_.transactions.may_retry(*batch, answer)) {
    core_.accumulator.retry(batch, true);
    return note_retry(*batch, answer.error);
  }
  const ClientError error{answer.error};
  core_.transactions.batch_failed(*batch, error, has_attempts);
  fail(*batch, SendFailure::refused, error);
}

}  // namespace klamm::clients
