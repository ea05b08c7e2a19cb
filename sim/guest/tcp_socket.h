// Klamm's part of a program's TCP socket, on its host's part of the simulated network.
#pragma once

#include <deque>
#include <optional>

#include "sim/guest/hooks.h"
#include "sim/guest/shared/machine.h"
#include "sim/world.h"

namespace klamm::sim::guest {

// What the sockets of one host share. It must outlive them.
struct SocketContext {
  World& world;
  Host& host;
  Machine& machine;
  const Hooks& hooks;
  Signal& changed;
  std::vector<int32_t> listening_ports{};
  std::vector<int32_t> private_ports{};  // those of them that are bound to 127.0.0.1
};

// A negative result is an errno.
class TcpSocket {
 public:
  TcpSocket(SocketContext& context, ObjectId id);
  TcpSocket(const TcpSocket&) = delete;
  TcpSocket& operator=(const TcpSocket&) = delete;
  ~TcpSocket();

  int64_t connect(SocketAddress address);
  int64_t listen();
  bool has_backlog() const { return !backlog_.empty(); }
  void accept_from(TcpSocket& listener);
  void send(ByteSpan bytes);
  void consumed(size_t bytes);
  void finish() { socket_.finish(); }
  void keep_alive();
  // The program has closed its last descriptor for it. Not called when the host's process is ended.
  void close();
  // Brings the shared object up to date.
  void publish();

 private:
  void attach(Socket socket, uint32_t local_address, SocketAddress remote);
  void fill_inbox();
  void fail(int error);
  void probe();

  SocketContext& context_;
  ObjectId id_;
  Object& object_;
  Socket socket_;
  bool is_attached_ = false;
  std::unique_ptr<Conversation> conversation_;
  Bytes undelivered_;
  std::deque<Bytes> unheard_;
  size_t consumed_bytes_ = 0;  // of those
  Instant last_heard_;
  int32_t unanswered_probes_ = 0;
  Timer next_probe_;
  std::optional<Listener> listener_;
  std::deque<Socket> backlog_;
  Task acceptor_;
};

// For any socket that has an address on the network.
int64_t bind_socket(SocketContext& context, Object& socket, SocketAddress address);

}  // namespace klamm::sim::guest
