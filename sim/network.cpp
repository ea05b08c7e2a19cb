// How segments travel, and what they do on arrival.
#include "sim/network.h"

#include <xxhash.h>

#include "sim/scheduler.h"
#include "sim/tcp.h"
#include "sim/world.h"

namespace klamm::sim {
namespace {

// Linux's defaults: the least retransmission timeout, and how long tcp_syn_retries, tcp_orphan_retries
// and tcp_retries2 keep trying.
constexpr Duration retransmission_timeout = 200ms;
constexpr Duration longest_retransmission_timeout = 120s;
constexpr Duration connect_patience = 127s;
constexpr Duration orphan_patience = 102s;
constexpr Duration data_patience = 924s;
constexpr int most_retransmissions = 15;
constexpr Duration loopback_latency = 20us;
constexpr int32_t no_port = -1;

Duration patience(const Endpoint& sender) {
  if (sender.state == SocketState::connecting) return connect_patience;
  return sender.state == SocketState::closed ? orphan_patience : data_patience;
}

Duration delay_on(const LinkQuality& quality, Random& random) {
  Duration delay = quality.latency + random.between(0us, quality.jitter);
  Duration timeout = retransmission_timeout;
  for (int lost = 0; quality.loss > 0 && lost < most_retransmissions && random.chance(quality.loss); ++lost) {
    delay += timeout;
    timeout = std::min(timeout * 2, longest_retransmission_timeout);
  }
  return delay;
}

Random stream_of_link(const World& world, const Host& from, const Host& to) {
  return {world.seed(), "link " + from.name() + " " + to.name()};
}

}  // namespace

Endpoint::Endpoint(Network& owner, Connection& whole, Host& local, Link& outward)
    : network(owner),
      connection(whole),
      host(local),
      link(outward),
      next_arrival(owner.scheduler_, TimerKind::background, [this] { network.deliver_due(*this); }) {}

void Endpoint::abort(SocketState why) {
  network.leave_dead_end(*this);
  outbound.clear();
  unacknowledged_bytes = 0;
  stalled_since.reset();
  awaits_window = false;
  next_arrival.cancel();
  if (state == SocketState::closed) return;
  state = state == SocketState::connecting ? SocketState::refused : why;
  wake();
}

Network::Network(World& world, Scheduler& scheduler)
    : world_(world),
      scheduler_(scheduler),
      clock_(scheduler.clock()),
      reporter_(scheduler, TimerKind::background, [this] {
        for (const auto& emit : std::exchange(reports_, {})) emit();
      }) {}

Network::~Network() = default;

Link& Network::link(Host& from, Host& to) {
  std::unique_ptr<Link>& link = links_[{from.id(), to.id()}];
  if (!link) link = std::make_unique<Link>(Link{stream_of_link(world_, from, to)});
  return *link;
}

void Network::reseed() {
  for (const auto& [ends, link] : links_)
    link->random = stream_of_link(world_, world_.host(ends.first), world_.host(ends.second));
}

Address Network::behind(const Address& outer) const {
  for (const auto& [from, to] : forwardings_) {
    if (from == outer) return to;
  }
  return outer;
}

Address Network::in_front_of(const Address& inner) const {
  for (const auto& [from, to] : forwardings_) {
    if (to == inner) return from;
  }
  return inner;
}

Socket Network::connect(Host& client, Host* server, int32_t port) {
  // An unknown name fails as a closed port of one's own would.
  Host& to = server ? *server : client;
  const int64_t id = ++last_connection_id_;
  Link& out = link(client, to);
  Link& back = link(to, client);
  auto& connection = connections_[id] =
      std::make_unique<Connection>(*this, id, server ? port : no_port, client, out, to, back);
  connection->server.state = SocketState::closed;
  connection->client.has_socket = true;
  transmit(connection->client, {Segment::Kind::syn}, 0s);
  return Socket{&connection->client};
}

void Network::send(Endpoint& sender, Bytes bytes) {
  if (sender.hung) return;
  const Connection& connection = sender.connection;
  Duration held{0};
  for (Tap* tap : taps_) {
    const Tap::Verdict verdict = tap->inspect(
        {connection.id, connection.client.host.id(), connection.server.host.id(), connection.port, sender.is_client()},
        bytes);
    held += verdict.delay;
    sender.hung = verdict.hang;
    if (verdict.hang || verdict.delay > 0s) scheduler_.note_change(Change::state, held);
    if (verdict.hang) return;
  }
  sender.unacknowledged_bytes += bytes.size();
  transmit(sender, {Segment::Kind::data, std::move(bytes)}, held);
}

Duration Network::travel_time(Endpoint& sender, size_t bytes) {
  const HostId from = sender.host.id();
  const HostId to = sender.peer().host.id();
  if (from == to) return loopback_latency;
  Link& link = sender.link;
  Duration delay = delay_on(quality_, link.random);
  int64_t rate = quality_.bytes_per_second;
  for (const HostId end : {from, to}) {
    const std::optional<LinkQuality>& slowness = interfaces_[end].slowness;
    if (!slowness) continue;
    delay += delay_on(*slowness, link.random);
    if (slowness->bytes_per_second > 0 && (rate == 0 || slowness->bytes_per_second < rate)) {
      rate = slowness->bytes_per_second;
    }
  }
  const PulseInstant now = clock_.pulse_now();
  const Duration on_the_wire{rate == 0 ? 0 : static_cast<int64_t>(bytes) * 1'000'000 / rate};
  link.busy_until = std::max(link.busy_until, now) + on_the_wire;
  return link.busy_until - now + delay;
}

void Network::transmit(Endpoint& sender, Segment segment, Duration held) {
  if (shut_down_) return;
  const Duration delay = travel_time(sender, segment.bytes.size()) + held;
  // `skip` must not jump past bytes that crawl.
  if (delay > 1s) scheduler_.note_change(Change::state, delay);
  segment.arrival = clock_.pulse_now() + delay;
  if (sender.outbound.empty()) scheduler_.arm(sender.next_arrival, delay);
  sender.outbound.push(std::move(segment));
}

void Network::deliver_due(Endpoint& sender) {
  const PulseInstant now = clock_.pulse_now();
  Endpoint& receiver = sender.peer();
  while (!sender.outbound.empty()) {
    Segment& next = sender.outbound.front();
    if (next.arrival > now) {
      scheduler_.arm(sender.next_arrival, next.arrival - now);
      return;
    }
    if (next.kind == Segment::Kind::syn && rejects(sender)) {
      sender.abort(SocketState::refused);
      break;
    }
    if (drops_idle_ && next.kind != Segment::Kind::syn) forget_if_idle(sender.connection);
    if (silent(sender)) {
      stall(sender);
      break;
    }
    sender.connection.last_active = now;
    sender.stalled_since.reset();
    sender.awaits_window = next.kind == Segment::Kind::data && receiver.unread_bytes >= receiver.receive_buffer_bytes;
    if (sender.awaits_window) return;
    deliver(sender, sender.outbound.pop());
  }
  collect(sender.connection);
}

void Network::stall(Endpoint& sender) {
  const PulseInstant now = clock_.pulse_now();
  const Duration left = sender.stalled_since.value_or(now) + patience(sender) - now;
  // Nobody sends a reset again, and a dead machine sends nothing again.
  if (left <= 0s || !sender.host.powered() || sender.outbound.front().kind == Segment::Kind::rst) {
    sender.abort(SocketState::reset);
    return;
  }
  if (!sender.stalled_since) sender.stalled_since = now;
  meet_dead_end(sender);
  scheduler_.arm(sender.next_arrival, left);
}

void Network::retransmit() {
  for (const auto& [id, connection] : connections_) {
    for (Endpoint* sender : {&connection->client, &connection->server}) {
      if (!sender->stalled_since || silent(*sender)) continue;
      scheduler_.arm(sender->next_arrival, sender->link.random.between(1ms, retransmission_timeout));
    }
  }
}

bool Network::probe(Endpoint& sender) {
  // While bytes wait to be acknowledged, TCP goes by their patience instead.
  if (!sender.outbound.empty()) return true;
  const Endpoint& receiver = sender.peer();
  if (drops_idle_) forget_if_idle(sender.connection);
  if (silent(sender) || silent(receiver)) return false;
  sender.connection.last_active = clock_.pulse_now();
  const bool is_forgotten = receiver.state == SocketState::closed || receiver.state == SocketState::reset;
  if (is_forgotten && receiver.outbound.empty()) sender.abort(SocketState::reset);
  return true;
}

void Network::deliver(Endpoint& sender, Segment segment) {
  Endpoint& receiver = sender.peer();
  const bool was_flushed = sender.unacknowledged_bytes <= sender.send_buffer_bytes;
  sender.unacknowledged_bytes -= segment.bytes.size();
  if (!was_flushed && sender.unacknowledged_bytes <= sender.send_buffer_bytes) sender.wake();

  switch (segment.kind) {
    case Segment::Kind::data:
      if (receiver.state != SocketState::open) {
        transmit(receiver, {Segment::Kind::rst}, 0s);
        return;
      }
      ++deliveries_;
      delivery_hash_ = XXH3_64bits_withSeed(segment.bytes.data(), segment.bytes.size(),
                                            delivery_hash_ + clock_.now.time_since_epoch().count());
      receiver.unread_bytes += segment.bytes.size();
      receiver.inbound.push(std::move(segment.bytes));
      break;
    case Segment::Kind::syn: answer_syn(receiver); return;
    case Segment::Kind::syn_ack:
      if (receiver.state == SocketState::connecting) {
        receiver.state = SocketState::open;
      } else {
        transmit(receiver, {Segment::Kind::rst}, 0s);
      }
      break;
    case Segment::Kind::fin:
      if (receiver.state == SocketState::open) receiver.state = SocketState::ended;
      break;
    case Segment::Kind::rst: receiver.abort(SocketState::reset); return;
  }
  receiver.wake();
}

void Network::answer_syn(Endpoint& server) {
  const auto& ports = interfaces_[server.host.id()].ports;
  const auto port = ports.find(server.connection.port);
  if (port == ports.end()) {
    transmit(server, {Segment::Kind::rst}, 0s);
    return;
  }
  server.state = SocketState::open;
  server.has_socket = true;
  transmit(server, {Segment::Kind::syn_ack}, 0s);
  port->second->backlog.push(Socket{&server});
  port->second->arrived.notify();
}

void Network::close(Endpoint& endpoint) {
  leave_dead_end(endpoint);
  const SocketState state = std::exchange(endpoint.state, SocketState::closed);
  const bool had_unread = endpoint.unread_bytes > 0;
  endpoint.signal = nullptr;
  endpoint.inbound.clear();
  endpoint.unread_bytes = 0;
  Endpoint& peer = endpoint.peer();
  if (std::exchange(peer.awaits_window, false)) scheduler_.arm(peer.next_arrival, 0s);

  if (state == SocketState::connecting || (!endpoint.host.powered() && endpoint.stalled_since)) {
    endpoint.abort(SocketState::closed);
    return;
  }
  if (state != SocketState::open && state != SocketState::ended) return;
  // What did not fit the send buffer never reached the kernel.
  while (endpoint.unacknowledged_bytes > endpoint.send_buffer_bytes) {
    endpoint.unacknowledged_bytes -= endpoint.outbound.back().bytes.size();
    endpoint.outbound.pop_back();
  }
  if (endpoint.outbound.empty()) endpoint.abort(SocketState::closed);
  if (endpoint.stalled_since) scheduler_.arm(endpoint.next_arrival, 0s);
  if (endpoint.host.powered()) transmit(endpoint, {had_unread ? Segment::Kind::rst : Segment::Kind::fin}, 0s);
}

void Network::close_all(Host& host) {
  interfaces_[host.id()].ports.clear();
  if (shut_down_) return;
  for (const auto& [id, connection] : connections_) {
    for (Endpoint* endpoint : {&connection->client, &connection->server}) {
      if (&endpoint->host == &host) close(*endpoint);
    }
  }
}

void Network::release(Endpoint& endpoint) {
  close(endpoint);
  endpoint.has_socket = false;
  collect(endpoint.connection);
}

void Network::collect(Connection& connection) {
  for (const Endpoint* endpoint : {&connection.client, &connection.server}) {
    if (endpoint->has_socket || !endpoint->outbound.empty()) return;
  }
  const int64_t id = connection.id;
  connections_.erase(id);
}

}  // namespace klamm::sim
