#include "clients/consumer/offset_lookup.h"

#include "clients/consumer/by_topic.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/offset_for_leader_epoch.h"

namespace klamm::clients {

using protocol::ErrorCode;
using protocol::ListOffsetsRequest;
using protocol::Offset;
using protocol::OffsetForLeaderEpochRequest;
using protocol::events::PositionSource;
using Phase = Reading::Phase;

namespace {

constexpr protocol::NodeId consumer_replica_id = -1;
// Earlier versions are for brokers only.
constexpr int16_t first_epoch_version_for_consumers = 3;

// The response's entry for a partition, if it has one.
template <class Topic, class Partition>
const Partition* answer_for(const protocol::TopicPartition& id, const std::vector<Topic>& topics,
                            std::string Topic::* name, protocol::PartitionIndex Partition::* index) {
  for (const Topic& topic : topics) {
    if (topic.*name != id.topic) continue;
    for (const Partition& partition : topic.partitions) {
      if (partition.*index == id.partition) return &partition;
    }
  }
  return nullptr;
}

}  // namespace

std::map<protocol::NodeId, OffsetLookup::Questions> OffsetLookup::due(Phase phase) {
  ConsumerNetwork& network = context_.network;
  std::map<protocol::NodeId, Questions> by_leader;
  if (!context_.subscriptions.has_any_in(phase)) return by_leader;
  for (PartitionState* partition : context_.subscriptions.assigned()) {
    if (partition->phase != phase || context_.host.pulse_now() < partition->retry_at) continue;
    const Leader leader = phase == Phase::awaiting_reset ? partition->leader_in_metadata() : partition->leader;
    if (network.metadata().find_node(leader.node) == nullptr) {
      network.request_metadata();
    } else if (network.unavailable_for(leader.node) <= sim::Duration{0}) {
      by_leader[leader.node].push_back({partition, leader, partition->position, partition->reset_to});
    }
  }
  return by_leader;
}

void OffsetLookup::retry_later(PartitionState& partition) {
  partition.retry_at = context_.host.pulse_now() + context_.config.retry_backoff.initial;
  context_.network.request_metadata();
}

void OffsetLookup::reset_positions() {
  for (const auto& [node, questions] : due(Phase::awaiting_reset)) {
    for (const Question& question : questions) {
      question.partition->retry_at = context_.host.pulse_now() + context_.config.request_timeout;
    }
    const auto reset = [this](const Question& question, std::optional<Offset> offset) {
      PartitionState& partition = *question.partition;
      if (partition.phase != Phase::awaiting_reset || partition.reset_to != question.time) return;
      if (offset.value_or(protocol::no_offset) == protocol::no_offset) return retry_later(partition);
      context_.subscriptions.seek(partition, {*offset}, partition.reset_cause);
    };
    list_offsets(*context_.network.metadata().find_node(node), questions, reset);
  }
}

void OffsetLookup::list_offsets(const Node& node, const Questions& questions, OffsetHandler handler) {
  ListOffsetsRequest request;
  request.replica_id = consumer_replica_id;
  request.isolation_level = context_.config.read_committed ? 1 : 0;
  request.timeout_ms = sim::to_millis(context_.config.request_timeout);
  for (const Question& question : questions) {
    const protocol::TopicPartition& id = question.partition->id;
    topic_entry(request.topics, &ListOffsetsRequest::Topic::name, id.topic)
        .partitions.push_back({id.partition, question.leader.epoch, question.time});
  }
  const auto receive = [this, questions, on_offset = std::move(handler)](const ClientResponse& response) {
    using Response = protocol::ListOffsetsResponse;
    const Response answer = response.answered() ? response.as<Response>() : Response{};
    for (const Question& question : questions) {
      const Response::Partition* found = answer_for(question.partition->id, answer.topics, &Response::Topic::name,
                                                    &Response::Partition::partition_index);
      const bool answered = found != nullptr && context_.noted(found->error_code) == ErrorCode::none;
      on_offset(question, answered ? std::optional{found->offset} : std::nullopt);
    }
  };
  context_.network.send(node, std::move(request), receive);
}

Offset OffsetLookup::offset_at(PartitionState& partition, protocol::Timestamp time, const Deadline& deadline) {
  struct Outcome {
    bool done = false;
    std::optional<Offset> offset;
  };
  ConsumerNetwork& network = context_.network;
  network.metadata().use(*partition.topic);
  network.await(deadline, [&] { return partition.topic->answered; });
  do {
    const Leader leader = partition.leader_in_metadata();
    if (const Node* node = network.metadata().find_node(leader.node)) {
      const auto outcome = std::make_shared<Outcome>();
      list_offsets(*node, {{&partition, leader, {}, time}},
                   [outcome](const Question&, std::optional<Offset> offset) { *outcome = {true, offset}; });
      network.await(deadline, [&] { return outcome->done; });
      if (outcome->offset) return *outcome->offset;
    }
    network.request_metadata();
  } while (network.back_off(deadline, 0));
  throw ClientError(Failure::timeout, "no leader of " + protocol::to_string(partition.id) + " named an offset in time");
}

void OffsetLookup::validate_positions() {
  if (truncation_) throw ClientError(*std::exchange(truncation_, std::nullopt));
  context_.subscriptions.follow_leaders();
  NetworkClient& client = context_.network.client();
  for (const auto& [id, questions] : due(Phase::awaiting_validation)) {
    const Node& node = *context_.network.metadata().find_node(id);
    if (!client.ready(node)) continue;
    if (client.version(id, OffsetForLeaderEpochRequest::api) >= first_epoch_version_for_consumers) {
      ask_epoch_ends(node, questions);
    } else {
      for (const Question& question : questions) context_.subscriptions.set_phase(*question.partition, Phase::fetching);
    }
  }
}

void OffsetLookup::ask_epoch_ends(const Node& node, const Questions& questions) {
  OffsetForLeaderEpochRequest request;
  request.replica_id = consumer_replica_id;
  for (const Question& question : questions) {
    question.partition->retry_at = context_.host.pulse_now() + context_.config.request_timeout;
    const protocol::TopicPartition& id = question.partition->id;
    topic_entry(request.topics, &OffsetForLeaderEpochRequest::Topic::topic, id.topic)
        .partitions.push_back({id.partition, question.leader.epoch, question.position.epoch});
  }
  context_.network.send(node, std::move(request), [this, questions](const ClientResponse& response) {
    using Response = protocol::OffsetForLeaderEpochResponse;
    const Response answer = response.answered() ? response.as<Response>() : Response{};
    for (const Question& question : questions) {
      const Response::Partition* found =
          answer_for(question.partition->id, answer.topics, &Response::Topic::topic, &Response::Partition::partition);
      const bool answered = found != nullptr && context_.noted(found->error_code) == ErrorCode::none;
      validate(question, answered ? std::optional{Position{found->end_offset, found->leader_epoch}} : std::nullopt);
    }
  });
}

void OffsetLookup::validate(const Question& question, std::optional<Position> epoch_end) {
  PartitionState& partition = *question.partition;
  if (partition.phase != Phase::awaiting_validation || partition.position != question.position ||
      partition.leader != question.leader) {
    return;
  }
  if (!epoch_end) return retry_later(partition);
  const bool epoch_known = epoch_end->offset != protocol::no_offset && epoch_end->epoch != protocol::no_leader_epoch;
  if (epoch_known && epoch_end->offset >= partition.position.offset) {
    context_.subscriptions.set_phase(partition, Phase::fetching);
    partition.retry_at = {};
  } else if (context_.config.offset_reset == protocol::events::OffsetReset::none) {
    truncation_.emplace(Failure::log_truncation, protocol::to_string(partition.id) + " was truncated below offset " +
                                                     std::to_string(partition.position.offset));
    retry_later(partition);
  } else if (epoch_known) {
    context_.subscriptions.seek_validated(partition, *epoch_end, PositionSource::truncation);
  } else {
    context_.subscriptions.request_auto_reset(partition, PositionSource::out_of_range);
  }
}

}  // namespace klamm::clients
