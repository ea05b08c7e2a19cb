// TCP as an application sees it: ordered bytes that may stall, end or be reset.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "sim/bytes.h"
#include "sim/event.h"
#include "sim/signal.h"

namespace klamm::sim {

struct Endpoint;
struct Port;

struct Address {
  std::string host;
  int32_t port = 0;

  friend bool operator==(const Address&, const Address&) = default;
};

enum class SocketState : uint8_t {
  connecting,
  open,
  refused,  // nobody listens, the name is unknown, or the attempt timed out
  ended,    // the peer closed; like `reset`, it shows only once all that arrived has been read
  reset,
  closed,  // by this side, or never opened
};

class Socket {
 public:
  Socket() = default;
  Socket(Socket&& other) noexcept : endpoint_(std::exchange(other.endpoint_, nullptr)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(endpoint_, other.endpoint_);
    return *this;
  }
  ~Socket() { close(); }

  SocketState state() const;
  // Unique in the world, and the same at both ends.
  int64_t connection_id() const;
  HostId peer() const;
  // Who the client is, by a layer below the bytes such as TLS. Empty unless it has said so, before it sent any.
  void identify(std::string identity);
  std::string_view client_identity() const;

  // The signal is notified when the state changes, bytes arrive, or `flushed` becomes true. It must outlive
  // the socket. One signal can serve many sockets, as a selector does.
  void notify(Signal* signal);
  void set_buffer_sizes(size_t send_bytes, size_t receive_bytes);

  // Never blocks. Bytes sent on a socket that is not open vanish.
  void send(Bytes bytes);
  // Whether the kernel has taken everything sent: what the peer has not acknowledged fits the send buffer.
  bool flushed() const;
  // The next piece that has arrived, or nothing. Never blocks.
  Bytes receive();
  // Tells the peer that nothing more will come. It may go on sending.
  void finish();
  // One of TCP's keepalive probes, which takes no time. False if it goes unanswered. A peer that has forgotten the
  // connection resets it.
  bool probe();
  // Gives the connection up without a word to the peer.
  void abandon();
  // What was sent still travels; unread bytes make it a reset.
  void close();

 private:
  friend class Listener;
  friend class Network;

  explicit Socket(Endpoint* endpoint) : endpoint_(endpoint) {}

  Endpoint* endpoint_ = nullptr;
};

class Listener {
 public:
  Listener(Host& host, int32_t port);
  ~Listener();

  // Blocks until a connection comes.
  Socket accept();

 private:
  std::unique_ptr<Port> port_;
};

}  // namespace klamm::sim
