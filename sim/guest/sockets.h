// The sockets of one host that reach the network, and the calls on them.
#pragma once

#include <map>

#include "sim/guest/tcp_socket.h"

namespace klamm::sim::guest {

class Sockets {
 public:
  explicit Sockets(SocketContext context) : context_(std::move(context)) {}

  // From Call::send to Call::keep_alive.
  int64_t serve(const Request& request, ByteSpan data);
  void close(ObjectId id);
  // Brings their shared objects up to date.
  void publish();
  const std::vector<int32_t>& listening_ports() const { return context_.listening_ports; }

 private:
  TcpSocket& tcp_socket(ObjectId id) { return sockets_.try_emplace(id, context_, id).first->second; }
  int64_t accept(TcpSocket& listener);
  void send_datagram(ObjectId id, ByteSpan data);

  SocketContext context_;
  std::map<ObjectId, TcpSocket> sockets_;
};

}  // namespace klamm::sim::guest
