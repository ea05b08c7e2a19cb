#include "clients/producer/sender.h"

#include <algorithm>

#include "protocol/messages/produce.h"

namespace klamm::clients {
namespace {

namespace events = protocol::events;
using protocol::ErrorCode;
using protocol::NodeId;
using protocol::Rule;

constexpr sim::Instant never{sim::forever};
// A newer Produce asks the leader to add the partition to the transaction (KIP-890).
constexpr int16_t last_produce_version_before_epoch_per_transaction = 11;

ClusterMetadata::Options metadata_options(const ProducerConfig& config) {
  return {.allow_auto_topic_creation = config.creates_topics, .max_idle = config.metadata_max_idle};
}

ErrorCode error_of(ClientResponse::Outcome outcome) {
  switch (outcome) {
    case ClientResponse::Outcome::disconnected: return ErrorCode::network_exception;
    case ClientResponse::Outcome::timed_out: return ErrorCode::request_timed_out;
    case ClientResponse::Outcome::unsupported: return ErrorCode::unsupported_version;
    default: return ErrorCode::none;
  }
}

}  // namespace

ProducerCore::ProducerCore(sim::Host& owner, const ClientConfig& client_config)
    : host(owner),
      config(client_config),
      metadata(host, client_config, metadata_options(config)),
      network(host, client_config, metadata, config.max_in_flight,
              config.is_librdkafka() ? NetworkClient::Timeouts::prompt : NetworkClient::Timeouts::on_waking),
      deliveries(host),
      accumulator(host, config, metadata),
      uniform_partitioner(host, config),
      transactions(host, config, accumulator, deliveries.producer()) {}

Sender::Sender(ProducerCore& core)
    : core_(core),
      host_(core.host),
      config_(core.config),
      coordinator_client_(host_, config_, core.network, core.transactions),
      mutes_partitions_(config_.max_in_flight == 1 && config_.rules.has(Rule::one_in_flight_mutes_partition) &&
                        !config_.is_librdkafka()) {}

void Sender::run() {
  while (!core_.accumulator.closed() || has_work()) run_once();
  if (!config_.rules.has(Rule::transaction_calls_time_out) || config_.is_librdkafka()) return;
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

bool Sender::has_work() {
  return !core_.accumulator.busy().empty() || requests_in_flight_ > 0 ||
         (core_.transactions.in_transaction() && core_.transactions.has_requests());
}

void Sender::run_once() {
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
  const auto time_to = [this](sim::Instant moment) { return moment >= never ? sim::forever : moment - host_.now(); };
  // Before KIP-91 nothing wakes the sender for an expiry.
  const bool watches_expiry = config_.rules.has(Rule::delivery_timeout) || next_expiry <= host_.now();
  const sim::Instant wake_at = watches_expiry ? std::min(next_send, next_expiry) : next_send;
  core_.network.poll(time_to(wake_at), sim::TimerKind::deadline, watches_expiry ? sim::forever : time_to(next_expiry));
}

sim::Instant Sender::send_ready_batches() {
  const sim::Instant now = host_.now();
  sim::Instant next = never;
  ready_nodes_.clear();
  for (PartitionQueue* queue : core_.accumulator.busy()) {
    if (queue->batches.empty()) continue;
    const Node* leader = core_.metadata.find_node(queue->leader());
    if (!leader) {
      core_.metadata.use(queue->topic.metadata);
      core_.metadata.request_update();
    } else if (queue->muted) {
      continue;
    } else if (const sim::Instant ready = core_.accumulator.ready_at(*queue, core_.transactions.completing());
               ready > now) {
      next = std::min(next, ready);
    } else if (std::ranges::find(ready_nodes_, leader) == ready_nodes_.end()) {
      ready_nodes_.push_back(leader);
    }
  }
  for (const Node* node : ready_nodes_) {
    const bool can_send = core_.network.ready(*node);
    core_.uniform_partitioner.note_readiness(node->id, can_send);
    if (!can_send) {
      next = std::min(next, now + core_.network.connection_delay(node->id));
    } else if (std::vector<BatchPtr> batches = drain(node->id); !batches.empty()) {
      transmit(node->id, std::move(batches));
      next = now;
    }
  }
  return next;
}

// Java takes the first batch of each partition that the node leads, lingering or not. librdkafka sends one ready batch.
std::vector<BatchPtr> Sender::drain(NodeId node) {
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
    if (config_.is_librdkafka() &&
        (!may_send || accumulator.ready_at(queue, core_.transactions.completing()) > host_.now())) {
      continue;
    }
    const bool fits = !config_.is_librdkafka() && size + head->estimated_size() <= config_.max_request_size;
    if (!may_send || (!fits && !batches.empty())) {
      start = queue.ordinal;
      break;
    }
    if (config_.is_librdkafka()) accumulator.regroup(queue);
    core_.transactions.number(queue.batches.front());
    size += batches.emplace_back(accumulator.take(queue))->estimated_size();
    queue.muted = mutes_partitions_;
  }
  return batches;
}

void Sender::transmit(NodeId node, std::vector<BatchPtr> batches) {
  protocol::ProduceRequest request{.transactional_id = config_.transactional_id,
                                   .acks = config_.acks,
                                   .timeout_ms = static_cast<int32_t>(sim::to_millis(config_.request_timeout))};
  const RequestId id = core_.network.next_request_id(node);
  for (const BatchPtr& batch : batches) {
    const PartitionQueue& queue = batch->queue;
    const TopicMetadata& topic = queue.topic.metadata;
    auto entry = std::ranges::find(request.topic_data, topic.name, &protocol::ProduceRequest::Topic::name);
    if (entry == request.topic_data.end()) entry = request.topic_data.insert(entry, {topic.name, topic.id});
    entry->partition_data.push_back({queue.index, batch->bytes()});
    for (const DeliveryPtr& delivery : batch->deliveries()) {
      host_.emit(events::RecordTransmitted{delivery->send, queue.name, id.connection, id.correlation_id});
    }
  }

  SendOptions options{.expects_reply = config_.acks != 0, .timer = sim::TimerKind::deadline};
  if (config_.transactional_id && !core_.transactions.uses_version_2()) {
    options.max_version = last_produce_version_before_epoch_per_transaction;
  }
  if (config_.is_librdkafka()) {
    const sim::Duration left = batches.front()->deliveries().front()->sent_at + config_.delivery_timeout - host_.now();
    options.timeout = std::min<sim::Duration>(left > 0s ? left : 100ms, config_.socket_timeout);
  }
  ++requests_in_flight_;
  core_.network.send(
      node, request,
      [this, sent = std::move(batches)](const ClientResponse& response) { handle_response(response, sent); }, options);
}

sim::Instant Sender::expire_batches() {
  const Accumulator::Overdue overdue = core_.accumulator.find_overdue();
  if (overdue.batches.empty() && overdue.records.empty()) return overdue.next;
  const ClientError error{Failure::timeout, "the record expired before a broker had acknowledged it"};
  for (const BatchPtr& batch : overdue.batches) {
    core_.transactions.batch_expired(*batch, error);
    core_.accumulator.release(*batch);
  }
  if (!overdue.records.empty()) core_.transactions.queued_records_failed(error);
  for (const BatchPtr& batch : overdue.batches) fail(*batch, SendFailure::expired, error);
  for (const DeliveryPtr& record : overdue.records) core_.deliveries.fail(*record, SendFailure::expired, error);
  return host_.now();
}

void Sender::abort_batches(const ClientError& error, bool numbered_too) {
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

void Sender::handle_response(const ClientResponse& response, const std::vector<BatchPtr>& batches) {
  --requests_in_flight_;
  if (!response.answered()) {
    for (const BatchPtr& batch : batches) complete(batch, {error_of(response.outcome)});
    return;
  }
  const auto answers = response.as<protocol::ProduceResponse>();
  for (const BatchPtr& batch : batches) complete(batch, read_answer(answers, *batch));
}

BatchAnswer Sender::read_answer(const protocol::ProduceResponse& response, const ProducerBatch& batch) {
  PartitionQueue& queue = batch.queue;
  for (const auto& topic : response.responses) {
    if (topic.name.empty() ? topic.topic_id != batch.sent_to_topic : topic.name != queue.topic.metadata.name) continue;
    for (const auto& answer : topic.partition_responses) {
      if (answer.index != queue.index) continue;
      core_.network.note_error(answer.error_code);
      for (const auto& endpoint : response.node_endpoints) {
        if (endpoint.node_id != answer.current_leader.leader_id) continue;
        core_.metadata.follow_hint(queue.topic.metadata, queue.index,
                                   {endpoint.node_id, {endpoint.host, endpoint.port}},
                                   answer.current_leader.leader_epoch);
      }
      return {answer.error_code, answer.base_offset, answer.log_append_time_ms, answer.log_start_offset};
    }
  }
  return {ErrorCode::unknown_server_error};
}

// The batch may have expired in flight. Its outcome then stands, but a success still tells which numbers are stored.
void Sender::complete(const BatchPtr& batch, const BatchAnswer& answer) {
  batch->queue.muted = false;
  if (protocol::needs_metadata(answer.error)) core_.metadata.request_update();
  if (answer.error == ErrorCode::none || answer.error == ErrorCode::duplicate_sequence_number) {
    succeed(*batch, answer);
  } else if (!batch->done) {
    handle_error(batch, answer);
  }
}

void Sender::handle_error(const BatchPtr& batch, const BatchAnswer& answer) {
  const auto note_retry = [&] {
    host_.emit(
        events::BatchRetried{batch->deliveries().front()->send, host_.intern(protocol::error_name(answer.error))});
  };
  if (answer.error == ErrorCode::message_too_large && batch->record_count() > 1 &&
      config_.rules.has(Rule::split_oversized_batches) && !config_.is_librdkafka()) {
    Sequences& sequences = batch->queue.sequences;
    sequences.untrack(*batch);
    for (const BatchPtr& piece : core_.accumulator.split(batch)) {
      if (piece->has_sequence()) sequences.track(piece);
    }
    return note_retry();
  }

  // librdkafka counts no attempt that only went to the wrong broker.
  const bool misdirected = protocol::needs_metadata(answer.error) && answer.error != ErrorCode::network_exception &&
                           answer.error != ErrorCode::kafka_storage_error;
  const bool spends_attempt = !config_.is_librdkafka() || !misdirected;
  const bool has_attempts = !spends_attempt || batch->attempts < config_.retries;
  const bool has_time = config_.is_librdkafka() || host_.now() - batch->created < config_.delivery_timeout;
  if (has_attempts && has_time && core_.transactions.may_retry(*batch, answer)) {
    core_.accumulator.retry(batch, spends_attempt);
    return note_retry();
  }
  const ClientError error{answer.error};
  core_.transactions.batch_failed(*batch, error, has_attempts);
  fail(*batch, SendFailure::refused, error);
}

void Sender::succeed(ProducerBatch& batch, const BatchAnswer& answer) {
  core_.transactions.batch_completed(batch, answer);
  if (batch.done) return;
  core_.accumulator.release(batch);
  protocol::Offset offset = answer.base_offset;
  for (const DeliveryPtr& delivery : batch.deliveries()) {
    core_.deliveries.succeed(*delivery, offset, answer.log_append_time);
    if (offset != protocol::no_offset) ++offset;
  }
}

void Sender::fail(ProducerBatch& batch, SendFailure failure, const ClientError& error) {
  if (!batch.done) core_.accumulator.release(batch);
  for (const DeliveryPtr& delivery : batch.deliveries()) core_.deliveries.fail(*delivery, failure, error);
}

}  // namespace klamm::clients
