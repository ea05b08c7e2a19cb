#include "clients/admin/session.h"

#include "clients/common/client_error.h"
#include "protocol/messages/find_coordinator.h"

namespace klamm::clients {
namespace {

using protocol::ErrorCode;

constexpr sim::Duration retry_backoff = 100ms;

Attempt address_of(const protocol::MetadataResponse& metadata, protocol::NodeId id, sim::Address& address) {
  for (const auto& broker : metadata.brokers) {
    if (broker.node_id != id) continue;
    address = {broker.host, broker.port};
    return {};
  }
  return {ErrorCode::leader_not_available};
}

}  // namespace

AdminSession::AdminSession(sim::Host& host, std::vector<sim::Address> bootstrap, const protocol::Rules* rules)
    : host_(host), bootstrap_(std::move(bootstrap)), rules_(rules) {
  if (bootstrap_.empty()) throw ClientError{Failure::config, "the admin client has no bootstrap server"};
}

void AdminSession::keep_trying(const std::function<Attempt()>& attempt) {
  const sim::Instant give_up_at = host_.now() + api_timeout;
  for (Attempt last = attempt(); last.error != ErrorCode::none; last = attempt()) {
    if (!protocol::is_retriable(last.error)) throw ClientError{last.error, last.message.value_or("")};
    // The broker that was asked may be down, or cut off from the controller with stale metadata.
    ++next_;
    if (host_.now() >= give_up_at) {
      throw ClientError{Failure::timeout, fmt::format("timed out after {}", protocol::error_name(last.error))};
    }
    host_.sleep(retry_backoff);
  }
}

protocol::Channel& AdminSession::channel(const sim::Address& broker) {
  for (protocol::Channel& known : channels_) {
    if (known.address() == broker) return known;
  }
  return channels_.emplace_back(host_, broker, protocol::ConnectionOptions{.client_id = "admin", .rules = rules_});
}

std::optional<protocol::MetadataResponse> AdminSession::metadata(const std::optional<std::string>& topic) {
  protocol::MetadataRequest request{.allow_auto_topic_creation = false};
  request.topics.emplace();
  if (topic) request.topics->push_back({.name = topic});
  return call_any(request);
}

Attempt AdminSession::find_broker(protocol::NodeId id, sim::Address& address) {
  const auto response = metadata(std::nullopt);
  return response ? address_of(*response, id, address) : unanswered;
}

Attempt AdminSession::find_leader(const protocol::TopicPartition& partition, sim::Address& address) {
  const auto response = metadata(partition.topic);
  if (!response) return unanswered;
  for (const auto& topic : response->topics) {
    for (const auto& entry : topic.partitions) {
      if (entry.partition_index == partition.partition) return address_of(*response, entry.leader_id, address);
    }
  }
  return {ErrorCode::unknown_topic_or_partition};
}

Attempt AdminSession::find_coordinator(const std::string& group, sim::Address& address) {
  auto response = call_any(protocol::FindCoordinatorRequest{.key = group, .coordinator_keys = {group}});
  if (!response) return unanswered;
  // Before version 4 the answer is no list.
  if (response->coordinators.empty()) {
    response->coordinators.push_back(
        {group, response->node_id, response->host, response->port, response->error_code, response->error_message});
  }
  const auto& coordinator = response->coordinators.front();
  if (coordinator.error_code == ErrorCode::none) address = {coordinator.host, coordinator.port};
  return first_error(response->coordinators);
}

}  // namespace klamm::clients
