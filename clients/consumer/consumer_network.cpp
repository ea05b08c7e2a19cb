#include "clients/consumer/consumer_network.h"

#include <algorithm>

namespace klamm::clients {

namespace {

constexpr size_t max_in_flight = 100;

}  // namespace

ConsumerNetwork::ConsumerNetwork(sim::Host& host, const ClientConfig& client_config, const ConsumerConfig& config)
    : host_(host),
      config_(config),
      metadata_(host, client_config, {.allow_auto_topic_creation = config.allow_auto_create_topics}),
      client_(host, client_config, metadata_, max_in_flight),
      news_(host) {}

sim::Duration ConsumerNetwork::unavailable_for(protocol::NodeId node) const {
  return client_.connection_failed(node) ? client_.connection_delay(node) : sim::Duration{0};
}

bool ConsumerNetwork::has_unsent(protocol::NodeId node) const {
  return std::any_of(unsent_.begin(), unsent_.end(), [&](const Unsent& request) { return request.node.id == node; });
}

void ConsumerNetwork::hold(const Node& node, ResponseHandler handler, const SendOptions& options, Transmit transmit) {
  const sim::PulseInstant expires_at = host_.pulse_now() + options.timeout.value_or(config_.request_timeout);
  unsent_.push_back({node, std::move(handler), std::move(transmit), expires_at});
  stir();
}

void ConsumerNetwork::disconnect(protocol::NodeId node) {
  for (Unsent& request : unsent_) request.abandoned |= request.node.id == node;
  client_.disconnect(node);
  stir();
}

void ConsumerNetwork::serve() {
  sim::Duration wait = sim::forever;
  for (const Unsent& request : unsent_) wait = std::min(wait, request.expires_at - host_.pulse_now());
  client_.poll(wait, sim::TimerKind::timeout);
  serve_unsent();
  news_.notify();
}

void ConsumerNetwork::serve_unsent() {
  // By index, since handlers may send.
  for (size_t index = 0; index < unsent_.size();) {
    const Unsent& waiting = unsent_[index];
    const bool disconnected = waiting.abandoned || client_.connection_failed(waiting.node.id);
    const bool ready = !disconnected && client_.ready(waiting.node);
    if (!disconnected && !ready && host_.pulse_now() < waiting.expires_at) {
      ++index;
      continue;
    }
    Unsent request = std::move(unsent_[index]);
    unsent_.erase(unsent_.begin() + index);
    if (ready) {
      request.transmit(std::move(request.handler));
    } else {
      using Outcome = ClientResponse::Outcome;
      request.handler({disconnected ? Outcome::disconnected : Outcome::timed_out, request.node.id});
    }
  }
}

Deadline ConsumerNetwork::poll_deadline(sim::Duration timeout) const {
  return {host_.pulse_now().time_since_epoch() + timeout, true};
}

Deadline ConsumerNetwork::call_deadline(sim::Duration timeout) const {
  return {host_.now().time_since_epoch() + timeout, false};
}

sim::Duration ConsumerNetwork::remaining(const Deadline& deadline) const {
  if (!deadline.of_poll) return deadline.at - host_.now().time_since_epoch();
  return woken_ ? sim::Duration{0} : deadline.at - host_.pulse_now().time_since_epoch();
}

void ConsumerNetwork::wakeup() {
  woken_ = true;
  news_.notify();
}

void ConsumerNetwork::await_news(const Deadline& deadline, sim::Duration at_most) {
  const sim::Duration wait = std::min(remaining(deadline), at_most);
  if (wait <= sim::Duration{0}) return;
  news_.wait_for(wait, deadline.of_poll ? sim::TimerKind::background : sim::TimerKind::deadline);
}

bool ConsumerNetwork::back_off(const Deadline& deadline, int64_t attempts) {
  const sim::PulseInstant until = host_.pulse_now() + config_.retry_backoff.delay(attempts, host_.random());
  while (!expired(deadline)) {
    if (host_.pulse_now() >= until) return true;
    await_news(deadline, until - host_.pulse_now());
  }
  return false;
}

}  // namespace klamm::clients
