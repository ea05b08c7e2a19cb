#include "sim/guest/tcp_socket.h"

#include "sim/guest/host_names.h"

namespace klamm::sim::guest {
namespace {

constexpr int32_t first_ephemeral_port = 32768;
constexpr int32_t ephemeral_ports = 28000;

uint16_t ephemeral_port(int64_t serial) { return first_ephemeral_port + serial % ephemeral_ports; }

bool is_loopback(uint32_t address) { return address == 0 || address >> 24 == loopback_address >> 24; }

}  // namespace

int64_t bind_socket(SocketContext& context, Object& socket, SocketAddress address) {
  if (socket.local.port != 0) return -EINVAL;
  if (socket.kind == Kind::tcp && std::ranges::count(context.listening_ports, address.port) > 0) return -EADDRINUSE;
  socket.local = {address.address, address.port != 0 ? address.port : ephemeral_port(context.host.next_serial())};
  return 0;
}

TcpSocket::TcpSocket(SocketContext& context, ObjectId id)
    : context_(context),
      id_(id),
      object_(context.machine.object(id)),
      next_probe_(context.host, TimerKind::background, [this] { probe(); }) {}

TcpSocket::~TcpSocket() {
  if (listener_) {
    std::erase(context_.listening_ports, object_.local.port);
    std::erase(context_.private_ports, object_.local.port);
  }
  // All that the program was told had been written is the kernel's to deliver.
  if (socket_.state() != SocketState::closed) socket_.set_buffer_sizes(SIZE_MAX, 1);
}

void TcpSocket::attach(Socket socket, uint32_t local_address, SocketAddress remote) {
  socket_ = std::move(socket);
  socket_.notify(&context_.changed);
  is_attached_ = true;
  object_.local.address = local_address;
  object_.remote = remote;
  last_heard_ = context_.host.now();
  keep_alive();
}

int64_t TcpSocket::connect(SocketAddress address) {
  if (socket_.state() == SocketState::connecting) return -EALREADY;
  if (is_attached_ || listener_) return object_.error != 0 ? -object_.error : -EISCONN;
  const bool is_local = is_loopback(address.address);
  const Host* server = is_local ? &context_.host : context_.world.network().host_at(address.address);
  const Hooks& hooks = context_.hooks;
  if (!server) {
    if (hooks.on_unknown_host) hooks.on_unknown_host(address_text(address.address));
    return -ENETUNREACH;
  }
  if (is_local && hooks.on_refused_locally && std::ranges::count(context_.listening_ports, address.port) == 0)
    hooks.on_refused_locally(address.port);
  const bool is_private = is_local && std::ranges::count(context_.private_ports, address.port) > 0;
  const bool has_left = !is_local && context_.world.network().address_of(server->id()) != address.address;
  attach(context_.host.connect({has_left ? address_text(address.address) : server->name(),
                                is_private ? private_port(address.port) : address.port}),
         is_local ? loopback_address : context_.machine.address, address);
  if (object_.local.port == 0) object_.local.port = ephemeral_port(socket_.connection_id());
  if (hooks.follow) conversation_ = hooks.follow(socket_, address.port);
  return -EINPROGRESS;
}

int64_t TcpSocket::listen() {
  if (listener_) return 0;
  if (is_attached_) return -EINVAL;
  if (object_.local.port == 0) bind_socket(context_, object_, {});
  if (std::ranges::count(context_.listening_ports, object_.local.port) > 0) return -EADDRINUSE;
  context_.listening_ports.push_back(object_.local.port);
  object_.listens = true;
  const bool is_private = object_.local.address != 0 && is_loopback(object_.local.address);
  listener_.emplace(context_.host, is_private ? private_port(object_.local.port) : object_.local.port);
  if (is_private) context_.private_ports.push_back(object_.local.port);
  acceptor_ = context_.host.spawn([this] {
    while (true) {
      backlog_.push_back(listener_->accept());
      context_.machine.touch(id_);
      context_.changed.notify();
    }
  });
  return 0;
}

void TcpSocket::accept_from(TcpSocket& listener) {
  Socket socket = std::move(listener.backlog_.front());
  listener.backlog_.pop_front();
  const bool is_local = socket.peer() == context_.host.id();
  const SocketAddress remote{is_local ? loopback_address : context_.world.network().address_of(socket.peer()),
                             ephemeral_port(socket.connection_id())};
  object_.is_connected = true;
  object_.local.port = listener.object_.local.port;
  object_.keep_alive = listener.object_.keep_alive;
  attach(std::move(socket), is_local ? loopback_address : context_.machine.address, remote);
  if (context_.hooks.follow_accepted) conversation_ = context_.hooks.follow_accepted(socket_, object_.local.port);
}

void TcpSocket::send(ByteSpan bytes) {
  if (conversation_) {
    conversation_->forward(bytes, socket_);
  } else {
    socket_.send(Bytes::copy_of(bytes));
  }
}

void TcpSocket::consumed(size_t bytes) {
  if (!conversation_) return;
  for (consumed_bytes_ += bytes; !unheard_.empty() && unheard_.front().size() <= consumed_bytes_;) {
    const Bytes whole = std::move(unheard_.front());
    unheard_.pop_front();
    consumed_bytes_ -= whole.size();
    conversation_->heard(whole);
  }
}

void TcpSocket::close() {
  if (conversation_) conversation_->closed();
}

void TcpSocket::keep_alive() {
  if (!is_attached_ || object_.keep_alive.is_on == 0) return next_probe_.cancel();
  next_probe_.arm(last_heard_ + std::chrono::seconds{object_.keep_alive.idle} - context_.host.now());
}

void TcpSocket::probe() {
  const KeepAlive& options = object_.keep_alive;
  const Instant now = context_.host.now();
  if (socket_.state() == SocketState::connecting) last_heard_ = now;
  if (now < last_heard_ + std::chrono::seconds{options.idle}) return keep_alive();
  if (socket_.state() != SocketState::open && socket_.state() != SocketState::ended) return;
  if (unanswered_probes_ == options.probes) return socket_.abandon();
  if (socket_.probe()) {
    last_heard_ = now;
    unanswered_probes_ = 0;
    return keep_alive();
  }
  ++unanswered_probes_;
  next_probe_.arm(std::chrono::seconds{options.interval});
}

void TcpSocket::fill_inbox() {
  while (object_.inbox_size < inbox_bytes) {
    if (undelivered_.empty()) {
      undelivered_ = conversation_ ? conversation_->receive(socket_) : socket_.receive();
      if (undelivered_.empty()) return;
      if (conversation_) unheard_.push_back(undelivered_);
      last_heard_ = context_.host.now();
      unanswered_probes_ = 0;
    }
    const size_t size = context_.machine.deliver(id_, undelivered_.data(), undelivered_.size());
    undelivered_ = std::move(undelivered_).slice(size, undelivered_.size() - size);
  }
}

void TcpSocket::fail(int error) {
  object_.error = error;
  object_.ready = POLLIN | POLLOUT | POLLERR | POLLHUP;
}

void TcpSocket::publish() {
  if (listener_) object_.ready = backlog_.empty() ? 0 : POLLIN;
  if (!is_attached_) return;
  fill_inbox();
  const uint16_t before = object_.ready;
  const uint16_t writable = socket_.flushed() ? POLLOUT : 0;
  switch (undelivered_.empty() ? socket_.state() : SocketState::open) {
    case SocketState::connecting: object_.ready = 0; break;
    case SocketState::open:
      object_.is_connected = true;
      object_.ready = writable;
      break;
    case SocketState::ended:
      object_.is_connected = object_.input_ended = true;
      object_.ready = writable | POLLRDHUP | (object_.output_ended ? POLLHUP : 0);
      break;
    case SocketState::refused: fail(ECONNREFUSED); break;
    default: fail(unanswered_probes_ == object_.keep_alive.probes ? ETIMEDOUT : ECONNRESET);
  }
  if ((object_.ready & ~before) != 0) context_.machine.touch(id_);
}

}  // namespace klamm::sim::guest
