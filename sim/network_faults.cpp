// Which paths are silent, rejected or slow.
#include <algorithm>

#include "sim/network.h"
#include "sim/tcp.h"
#include "sim/world.h"

namespace klamm::sim {

void Network::announce(NetworkFault fault, HostId host, HostId peer) { world_.emit(host, NetworkChanged{fault, peer}); }

void Network::isolate(HostId host) {
  interfaces_[host].isolated = true;
  interfaces_[host].rejecting = false;
  announce(NetworkFault::isolate, host);
}

void Network::reject(HostId host) {
  interfaces_[host].isolated = false;
  interfaces_[host].rejecting = true;
  for (auto next = connections_.begin(); next != connections_.end();) {
    Connection& connection = *(next++)->second;
    if (!rejects(connection.client)) continue;
    connection.client.abort(SocketState::reset);
    connection.server.abort(SocketState::reset);
    collect(connection);
  }
  announce(NetworkFault::reject, host);
}

void Network::block(HostId from, HostId to) {
  if (from != to && blocks_.emplace(from, to).second) announce(NetworkFault::block, from, to);
}

void Network::slow(HostId host, const LinkQuality& added) {
  interfaces_[host].slowness = added;
  announce(NetworkFault::slow, host);
}

void Network::undo(NetworkFault fault, HostId host, HostId peer) {
  Interface& interface = interfaces_[host];
  bool ended = false;
  switch (fault) {
    case NetworkFault::isolate: ended = std::exchange(interface.isolated, false); break;
    case NetworkFault::reject: ended = std::exchange(interface.rejecting, false); break;
    case NetworkFault::slow: ended = std::exchange(interface.slowness, std::nullopt).has_value(); break;
    case NetworkFault::block: ended = blocks_.erase({host, peer}) > 0; break;
    case NetworkFault::heal: break;
  }
  if (!ended) return;
  retransmit();
  if (fault == NetworkFault::block || !(interface.isolated || interface.rejecting || interface.slowness)) {
    announce(NetworkFault::heal, host, peer);
  }
}

void Network::heal(HostId host) {
  keep_idle(host);
  for (const NetworkFault fault : {NetworkFault::isolate, NetworkFault::reject, NetworkFault::slow}) undo(fault, host);
  for (const auto& [from, to] : std::set{blocks_}) {
    if (from == host || to == host) undo(NetworkFault::block, from, to);
  }
}

bool Network::impaired(HostId host) const {
  const Interface& interface = interfaces_[host];
  return interface.isolated || interface.rejecting || interface.slowness ||
         std::any_of(blocks_.begin(), blocks_.end(),
                     [&](const auto& block) { return block.first == host || block.second == host; });
}

bool Network::refuses(HostId host, int32_t port) const {
  const Interface& interface = interfaces_[host];
  const bool answers = !interface.isolated && world_.host(host).powered();
  return interface.rejecting || (answers && !interface.ports.contains(port));
}

bool Network::troubled() const {
  return !blocks_.empty() || drops_idle_ || !later_addresses_.empty() ||
         std::any_of(interfaces_.begin(), interfaces_.end(), [](const Interface& each) { return each.isolated; });
}

Duration Network::longest_travel() const {
  Duration slowest{0};
  for (const Interface& interface : interfaces_) {
    if (interface.slowness) slowest = std::max(slowest, interface.slowness->latency + interface.slowness->jitter);
  }
  return quality_.latency + quality_.jitter + 2 * slowest;
}

Duration Network::time_to_drain() const {
  Duration longest{0};
  for (const auto& [id, connection] : connections_) {
    for (Endpoint* sender : {&connection->client, &connection->server}) {
      if (!sender->next_arrival.armed() || silent(*sender)) continue;
      longest = std::max(longest, sender->next_arrival.remaining());
      sender->outbound.for_each(
          [&](const Segment& each) { longest = std::max(longest, each.arrival - clock_.pulse_now()); });
    }
  }
  return longest;
}

bool Network::silent(const Endpoint& sender) const {
  const Host& receiver = sender.peer().host;
  const HostId from = sender.host.id();
  const HostId to = receiver.id();
  if (!receiver.powered() || sender.peer().lost != DeadEnd::none) return true;
  return from != to && (interfaces_[from].isolated || interfaces_[to].isolated || blocks_.contains({from, to}));
}

bool Network::rejects(const Endpoint& sender) const {
  const HostId from = sender.host.id();
  const HostId to = sender.peer().host.id();
  return from != to && (interfaces_[from].rejecting || interfaces_[to].rejecting);
}

}  // namespace klamm::sim
