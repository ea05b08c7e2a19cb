// The inside of NetworkClient: its settings, and what it knows about one node.
#pragma once

#include <deque>

#include "clients/common/network_client.h"

namespace klamm::clients {

// Java counts whole milliseconds, so "more than the timeout" is first true this much later.
inline constexpr sim::Duration clock_tick = 1ms;
// While no broker is up, librdkafka tries one more this often.
inline constexpr sim::Duration librdkafka_connect_period = 1s;

struct NetworkClient::Tuning {
  Tuning(const ClientConfig& config, size_t in_flight_limit, Timeouts noticed);
  Tuning(const Tuning&) = delete;
  Tuning& operator=(const Tuning&) = delete;

  protocol::Rules rules;
  protocol::ConnectionOptions connection;
  size_t max_in_flight;
  Timeouts timeouts;
  sim::Duration request_timeout;
  sim::Duration negotiation_timeout;
  protocol::Backoff reconnect;
  protocol::Backoff setup_timeout{sim::forever, sim::forever};
  sim::Duration max_idle;
  bool rebootstraps = false;
  sim::Duration rebootstrap_trigger = sim::forever;
};

struct NetworkClient::Completion {
  ResponseHandler handler;
  ClientResponse response;
};

struct NetworkClient::Link {
  using State = protocol::Connection::State;

  struct Request {
    ResponseHandler handler;
    sim::Duration due;  // by the clock that suits its kind of timer
    sim::TimerKind timer;
    bool expects_reply;
  };

  Link(sim::Host& host, protocol::NodeId id, sim::Signal& news)
      : node(id),
        timeout(host, sim::TimerKind::timeout, [&news] { news.notify(); }),
        idle_check(host, sim::TimerKind::background, [&news] { news.notify(); }) {}

  bool preparing() const { return state == State::connecting || state == State::negotiating; }

  protocol::NodeId node;
  sim::Address address;  // of its last connection
  std::optional<protocol::Connection> connection;
  State state = State::closed;
  std::deque<Request> requests;
  sim::PulseInstant last_attempt;
  sim::PulseInstant last_active;
  // When closed, the end of the backoff. While preparing, when to give up.
  sim::PulseInstant until;
  int64_t failures = 0;
  int64_t failed_connects = 0;
  bool is_down = false;  // it has been dropped, and not been ready since
  // librdkafka counts its backoff from the attempt, and not from the end of the connection.
  sim::PulseInstant next_attempt;
  sim::Timer timeout;
  sim::Timer idle_check;
};

}  // namespace klamm::clients
