#include "clients/common/network_client.h"

#include <algorithm>

#include "clients/common/network_link.h"
#include "protocol/events/client.h"

namespace klamm::clients {
namespace {

using protocol::NodeId;
using protocol::Rule;
using Outcome = ClientResponse::Outcome;

sim::Duration reading(const sim::Host& host, sim::TimerKind kind) {
  return kind == sim::TimerKind::deadline ? host.now().time_since_epoch() : host.pulse_now().time_since_epoch();
}

protocol::Backoff reconnect_backoff(const ClientConfig& config) {
  const protocol::Settings& settings = config.settings;
  const sim::Duration initial = settings.duration("reconnect.backoff.ms");
  const bool only_initial_stated = !config.rules.has(Rule::librdkafka) && settings.is_stated("reconnect.backoff.ms") &&
                                   !settings.is_stated("reconnect.backoff.max.ms");
  if (only_initial_stated || !config.rules.has(Rule::reconnect_backoff_grows)) return {initial, initial};
  return {initial, settings.duration("reconnect.backoff.max.ms")};
}

// Zero and -1 leave the size to the operating system.
void read_buffer_size(const protocol::Settings& settings, std::string_view name, size_t& size) {
  if (const int64_t stated = settings.integer(name); stated > 0) size = stated;
}

}  // namespace

NetworkClient::Tuning::Tuning(const ClientConfig& config, size_t in_flight_limit, Timeouts noticed)
    : rules(config.rules), max_in_flight(in_flight_limit), timeouts(noticed), reconnect(reconnect_backoff(config)) {
  const protocol::Settings& settings = config.settings;
  connection.client_id = settings.text("client.id");
  connection.rules = &rules;
  max_idle = settings.duration("connections.max.idle.ms");
  rebootstraps = settings.text("metadata.recovery.strategy") == "rebootstrap";
  if (rebootstraps && settings.exists("metadata.recovery.rebootstrap.trigger.ms")) {
    rebootstrap_trigger = settings.duration("metadata.recovery.rebootstrap.trigger.ms");
  }
  const sim::Duration setup = settings.duration("socket.connection.setup.timeout.ms");
  if (rules.has(Rule::librdkafka)) {
    request_timeout = settings.duration("socket.timeout.ms");
    negotiation_timeout = std::min<sim::Duration>(setup, 10s);  // api.version.request.timeout.ms
    setup_timeout = {setup, setup};
    if (max_idle == 0s) max_idle = sim::forever;
    read_buffer_size(settings, "socket.send.buffer.bytes", connection.send_buffer_bytes);
    read_buffer_size(settings, "socket.receive.buffer.bytes", connection.receive_buffer_bytes);
    return;
  }
  request_timeout = negotiation_timeout = settings.duration("request.timeout.ms");
  if (rules.has(Rule::connection_setup_timeout)) {
    setup_timeout = {setup, settings.duration("socket.connection.setup.timeout.max.ms")};
  }
  read_buffer_size(settings, "send.buffer.bytes", connection.send_buffer_bytes);
  read_buffer_size(settings, "receive.buffer.bytes", connection.receive_buffer_bytes);
}

NetworkClient::NetworkClient(sim::Host& host, const ClientConfig& config, ClusterMetadata& metadata,
                             size_t max_in_flight, Timeouts timeouts)
    : host_(host),
      metadata_(metadata),
      tuning_(std::make_unique<Tuning>(config, max_in_flight, timeouts)),
      client_name_(host.intern(tuning_->connection.client_id)),
      news_(host),
      metadata_timer_(host, sim::TimerKind::refresh, [this] { news_.notify(); }) {
  metadata_.notify_of_requests(&news_);
}

NetworkClient::~NetworkClient() { metadata_.notify_of_requests(nullptr); }

NetworkClient::Link* NetworkClient::find(NodeId node) const {
  for (const auto& link : links_) {
    if (link->node == node) return link.get();
  }
  return nullptr;
}

protocol::Connection& NetworkClient::connection(NodeId node) const {
  Link* link = find(node);
  KLAMM_ASSERT(link && link->state == Link::State::ready);
  return *link->connection;
}

bool NetworkClient::can_send(const Link* link) const {
  return link && link->state == Link::State::ready && link->requests.size() < tuning_->max_in_flight &&
         link->connection->flushed();
}

bool NetworkClient::can_connect(const Link* link) const {
  return !link || (link->state == Link::State::closed && host_.pulse_now() >= link->until);
}

bool NetworkClient::ready(const Node& node) {
  const Link* link = find(node.id);
  // Java lets a metadata request that is due go before all others.
  if (can_send(link)) return !metadata_due() || tuning_->rules.has(Rule::librdkafka);
  if (can_connect(link)) connect(node);
  return false;
}

bool NetworkClient::connected(NodeId node) const {
  const Link* link = find(node);
  return link && link->state == Link::State::ready;
}

bool NetworkClient::reached(NodeId node) const {
  const Link* link = find(node);
  return link && (link->state == Link::State::ready || link->state == Link::State::negotiating);
}

bool NetworkClient::connection_failed(NodeId node) const {
  const Link* link = find(node);
  return link && link->state == Link::State::closed;
}

sim::Duration NetworkClient::connection_delay(NodeId node) const {
  const Link* link = find(node);
  if (!link) return 0s;
  return link->state == Link::State::closed ? std::max(link->until - host_.pulse_now(), sim::Duration{0})
                                            : sim::forever;
}

int16_t NetworkClient::version(NodeId node, protocol::ApiKey api) const { return connection(node).version(api); }

RequestId NetworkClient::next_request_id(NodeId node) const {
  const protocol::Connection& open = connection(node);
  return {open.id(), open.next_correlation_id()};
}

size_t NetworkClient::in_flight() const {
  size_t count = 0;
  for (const auto& link : links_) count += link->requests.size();
  return count;
}

size_t NetworkClient::in_flight(NodeId node) const {
  const Link* link = find(node);
  return link ? link->requests.size() : 0;
}

void NetworkClient::note_error(protocol::ErrorCode code) {
  if (code == protocol::ErrorCode::none) return;
  host_.emit(protocol::events::ErrorReceived{client_name_, host_.intern(protocol::error_name(code))});
}

void NetworkClient::connect(const Node& node) {
  Link* link = find(node.id);
  if (!link) link = links_.emplace_back(std::make_unique<Link>(host_, node.id, news_)).get();
  // A node at another address starts with a clean slate.
  if (link->address != node.address) {
    link->address = node.address;
    link->failures = link->failed_connects = 0;
  }
  link->connection.emplace(host_, node.address, tuning_->connection, news_);
  link->state = Link::State::connecting;
  link->last_attempt = link->last_active = host_.pulse_now();
  link->until = link->last_attempt + tuning_->setup_timeout.delay(link->failed_connects, host_.random());
  arm_timeout(*link);
  link->idle_check.arm(tuning_->max_idle);
  if (tuning_->rules.has(Rule::librdkafka)) note_librdkafka_attempt(*link);
}

// The backoff doubles as an attempt begins and again as it fails. Only a long quiet resets it.
void NetworkClient::note_librdkafka_attempt(Link& link) {
  const sim::PulseInstant now = host_.pulse_now();
  const protocol::Backoff& backoff = tuning_->reconnect;
  if (link.next_attempt + backoff.maximum < now) link.failures = 0;
  const sim::Duration term =
      std::min(backoff.initial * (int64_t{1} << std::min<int64_t>(link.failures++, 24)), backoff.maximum);
  link.next_attempt = now + std::min(host_.random().between(term * 3 / 4, term * 3 / 2), backoff.maximum);
}

// With every broker down librdkafka starts again from its bootstrap servers, and so tries each about once a second.
void NetworkClient::shorten_backoffs_if_cut_off() {
  if (std::ranges::any_of(links_, [](const auto& link) { return link->state == Link::State::ready; })) return;
  for (const auto& link : links_) {
    link->failures = std::min<int64_t>(link->failures, 2);
    link->next_attempt = std::min(link->next_attempt, host_.pulse_now() + librdkafka_connect_period);
    if (link->state == Link::State::closed)
      link->until = std::min(link->until, host_.pulse_now() + librdkafka_connect_period);
  }
}

void NetworkClient::track(NodeId node, bool supported, ResponseHandler handler, const SendOptions& options) {
  if (!supported) {
    completions_.push_back({std::move(handler), {Outcome::unsupported, node}});
    news_.notify();
    return;
  }
  Link& link = *find(node);
  const sim::Duration timeout = options.timeout.value_or(tuning_->request_timeout) + clock_tick;
  link.requests.push_back(
      {std::move(handler), reading(host_, options.timer) + timeout, options.timer, options.expects_reply});
  link.last_active = host_.pulse_now();
  arm_timeout(link);
}

void NetworkClient::arm_timeout(Link& link) {
  sim::Duration left = link.preparing() ? link.until - host_.pulse_now() : sim::forever;
  sim::TimerKind kind = sim::TimerKind::timeout;
  if (tuning_->timeouts == Timeouts::prompt) {
    for (const Link::Request& request : link.requests) {
      left = std::min(left, request.due - reading(host_, request.timer));
      if (request.timer == sim::TimerKind::deadline) kind = request.timer;
    }
  }
  link.timeout.arm(left, kind);
}

void NetworkClient::disconnect(NodeId node) {
  Link* link = find(node);
  if (!link || link->state == Link::State::closed) return;
  close(*link, Outcome::disconnected);
  news_.notify();
}

void NetworkClient::disconnect_all() {
  links_.clear();
  metadata_timer_.cancel();
}

void NetworkClient::close(Link& link, Outcome outcome) {
  link.failed_connects = link.state == Link::State::connecting ? link.failed_connects + 1 : 0;
  link.last_attempt = host_.pulse_now();
  if (tuning_->rules.has(Rule::librdkafka)) {
    if (link.preparing()) note_librdkafka_attempt(link);
    link.until = std::max(link.next_attempt, link.last_attempt + clock_tick);
  } else {
    link.until = link.last_attempt + std::max(tuning_->reconnect.delay(link.failures++, host_.random()), clock_tick);
  }
  link.connection.reset();
  link.state = Link::State::closed;
  if (tuning_->rules.has(Rule::librdkafka)) shorten_backoffs_if_cut_off();
  link.timeout.cancel();
  link.idle_check.cancel();

  if (!tuning_->rules.has(Rule::disconnect_fails_oldest_first)) std::ranges::reverse(link.requests);
  for (Link::Request& request : link.requests) {
    completions_.push_back({std::move(request.handler), {outcome, link.node}});
  }
  link.requests.clear();
  eventful_ = true;
}

// A close that the client did not ask for suggests that the cluster has changed.
void NetworkClient::drop(Link& link, Outcome outcome) {
  link.is_down = true;
  close(link, outcome);
  // Clients that stay with a node that they have begun to connect to count this as a failed attempt.
  if (metadata_due() && tuning_->rules.has(Rule::prefer_connected_nodes)) metadata_.fail_update();
  metadata_.request_update();
}

void NetworkClient::receive(Link& link) {
  const auto complete = [&](const auto& request, ClientResponse response) {
    completions_.push_back({std::move(request->handler), std::move(response)});
    link.requests.erase(request);
    link.last_active = host_.pulse_now();
    arm_timeout(link);
  };
  // Nothing is sent behind a request that the socket has not taken, so only the newest can be waiting for that.
  for (size_t index = 0; index < link.requests.size();) {
    const bool written = index + 1 < link.requests.size() || link.connection->flushed();
    if (!link.requests[index].expects_reply && written) {
      complete(link.requests.begin() + index, {Outcome::written, link.node});
    } else {
      ++index;
    }
  }
  while (!link.requests.empty()) {
    std::optional<protocol::Reply> reply = link.connection->receive();
    if (!reply) break;
    complete(link.requests.begin(), {Outcome::answered, link.node, std::move(*reply)});
  }
}

void NetworkClient::serve(Link& link) {
  const sim::PulseInstant now = host_.pulse_now();
  if (!link.requests.empty()) receive(link);

  const Link::State state = link.connection->advance();
  if (state == Link::State::closed) return drop(link, Outcome::disconnected);
  if (state != link.state) {
    link.state = state;
    link.until = now + tuning_->negotiation_timeout + clock_tick;
    if (state == Link::State::ready) link.is_down = false;
    if (state == Link::State::ready && !tuning_->rules.has(Rule::librdkafka)) link.failures = 0;
    if (const protocol::FinalizedLevel told = link.connection->transaction_version();
        state == Link::State::ready && told.epoch >= transaction_version_.epoch)
      transaction_version_ = told;
    arm_timeout(link);
    eventful_ = true;
  }

  const auto overdue = [this](const Link::Request& request) { return reading(host_, request.timer) >= request.due; };
  if (link.preparing() ? now >= link.until : std::ranges::any_of(link.requests, overdue)) {
    return drop(link, Outcome::timed_out);
  }
  if (!link.idle_check.armed() && tuning_->max_idle < sim::forever) {
    const sim::Duration left = link.last_active + tuning_->max_idle - now;
    if (left <= 0s) return drop(link, Outcome::disconnected);
    link.idle_check.arm(left);
  }
}

void NetworkClient::run_handlers() {
  // A handler may send or disconnect, which can add to the list.
  while (next_completion_ < completions_.size()) {
    const Completion completion = std::move(completions_[next_completion_++]);
    if (completion.handler) completion.handler(completion.response);
    eventful_ = true;
  }
  completions_.clear();
  next_completion_ = 0;
}

// Returns whether anything happened.
bool NetworkClient::serve_all() {
  for (const auto& link : links_) {
    if (link->connection) serve(*link);
  }
  run_handlers();
  update_metadata();
  // Fibers that wait in `poll` have heard nothing of what this one found.
  if (eventful_) news_.notify();
  return std::exchange(eventful_, false);
}

sim::Duration NetworkClient::selector_timeout(sim::Duration unwatched) const {
  for (const auto& link : links_) {
    for (const Link::Request& request : link->requests) {
      unwatched = std::min(unwatched, request.due - reading(host_, request.timer));
    }
  }
  if (restless_ || unwatched >= sim::forever) return unwatched;
  return tuning_->request_timeout + clock_tick;
}

void NetworkClient::poll(sim::Duration timeout, sim::TimerKind kind, sim::Duration unwatched) {
  if (!serve_all() && !woken_ && timeout > 0s) {
    timeout = std::min(timeout, tuning_->timeouts == Timeouts::prompt ? unwatched : selector_timeout(unwatched));
    if (timeout >= sim::forever) {
      news_.wait();
    } else {
      news_.wait_for(timeout, kind);
    }
    serve_all();
  }
  woken_ = false;
}

void NetworkClient::wake() {
  woken_ = true;
  news_.notify();
}

}  // namespace klamm::clients
