// Connections that lead nowhere though both hosts are well: to an address that was left, or forgotten for idling.
#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/network.h"
#include "sim/scheduler.h"
#include "sim/tcp.h"
#include "sim/world.h"

namespace klamm::sim {
namespace {

constexpr uint32_t first_address = 0x0a000001;
constexpr uint32_t first_later_address = 0x0a800001;

}  // namespace

std::string address_text(uint32_t address) {
  return fmt::format("{}.{}.{}.{}", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
}

void Network::add_host() {
  interfaces_.push_back({.address = first_address + static_cast<uint32_t>(interfaces_.size())});
}

Host* Network::host_at(uint32_t address) const {
  if (const uint32_t id = address - first_address; id < interfaces_.size())
    return &world_.host(static_cast<HostId>(id));
  const uint32_t index = address - first_later_address;
  return index < later_addresses_.size() ? &world_.host(later_addresses_[index]) : nullptr;
}

void Network::allow_moves(HostId host, bool advertises_address) {
  interfaces_[host].may_move = true;
  interfaces_[host].advertises_address = advertises_address;
}

bool Network::move_if_due(HostId host) {
  if (!std::exchange(interfaces_[host].moves_at_start, false)) return false;
  interfaces_[host].address = first_later_address + static_cast<uint32_t>(later_addresses_.size());
  later_addresses_.push_back(host);
  for (const auto& [id, connection] : connections_) {
    for (Endpoint* endpoint : {&connection->client, &connection->server}) {
      if (endpoint->host.id() != host) continue;
      endpoint->lost = DeadEnd::old_address;
      if (endpoint->peer().stalled_since) meet_dead_end(endpoint->peer());
    }
  }
  return true;
}

Socket Network::connect_to_address(Host& client, const Address& address) {
  in_addr number{};
  Host* server = inet_pton(AF_INET, address.host.c_str(), &number) == 1 ? host_at(ntohl(number.s_addr)) : nullptr;
  Socket socket = connect(client, server, address.port);
  if (server != nullptr && address_of(server->id()) != ntohl(number.s_addr))
    socket.endpoint_->peer().lost = DeadEnd::old_address;
  return socket;
}

void Network::drop_idle(HostId host, Duration after) {
  // What an earlier limit has forgotten stays so under a longer one.
  for (const auto& [id, connection] : connections_) forget_if_idle(*connection);
  interfaces_[host].idle_limit = after;
  note_idle_limits();
  world_.emit(host, IdleLimitSet{to_millis(after)});
}

void Network::keep_idle(HostId host) {
  if (interfaces_[host].idle_limit == forever) return;
  for (auto next = connections_.begin(); next != connections_.end();) {
    Connection& connection = *(next++)->second;
    if (connection.client.host.id() != host && connection.server.host.id() != host) continue;
    forget_if_idle(connection);
    if (connection.client.lost != DeadEnd::forgotten) continue;
    connection.client.abort(SocketState::reset);
    connection.server.abort(SocketState::reset);
    collect(connection);
  }
  interfaces_[host].idle_limit = forever;
  note_idle_limits();
  world_.emit(host, IdleLimitSet{0});
}

// Idle time stands still in a jump, so `skip` must first let every connection idle past its limit.
void Network::note_idle_limits() {
  Duration longest{0};
  for (const Interface& interface : interfaces_) {
    if (interface.idle_limit != forever) longest = std::max(longest, interface.idle_limit);
  }
  drops_idle_ = longest > 0s;
  scheduler_.quiet().prolong_trouble(longest);
}

Duration Network::idle_limit_of(const Connection& connection) const {
  const HostId client = connection.client.host.id();
  const HostId server = connection.server.host.id();
  return client == server ? forever : std::min(interfaces_[client].idle_limit, interfaces_[server].idle_limit);
}

void Network::forget_if_idle(Connection& connection) {
  if (connection.client.state == SocketState::connecting || connection.server.lost != DeadEnd::none) return;
  if (clock_.pulse_now() - connection.last_active >= idle_limit_of(connection))
    connection.client.lost = connection.server.lost = DeadEnd::forgotten;
}

void Network::meet_dead_end(Endpoint& sender) {
  const DeadEnd why = sender.peer().lost;
  if (why == DeadEnd::none) return;
  Endpoint& client = sender.connection.client;
  const bool is_in_use = client.state == SocketState::open || client.state == SocketState::connecting;
  if (!is_in_use || client.met != DeadEnd::none || sender.outbound.front().kind == Segment::Kind::fin) return;
  client.met = why;
  const int64_t limit_ms = why == DeadEnd::forgotten ? to_millis(idle_limit_of(sender.connection)) : 0;
  report([this, host = client.host.id(), met = DeadEndMet{why, client.peer().host.id(), limit_ms}] {
    world_.emit(host, met);
  });
}

void Network::leave_dead_end(Endpoint& endpoint) {
  if (endpoint.met == DeadEnd::none) return;
  const DeadEndLeft left{std::exchange(endpoint.met, DeadEnd::none), endpoint.peer().host.id()};
  report([this, host = endpoint.host.id(), left] { world_.emit(host, left); });
}

void Network::report(std::function<void()> emit) {
  if (shut_down_) return;
  reports_.push_back(std::move(emit));
  scheduler_.arm(reporter_, 0s);
}

}  // namespace klamm::sim
