#include "clients/producer/coordinator_client.h"

#include <algorithm>

#include "protocol/messages/add_offsets_to_txn.h"
#include "protocol/messages/add_partitions_to_txn.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/txn_offset_commit.h"

namespace klamm::clients {
namespace {

using protocol::ErrorCode;
using Kind = CoordinatorRequest::Kind;

// A newer EndTxn or TxnOffsetCommit tells the broker that the producer uses transaction version 2.
constexpr int16_t last_version_before_epoch_per_transaction = 4;
constexpr int16_t last_add_partitions_version_for_clients = 3;
constexpr int16_t last_commit_version_with_topic_names = 5;
constexpr int16_t first_init_version_that_bumps = 3;
// The last transaction's markers are usually written within this time.
constexpr sim::Duration first_partition_backoff = 20ms;
// Of the timers by which librdkafka looks for its coordinator, asks for an id and adds partitions.
constexpr sim::Duration librdkafka_timer_period = 500ms;

template <class Topic>
Topic& topic_named(std::vector<Topic>& topics, const std::string& name) {
  const auto found = std::ranges::find(topics, name, &Topic::name);
  return found != topics.end() ? *found : topics.emplace_back(Topic{.name = name});
}

bool coordinator_moved(ErrorCode error, Kind kind) {
  return error == ErrorCode::network_exception || error == ErrorCode::not_coordinator ||
         error == ErrorCode::coordinator_not_available ||
         (error == ErrorCode::request_timed_out && kind == Kind::commit_offsets);
}

}  // namespace

CoordinatorClient::CoordinatorClient(sim::Host& host, const ProducerConfig& config, NetworkClient& network,
                                     TransactionManager& transactions)
    : host_(host),
      config_(config),
      network_(network),
      transactions_(transactions),
      timeout_(config.is_librdkafka() ? config.socket_timeout : config.request_timeout) {}

// Null if any broker will do.
std::optional<Node>* CoordinatorClient::coordinator_for(const CoordinatorRequest& request) {
  if (!config_.transactional_id) return nullptr;
  return request.kind == Kind::commit_offsets ? &group_coordinator_ : &transaction_coordinator_;
}

void CoordinatorClient::back_off() {
  if (config_.is_librdkafka()) return host_.sleep(librdkafka_timer_period);
  network_.poll(std::max<sim::Duration>(config_.retry_backoff.initial, 1ms), sim::TimerKind::deadline);
}

bool CoordinatorClient::await_ready(const Node& node) {
  const sim::Instant deadline = host_.now() + timeout_;
  while (!network_.ready(node)) {
    if (network_.connection_failed(node.id) || host_.now() >= deadline) return false;
    network_.poll(deadline - host_.now(), sim::TimerKind::deadline);
  }
  return true;
}

std::optional<Node> CoordinatorClient::any_ready_node() {
  const Node* least_loaded = network_.least_loaded_node();
  if (!least_loaded) return std::nullopt;
  Node node = *least_loaded;
  if (!await_ready(node)) return std::nullopt;
  return node;
}

template <class Request>
std::optional<typename Request::Response> CoordinatorClient::call(const Node& node, const Request& message,
                                                                  int16_t max_version) {
  // If this fiber is cancelled, nobody polls again, so the handler cannot outlive `response`.
  std::optional<ClientResponse> response;
  network_.send(node.id, message, [&response](const ClientResponse& answer) { response = answer; },
                {.timeout = timeout_, .max_version = max_version, .timer = sim::TimerKind::deadline});
  const sim::Instant overdue = host_.now() + timeout_ + 1ms;
  while (!response) network_.poll(overdue - host_.now(), sim::TimerKind::deadline);
  if (response->answered()) return response->as<typename Request::Response>();
  const bool unsupported = response->outcome == ClientResponse::Outcome::unsupported;
  call_failure_ = unsupported ? ErrorCode::unsupported_version : ErrorCode::network_exception;
  return std::nullopt;
}

void CoordinatorClient::serve(CoordinatorRequest request) {
  if (request.backoff > 0s) host_.sleep(std::exchange(request.backoff, 0s));
  std::optional<Node>* coordinator = coordinator_for(request);
  std::optional<Node> node;
  if (!coordinator) {
    node = any_ready_node();
  } else if (!*coordinator) {
    const ErrorCode error = find_coordinator(request, *coordinator);
    if (error == ErrorCode::none) return transactions_.enqueue(std::move(request));
    if (!protocol::is_retriable(error)) return transactions_.fail_for_good(request, ClientError{error});
    if (error != ErrorCode::network_exception) return retry(std::move(request), error);
  } else if (await_ready(**coordinator)) {
    node = *coordinator;
  } else {
    coordinator->reset();
  }
  if (!node) {
    transactions_.enqueue(std::move(request));
    return back_off();
  }

  const ErrorCode error = exchange(*node, request);
  if (error == ErrorCode::none) return;
  if (error != ErrorCode::network_exception) network_.note_error(error);
  if (coordinator && coordinator_moved(error, request.kind)) coordinator->reset();
  if (is_retried(request, error)) return retry(std::move(request), error);
  give_up(request, error);
}

bool CoordinatorClient::is_retried(const CoordinatorRequest& request, ErrorCode error) const {
  if (!config_.is_librdkafka()) return protocol::is_retriable(error);
  if (request.kind == Kind::init_producer_id) {
    return error != ErrorCode::invalid_producer_epoch && error != ErrorCode::producer_fenced &&
           error != ErrorCode::invalid_transaction_timeout && error != ErrorCode::unsupported_version;
  }
  const bool spoils_transaction = request.kind == Kind::add_partitions || request.commit;
  return protocol::is_retriable(error) && !(spoils_transaction && error == ErrorCode::request_timed_out);
}

sim::Duration CoordinatorClient::backoff_after(const CoordinatorRequest& request, ErrorCode error) const {
  const sim::Duration usual = config_.retry_backoff.initial;
  const bool awaits_markers = error == ErrorCode::concurrent_transactions && request.kind == Kind::add_partitions;
  if (config_.is_librdkafka()) {
    if (awaits_markers) return first_partition_backoff;
    const bool by_timer = request.kind == Kind::init_producer_id || request.kind == Kind::add_partitions;
    const bool seeks_coordinator = error != ErrorCode::network_exception && coordinator_moved(error, request.kind);
    return by_timer || seeks_coordinator ? librdkafka_timer_period : usual;
  }
  const auto is_added = [](const PartitionQueue* queue) { return queue->enrolment == Enrolment::added; };
  const bool is_first = awaits_markers && std::ranges::none_of(transactions_.enrolled(), is_added);
  return is_first ? std::min(usual, first_partition_backoff) : usual;
}

void CoordinatorClient::retry(CoordinatorRequest request, ErrorCode error) {
  request.backoff = backoff_after(request, error);
  transactions_.enqueue(std::move(request));
}

void CoordinatorClient::give_up(const CoordinatorRequest& request, ErrorCode error) {
  const ClientError as_given{error};
  if (error == ErrorCode::invalid_producer_epoch || error == ErrorCode::producer_fenced) {
    return transactions_.fail_for_good(request, ClientError{ErrorCode::producer_fenced});
  }
  if (request.kind == Kind::init_producer_id) return transactions_.fail_for_good(request, as_given);
  const bool for_group = request.kind == Kind::commit_offsets;
  const bool is_out_of_group = error == ErrorCode::group_id_not_found || error == ErrorCode::stale_member_epoch;
  if (for_group && is_out_of_group && config_.rules.has(protocol::Rule::offsets_sent_by_topic_id)) {
    return transactions_.fail_abortably(request, as_given);
  }
  switch (error) {
    case ErrorCode::invalid_producer_id_mapping:
      if (config_.rules.has(protocol::Rule::invalid_producer_id_mapping_is_fatal) && !config_.is_librdkafka()) break;
      [[fallthrough]];
    case ErrorCode::unknown_producer_id:
      if (for_group) break;
      return transactions_.fail_until_bump(request, as_given);
    case ErrorCode::transaction_abortable:
      if (request.kind == Kind::end_transaction && !request.commit) break;
      return transactions_.fail_abortably(request, as_given);
    case ErrorCode::unknown_member_id:
    case ErrorCode::illegal_generation:
    case ErrorCode::fenced_instance_id:
      if (!for_group) break;
      return transactions_.fail_abortably(request, as_given);
    case ErrorCode::invalid_txn_state:
    case ErrorCode::unsupported_version: break;
    default:
      if (request.kind == Kind::add_partitions ||
          (config_.is_librdkafka() && (request.kind != Kind::end_transaction || request.commit))) {
        return transactions_.fail_abortably(request, as_given);
      }
  }
  transactions_.fail_for_good(request, as_given);
}

ErrorCode CoordinatorClient::find_coordinator(const CoordinatorRequest& request, std::optional<Node>& coordinator) {
  const std::optional<Node> node = any_ready_node();
  if (!node) return ErrorCode::network_exception;
  const bool for_group = request.kind == Kind::commit_offsets;
  const std::string& key = for_group ? request.group.group_id : *config_.transactional_id;
  using Lookup = protocol::FindCoordinatorRequest;
  const int8_t key_type = for_group ? Lookup::group_key : Lookup::transaction_key;
  const auto response = call(*node, Lookup{.key = key, .key_type = key_type, .coordinator_keys = {key}});
  if (!response) return call_failure_;
  const auto read = [&](const auto& answer) {
    // An id of its own gives it a connection of its own.
    const protocol::NodeId id = config_.is_librdkafka() && !for_group
                                    ? protocol::NodeId::of(INT32_MAX - std::max(answer.node_id.value(), 0))
                                    : answer.node_id;
    if (answer.error_code == ErrorCode::none) coordinator = Node{id, {answer.host, answer.port}};
    network_.note_error(answer.error_code);
    return answer.error_code;
  };
  return response->coordinators.empty() ? read(*response) : read(response->coordinators.front());
}

ErrorCode CoordinatorClient::exchange(const Node& node, const CoordinatorRequest& request) {
  switch (request.kind) {
    case Kind::init_producer_id: return init_producer_id(node, request);
    case Kind::add_partitions: return add_partitions(node);
    case Kind::add_offsets: return add_offsets(node, request);
    case Kind::commit_offsets: return commit_offsets(node, request);
    case Kind::end_transaction: break;
  }
  return end_transaction(node, request);
}

ErrorCode CoordinatorClient::init_producer_id(const Node& node, const CoordinatorRequest& request) {
  transactions_.learn_abilities(
      network_.version(node.id, protocol::ApiKey::init_producer_id) >= first_init_version_that_bumps,
      network_.transaction_version() >= 2);
  const ProducerIdentity identity = transactions_.identity();
  const auto timeout_ms = config_.transactional_id ? sim::to_millis(config_.transaction_timeout) : INT32_MAX;
  const auto response =
      call(node, protocol::InitProducerIdRequest{.transactional_id = config_.transactional_id,
                                                 .transaction_timeout_ms = static_cast<int32_t>(timeout_ms),
                                                 .producer_id = identity.id,
                                                 .producer_epoch = identity.epoch});
  if (!response) return call_failure_;
  if (response->error_code == ErrorCode::none) {
    transactions_.initialized(request, {response->producer_id, response->producer_epoch});
  }
  return response->error_code;
}

ErrorCode CoordinatorClient::add_partitions(const Node& node) {
  const ProducerIdentity identity = transactions_.identity();
  protocol::AddPartitionsToTxnRequest message{.v3_and_below_transactional_id = *config_.transactional_id,
                                              .v3_and_below_producer_id = identity.id,
                                              .v3_and_below_producer_epoch = identity.epoch};
  for (PartitionQueue* queue : transactions_.enrolled()) {
    if (queue->enrolment != Enrolment::wanted && queue->enrolment != Enrolment::requested) continue;
    queue->enrolment = Enrolment::requested;
    topic_named(message.v3_and_below_topics, queue->topic.metadata.name).partitions.push_back(queue->index);
  }
  if (message.v3_and_below_topics.empty()) return ErrorCode::none;

  // librdkafka ends a transaction at the coordinator once it has asked, whatever the answer.
  if (config_.is_librdkafka()) transactions_.note_started();
  const auto response = call(node, message, last_add_partitions_version_for_clients);
  if (!response) return call_failure_;
  ErrorCode error = ErrorCode::none;
  for (const auto& topic : response->results_by_topic_v3_and_below) {
    for (const auto& partition : topic.results_by_partition) {
      const bool says_more = error == ErrorCode::none || error == ErrorCode::operation_not_attempted;
      if (says_more && partition.partition_error_code != ErrorCode::none) error = partition.partition_error_code;
    }
  }
  if (error != ErrorCode::none) return error;
  for (PartitionQueue* queue : transactions_.enrolled()) {
    if (queue->enrolment == Enrolment::requested) queue->enrolment = Enrolment::added;
  }
  transactions_.note_started();
  return ErrorCode::none;
}

ErrorCode CoordinatorClient::add_offsets(const Node& node, const CoordinatorRequest& request) {
  const ProducerIdentity identity = transactions_.identity();
  const auto response = call(node, protocol::AddOffsetsToTxnRequest{*config_.transactional_id, identity.id,
                                                                    identity.epoch, request.group.group_id});
  if (!response) return call_failure_;
  if (response->error_code != ErrorCode::none) return response->error_code;
  transactions_.note_started();
  CoordinatorRequest commit = request;
  commit.kind = Kind::commit_offsets;
  transactions_.enqueue(std::move(commit));
  return ErrorCode::none;
}

ErrorCode CoordinatorClient::commit_offsets(const Node& node, const CoordinatorRequest& request) {
  const ProducerIdentity identity = transactions_.identity();
  const GroupIdentity& group = request.group;
  protocol::TxnOffsetCommitRequest message{.transactional_id = *config_.transactional_id,
                                           .group_id = group.group_id,
                                           .producer_id = identity.id,
                                           .producer_epoch = identity.epoch,
                                           .generation_id = group.generation_id,
                                           .member_id = group.member_id,
                                           .group_instance_id = group.group_instance_id};
  for (const PartitionOffset& offset : request.offsets) {
    topic_named(message.topics, offset.partition.topic)
        .partitions.push_back({offset.partition.partition, offset.offset, offset.leader_epoch, offset.metadata});
  }
  int16_t max_version = transactions_.uses_version_2() ? INT16_MAX : last_version_before_epoch_per_transaction;
  for (auto& topic : message.topics) {
    if (const auto id = request.topic_ids.find(topic.name); id != request.topic_ids.end()) {
      topic.topic_id = id->second;
    } else {
      max_version = std::min(max_version, last_commit_version_with_topic_names);
    }
  }
  const auto response = call(node, message, max_version);
  if (!response) return call_failure_;
  ErrorCode error = ErrorCode::none;
  for (const auto& topic : response->topics) {
    for (const auto& partition : topic.partitions) {
      const bool says_more = error == ErrorCode::none || protocol::is_retriable(error);
      if (says_more && partition.error_code != ErrorCode::none) error = partition.error_code;
    }
  }
  if (error == ErrorCode::none) transactions_.succeed(request);
  return error;
}

ErrorCode CoordinatorClient::end_transaction(const Node& node, const CoordinatorRequest& request) {
  const ProducerIdentity identity = transactions_.identity();
  const auto response =
      call(node, protocol::EndTxnRequest{*config_.transactional_id, identity.id, identity.epoch, request.commit},
           transactions_.uses_version_2() ? INT16_MAX : last_version_before_epoch_per_transaction);
  if (!response) return call_failure_;
  if (response->error_code == ErrorCode::none) {
    transactions_.switch_version(network_.transaction_version() >= 2);
    transactions_.ended(request, {response->producer_id, response->producer_epoch});
  }
  return response->error_code;
}

}  // namespace klamm::clients
