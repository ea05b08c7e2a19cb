#include "clients/producer/sender.h"

#include <algorithm>

#include "protocol/messages/produce.h"

namespace klamm::clients {
namespace {

namespace events = protocol::events;
using protocol::ErrorCode;
using protocol::NodeId;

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
      coordinator_client_(host_, config_, core.network, core.transactions) {}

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
  limit(options, *batches.front());
  ++requests_in_flight_;
  core_.network.send(
      node, request,
      [this, sent = std::move(batches)](const ClientResponse& response) { handle_response(response, sent); }, options);
}

void Sender::handle_response(const ClientResponse& response, const std::vector<BatchPtr>& batches) {
  --requests_in_flight_;
  if (!response.answered()) {
    for (const BatchPtr& batch : batches) complete(batch, {.error = error_of(response.outcome), .is_local = true});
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

void Sender::note_retry(const ProducerBatch& batch, ErrorCode error) {
  host_.emit(events::BatchRetried{batch.deliveries().front()->send, host_.intern(protocol::error_name(error))});
}

void Sender::succeed(ProducerBatch& batch, const BatchAnswer& answer) {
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
