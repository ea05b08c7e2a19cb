#include "sim/guest/sockets.h"

#include "sim/guest/host_names.h"

namespace klamm::sim::guest {
namespace {

constexpr uint16_t name_server_port = 53;

}  // namespace

int64_t Sockets::serve(const Request& request, ByteSpan data) {
  const auto id = static_cast<ObjectId>(request.arguments[0]);
  Object& object = context_.machine.object(id);
  const SocketAddress address{static_cast<uint32_t>(request.arguments[1]), static_cast<uint16_t>(request.arguments[2])};
  if (request.call == Call::bind) return bind_socket(context_, object, address);
  if (object.kind == Kind::udp) {
    send_datagram(id, data);
    return 0;
  }
  TcpSocket& socket = tcp_socket(id);
  switch (request.call) {
    case Call::send: socket.send(data); return 0;
    case Call::consumed: socket.consumed(request.arguments[1]); return 0;
    case Call::connect: return socket.connect(address);
    case Call::listen: return socket.listen();
    case Call::accept: return accept(socket);
    case Call::shut_down: socket.finish(); return 0;
    case Call::keep_alive: socket.keep_alive(); return 0;
    default: return -ENOSYS;
  }
}

int64_t Sockets::accept(TcpSocket& listener) {
  if (!listener.has_backlog()) return -EAGAIN;
  const ObjectId id = context_.machine.create(Kind::tcp, O_RDWR);
  if (id == 0) return -ENFILE;
  tcp_socket(id).accept_from(listener);
  return id;
}

// Those for anyone else are lost, as datagrams may be.
void Sockets::send_datagram(ObjectId id, ByteSpan data) {
  const Object& socket = context_.machine.object(id);
  if (socket.remote.address != name_server_address || socket.remote.port != name_server_port) return;
  const std::string answer = answer_query(context_.world, context_.hooks, as_text(data));
  if (!answer.empty() && answer.size() <= UINT16_MAX)
    context_.machine.deliver_datagram(id, answer.data(), answer.size());
}

void Sockets::close(ObjectId id) {
  if (const auto entry = sockets_.extract(id)) entry.mapped().close();
}

void Sockets::publish() {
  for (auto& [id, socket] : sockets_) socket.publish();
}

}  // namespace klamm::sim::guest
