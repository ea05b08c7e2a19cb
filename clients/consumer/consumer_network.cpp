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
  return std::ranges::any_of(unsent_, [&](const auto& queue) { return queue.first.first == node; });
}

void ConsumerNetwork::hold(const Node& node, ResponseHandler handler, const SendOptions& options, Transmit transmit) {
  const sim::Duration timeout = options.timeout.value_or(config_.request_timeout);
  unsent_[{node.id, timeout}].emplace(
      next_turn_++, Unsent{node, std::move(handler), std::move(transmit), host_.pulse_now() + timeout});
  stir();
}

void ConsumerNetwork::disconnect(protocol::NodeId node) {
  for (auto& [key, queue] : unsent_) {
    if (key.first != node) continue;
    for (auto& [turn, request] : queue) request.abandoned = true;
  }
  client_.disconnect(node);
  stir();
}

void ConsumerNetwork::serve() {
  sim::Duration wait = sim::forever;
  for (const auto& [key, queue] : unsent_) wait = std::min(wait, queue.begin()->second.expires_at - host_.pulse_now());
  client_.poll(wait, sim::TimerKind::timeout);
  serve_unsent();
  news_.notify();
}

auto ConsumerNetwork::next_unsent(uint64_t from, uint64_t least) -> std::pair<Queues::iterator, Queue::iterator> {
  std::pair next{unsent_.end(), Queue::iterator{}};
  for (auto queue = unsent_.begin(); queue != unsent_.end(); ++queue) {
    const auto head = queue->second.lower_bound(from);
    if (head == queue->second.end() || head->first < least) continue;
    if (next.first == unsent_.end() || head->first < next.second->first) next = {queue, head};
  }
  return next;
}

void ConsumerNetwork::serve_unsent() {
  // A queue whose head must wait is passed over, until a handler or a send may have changed that.
  for (uint64_t from = 0, least = 0;;) {
    const auto [queue, head] = next_unsent(from, least);
    if (queue == unsent_.end()) return;
    least = head->first + 1;
    const Unsent& waiting = head->second;
    const bool disconnected = waiting.abandoned || client_.connection_failed(waiting.node.id);
    const bool ready = !disconnected && client_.ready(waiting.node);
    if (!disconnected && !ready && host_.pulse_now() < waiting.expires_at) continue;
    from = least;
    Unsent request = std::move(head->second);
    queue->second.erase(head);
    if (queue->second.empty()) unsent_.erase(queue);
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
