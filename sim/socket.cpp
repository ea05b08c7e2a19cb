#include "sim/socket.h"

#include "sim/tcp.h"
#include "sim/world.h"

namespace klamm::sim {

SocketState Socket::state() const {
  if (!endpoint_) return SocketState::closed;
  return endpoint_->inbound.empty() ? endpoint_->state : SocketState::open;
}

int64_t Socket::connection_id() const { return endpoint_->connection.id; }

HostId Socket::peer() const { return endpoint_->peer().host.id(); }

void Socket::identify(std::string identity) {
  if (endpoint_) endpoint_->connection.client_identity = std::move(identity);
}

std::string_view Socket::client_identity() const { return endpoint_->connection.client_identity; }

void Socket::notify(Signal* signal) { endpoint_->signal = signal; }

void Socket::set_buffer_sizes(size_t send_bytes, size_t receive_bytes) {
  endpoint_->send_buffer_bytes = send_bytes;
  endpoint_->receive_buffer_bytes = std::max<size_t>(receive_bytes, 1);
}

void Socket::send(Bytes bytes) {
  if (!endpoint_ || bytes.empty()) return;
  // After the peer's close the kernel still takes bytes, and is answered with a reset.
  if (endpoint_->state == SocketState::open || endpoint_->state == SocketState::ended) {
    endpoint_->network.send(*endpoint_, std::move(bytes));
  }
}

bool Socket::flushed() const { return !endpoint_ || endpoint_->unacknowledged_bytes <= endpoint_->send_buffer_bytes; }

Bytes Socket::receive() {
  if (!endpoint_ || endpoint_->inbound.empty()) return {};
  Bytes bytes = endpoint_->inbound.pop();
  endpoint_->unread_bytes -= bytes.size();
  Endpoint& sender = endpoint_->peer();
  if (std::exchange(sender.awaits_window, false)) sender.next_arrival.arm(endpoint_->network.quality_.latency);
  return bytes;
}

void Socket::finish() {
  if (state() == SocketState::open || state() == SocketState::ended)
    endpoint_->network.transmit(*endpoint_, {Segment::Kind::fin}, 0s);
}

bool Socket::probe() { return endpoint_->network.probe(*endpoint_); }

void Socket::abandon() { endpoint_->abort(SocketState::reset); }

void Socket::close() {
  if (Endpoint* endpoint = std::exchange(endpoint_, nullptr)) endpoint->network.release(*endpoint);
}

Listener::Listener(Host& host, int32_t port) : port_(new Port{host, host.world_.network(), port, Signal{host}}) {
  const bool port_is_free = port_->network.interfaces_[host.id()].ports.emplace(port, port_.get()).second;
  KLAMM_ASSERT(port_is_free);
}

Listener::~Listener() { port_->network.interfaces_[port_->host.id()].ports.erase(port_->number); }

Socket Listener::accept() {
  while (port_->backlog.empty()) port_->arrived.wait();
  return port_->backlog.pop();
}

}  // namespace klamm::sim
