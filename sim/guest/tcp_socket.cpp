#include "sim/guest/tcp_socket.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

namespace klamm::sim::guest {
namespace {

constexpr uint32_t first_address = 0x0a000001;
constexpr uint32_t loopback_address = 0x7f000001;
constexpr int32_t first_ephemeral_port = 32768;
constexpr int32_t ephemeral_ports = 28000;

}  // namespace

int64_t address_of(const World& world, const Host& asker, std::string_view name) {
  if (name == "localhost") return loopback_address;
  const Host* host = name.empty() ? &asker : world.find_host(name);
  return host ? int64_t{first_address} + host->id() : -ENOENT;
}

TcpSocket::TcpSocket(World& world, Host& host, Signal& changed, std::vector<int32_t>& ports)
    : Description(Kind::socket), world_(world), host_(host), changed_(changed), ports_(ports) {}

TcpSocket::~TcpSocket() {
  if (listener_) std::erase(ports_, port_);
  // All that the program was told had been written is the kernel's to deliver.
  if (socket_.state() != SocketState::closed) socket_.set_buffer_sizes(SIZE_MAX, 1);
}

void TcpSocket::attach(Socket socket) {
  socket_ = std::move(socket);
  socket_.notify(&changed_);
}

int32_t TcpSocket::ephemeral_port() const { return first_ephemeral_port + socket_.connection_id() % ephemeral_ports; }

int64_t TcpSocket::connect(uint32_t address, int32_t port, const Follow& follow) {
  if (socket_.state() == SocketState::connecting) return -EALREADY;
  if (socket_.state() != SocketState::closed || listener_) return error() != 0 ? -error() : -EISCONN;
  const bool is_local = address == 0 || address >> 24 == loopback_address >> 24;
  const uint32_t id = is_local ? host_.id() : address - first_address;
  if (id >= world_.hosts().size()) return -ENETUNREACH;
  attach(host_.connect({world_.host(static_cast<HostId>(id)).name(), port}));
  peer_port_ = port;
  if (port_ == 0) port_ = ephemeral_port();
  if (follow) conversation_ = follow(socket_);
  return -EINPROGRESS;
}

int64_t TcpSocket::bind(int32_t port) {
  if (port_ != 0) return -EINVAL;
  if (std::ranges::count(ports_, port) > 0) return -EADDRINUSE;
  port_ = port != 0 ? port : first_ephemeral_port + host_.next_serial() % ephemeral_ports;
  return 0;
}

int64_t TcpSocket::listen() {
  if (listener_) return 0;
  if (socket_.state() != SocketState::closed) return -EINVAL;
  if (port_ == 0) bind(0);
  if (std::ranges::count(ports_, port_) > 0) return -EADDRINUSE;
  ports_.push_back(port_);
  listener_.emplace(host_, port_);
  acceptor_ = host_.spawn([this] {
    while (true) {
      backlog_.push_back(listener_->accept());
      changed_.notify();
    }
  });
  return 0;
}

std::shared_ptr<TcpSocket> TcpSocket::accept() {
  if (backlog_.empty()) return nullptr;
  auto accepted = std::make_shared<TcpSocket>(world_, host_, changed_, ports_);
  accepted->attach(std::move(backlog_.front()));
  backlog_.pop_front();
  accepted->port_ = port_;
  accepted->peer_port_ = accepted->ephemeral_port();
  return accepted;
}

int64_t TcpSocket::endpoint(bool of_peer) const {
  if (!of_peer) return (int64_t{first_address} + host_.id()) << 16 | port_;
  const bool is_connected = socket_.state() == SocketState::open || socket_.state() == SocketState::ended;
  return is_connected ? (int64_t{first_address} + socket_.peer()) << 16 | peer_port_ : -ENOTCONN;
}

int TcpSocket::error() const {
  if (socket_.state() == SocketState::refused) return ECONNREFUSED;
  return socket_.state() == SocketState::reset && piece_.empty() ? ECONNRESET : 0;
}

size_t TcpSocket::unread() {
  if (piece_.empty()) piece_ = socket_.receive();
  return piece_.size() - piece_read_;
}

uint16_t TcpSocket::ready() {
  if (listener_) return backlog_.empty() ? 0 : POLLIN;
  const uint16_t writable = socket_.flushed() ? POLLOUT : 0;
  if (unread() > 0 || reads_ended_) return POLLIN | writable;
  switch (socket_.state()) {
    case SocketState::connecting: return 0;
    case SocketState::open: return writable;
    case SocketState::ended: return POLLIN | POLLRDHUP | writable;
    case SocketState::closed: return POLLOUT | POLLHUP;
    default: return POLLIN | POLLOUT | POLLERR | POLLHUP;
  }
}

int64_t TcpSocket::read(std::span<uint8_t> room, bool peek) {
  size_t done = 0;
  while (done < room.size() && unread() > 0) {
    const size_t size = std::min(room.size() - done, unread());
    std::memcpy(room.data() + done, piece_.data() + piece_read_, size);
    done += size;
    if (peek) break;
    piece_read_ += size;
    if (piece_read_ < piece_.size()) break;
    piece_read_ = 0;
    const Bytes whole = std::exchange(piece_, {});
    if (conversation_) conversation_->heard(whole);
  }
  if (done > 0) return static_cast<int64_t>(done);
  if (socket_.state() == SocketState::ended || reads_ended_) return 0;
  if (socket_.state() == SocketState::closed) return -ENOTCONN;
  return error() != 0 ? -error() : -EAGAIN;
}

int64_t TcpSocket::write(ByteSpan bytes) {
  if (error() != 0) return -error();
  if (socket_.state() == SocketState::closed || writes_ended_) return -EPIPE;
  if (socket_.state() == SocketState::connecting || !socket_.flushed()) return -EAGAIN;
  if (conversation_) {
    conversation_->forward(bytes, socket_);
  } else {
    socket_.send(Bytes::copy_of(bytes));
  }
  return std::ssize(bytes);
}

// The network has no half-closed connection, so the peer learns of it at the close.
int64_t TcpSocket::shut_down(int how) {
  reads_ended_ = reads_ended_ || how != SHUT_WR;
  writes_ended_ = writes_ended_ || how != SHUT_RD;
  return 0;
}

void TcpSocket::close() {
  if (conversation_) conversation_->closed();
}

}  // namespace klamm::sim::guest
