#include "sim/guest/preload/sockets.h"

#include <linux/netlink.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <utility>

#include "sim/guest/preload/streams.h"
#include "sim/guest/preload/unix_sockets.h"

namespace klamm::preload {
namespace {

// Null if it is no socket.
Object* socket_of(int descriptor) {
  Object* object = object_of(descriptor);
  return object && object->is_socket() ? object : nullptr;
}

long no_socket(int descriptor) { return entry_of(descriptor).is_open() ? -ENOTSOCK : -EBADF; }

int plain_type(int type) { return type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC); }

template <class Value>
long give(const Value& value, void* to, socklen_t* size, size_t length = sizeof(Value)) {
  std::memcpy(to, &value, std::min<size_t>(*size, length));
  *size = length;
  return 0;
}

long give_address(const Object& socket, bool of_peer, void* address, socklen_t* size) {
  if (socket.kind == Kind::unix_socket) {
    const Object& named = of_peer ? machine->object(socket.peer) : socket;
    sockaddr_un whole{AF_UNIX};
    std::copy_n(named.name, named.name_size, whole.sun_path);
    return give(whole, address, size, sizeof whole.sun_family + named.name_size);
  }
  if (socket.kind == Kind::netlink)
    return give(sockaddr_nl{.nl_family = AF_NETLINK, .nl_pid = of_peer ? 0 : static_cast<uint32_t>(channel->id)},
                address, size);
  const SocketAddress& end = of_peer ? socket.remote : socket.local;
  return give(sockaddr_in{AF_INET, htons(end.port), {htonl(end.address)}}, address, size);
}

SocketAddress address_in(const sockaddr* address) {
  const auto& whole = *reinterpret_cast<const sockaddr_in*>(address);
  return {ntohl(whole.sin_addr.s_addr), ntohs(whole.sin_port)};
}

long connect_datagrams(Object& socket, const sockaddr* address) {
  socket.is_connected = address->sa_family == AF_INET;
  socket.remote = address_in(address);
  socket.local.address = socket.remote.address >> 24 == loopback_address >> 24 ? loopback_address : machine->address;
  return 0;
}

// Null for those that are accepted and have no effect.
int32_t* option_of(Object& socket, int level, int option) {
  if (level == SOL_SOCKET && option == SO_KEEPALIVE) return &socket.keep_alive.is_on;
  if (level == SOL_SOCKET && option == SO_REUSEADDR) return &socket.reuses_address;
  if (level != IPPROTO_TCP) return nullptr;
  switch (option) {
    case TCP_NODELAY: return &socket.no_delay;
    case TCP_KEEPIDLE: return &socket.keep_alive.idle;
    case TCP_KEEPINTVL: return &socket.keep_alive.interval;
    case TCP_KEEPCNT: return &socket.keep_alive.probes;
    default: return nullptr;
  }
}

}  // namespace

long on_socket(int family, int type, int protocol) {
  if (family == AF_NETLINK && protocol == NETLINK_ROUTE) return open_object(Kind::netlink, type);
  if (family == AF_UNIX)
    return plain_type(type) == SOCK_STREAM ? open_object(Kind::unix_socket, type) : -EPROTONOSUPPORT;
  if (family != AF_INET) return -EAFNOSUPPORT;
  if (plain_type(type) == SOCK_DGRAM) return open_object(Kind::udp, type);
  const long descriptor = plain_type(type) == SOCK_STREAM ? open_object(Kind::tcp, type) : -EPROTONOSUPPORT;
  if (descriptor >= 0) object_of(static_cast<int>(descriptor))->ready = POLLOUT | POLLHUP;
  return descriptor;
}

// Runtimes use the other types only to wake a thread, or for one message.
long on_socketpair(int family, int type, int /*protocol*/, int* ends) {
  return family == AF_UNIX ? open_both_ends(Kind::unix_socket, type, ends) : -EAFNOSUPPORT;
}

long on_connect(int descriptor, const sockaddr* address, socklen_t size) {
  spend_time();
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (socket->kind == Kind::netlink) return 0;
  if (socket->kind == Kind::udp) return connect_datagrams(*socket, address);
  if (socket->kind == Kind::unix_socket) return connect_unix(*socket, address, size);
  if (address->sa_family != AF_INET) return -EAFNOSUPPORT;
  const long result = ask(Call::connect, id_of(*socket), address_in(address).address, address_in(address).port);
  if (result != -EINPROGRESS && result != -EALREADY) return result;
  const long waited = await_ready(descriptor, POLLOUT);
  return waited == -EAGAIN ? result : waited != 0 ? waited : -socket->error;
}

long on_bind(int descriptor, const sockaddr* address, socklen_t size) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (socket->kind == Kind::netlink) return 0;
  if (socket->kind == Kind::unix_socket) return bind_unix(*socket, address, size);
  if (address->sa_family != AF_INET) return -EAFNOSUPPORT;
  return ask(Call::bind, id_of(*socket), address_in(address).address, address_in(address).port);
}

long on_listen(int descriptor) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (socket->kind != Kind::unix_socket)
    return socket->kind == Kind::tcp ? ask(Call::listen, id_of(*socket)) : -EOPNOTSUPP;
  socket->listens = socket->name_size > 0;
  return socket->listens ? 0 : -EINVAL;
}

long on_accept(int descriptor, void* address, socklen_t* size) { return on_accept4(descriptor, address, size, 0); }

long on_accept4(int descriptor, void* address, socklen_t* size, int flags) {
  spend_time();
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (!socket->listens) return -EINVAL;
  if (const long ending = await_ready(descriptor, POLLIN)) return ending;
  if (socket->input_ended) return -EINVAL;
  const long id = socket->kind == Kind::tcp ? ask(Call::accept, id_of(*socket)) : accept_unix(*socket);
  if (id < 0) return id;
  Object& accepted = machine->object(id);
  accepted.flags = O_RDWR | (flags & SOCK_NONBLOCK);
  if (address) give_address(accepted, true, address, size);
  return install({static_cast<ObjectId>(id)}, flags);
}

long on_shutdown(int descriptor, int how) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (!socket->is_connected && !socket->listens) return -ENOTCONN;
  if (how != SHUT_WR) socket->input_ended = true;
  machine->touch(id_of(*socket));
  if (how == SHUT_RD || std::exchange(socket->output_ended, true)) return 0;
  if (socket->kind == Kind::tcp) post(Call::shut_down, id_of(*socket));
  if (socket->peer != 0) {
    machine->object(socket->peer).input_ended = true;
    machine->touch(socket->peer);
  }
  return 0;
}

long on_getsockname(int descriptor, void* address, socklen_t* size) {
  const Object* socket = socket_of(descriptor);
  return socket ? give_address(*socket, false, address, size) : no_socket(descriptor);
}

long on_getpeername(int descriptor, void* address, socklen_t* size) {
  const Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  return socket->is_connected ? give_address(*socket, true, address, size) : -ENOTCONN;
}

long on_getsockopt(int descriptor, int level, int option, void* value, socklen_t* size) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (const int32_t* known = option_of(*socket, level, option)) return give(*known, value, size);
  switch (level == SOL_SOCKET ? option : 0) {
    case SO_ERROR: return give(socket->error, value, size);
    case SO_TYPE: return give(int{socket->kind == Kind::udp ? SOCK_DGRAM : SOCK_STREAM}, value, size);
    case SO_DOMAIN: return give(socket->kind == Kind::unix_socket ? AF_UNIX : AF_INET, value, size);
    case SO_ACCEPTCONN: return give(int{socket->listens}, value, size);
    case SO_RCVTIMEO: return give(timeval_of(socket->receive_timeout), value, size);
    case SO_SNDTIMEO: return give(timeval_of(socket->send_timeout), value, size);
    case SO_PEERCRED:
      return give(ucred{channel->id, channel->heritage.user_id, channel->heritage.user_id}, value, size);
    // librdkafka cuts its writes to this size.
    case SO_SNDBUF:
    case SO_RCVBUF: return give(static_cast<int>(transfer_bytes), value, size);
    case SO_LINGER: return give(linger{}, value, size);
    default: return give(0, value, size);
  }
}

long on_setsockopt(int descriptor, int level, int option, const void* value) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (level == SOL_SOCKET && (option == SO_RCVTIMEO || option == SO_SNDTIMEO)) {
    (option == SO_RCVTIMEO ? socket->receive_timeout : socket->send_timeout) =
        microseconds_in(timespec_of(*static_cast<const timeval*>(value)));
  } else if (int32_t* known = option_of(*socket, level, option)) {
    const int32_t wanted = *static_cast<const int32_t*>(value);
    if (level == IPPROTO_TCP && option != TCP_NODELAY && wanted < 1) return -EINVAL;
    if (std::exchange(*known, wanted) != wanted && socket->kind == Kind::tcp) post(Call::keep_alive, id_of(*socket));
  }
  return 0;
}

long on_sendto(int descriptor, void* bytes, size_t size, int flags, sockaddr* address, socklen_t address_size) {
  iovec piece{bytes, size};
  const msghdr message{address, address_size, &piece, 1};
  return on_sendmsg(descriptor, &message, flags);
}

long on_sendmsg(int descriptor, const msghdr* message, int flags) {
  Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (socket->kind == Kind::unix_socket) return send_with_descriptors(descriptor, *message, flags);
  if (socket->kind == Kind::udp && message->msg_name)
    socket->remote = address_in(static_cast<sockaddr*>(message->msg_name));
  return transmit(descriptor, {message->msg_iov, message->msg_iovlen}, flags);
}

long on_sendmmsg(int descriptor, mmsghdr* messages, unsigned count, int flags) {
  for (unsigned index = 0; index < count; ++index) {
    const long sent = on_sendmsg(descriptor, &messages[index].msg_hdr, flags);
    if (sent < 0) return index > 0 ? index : sent;
    messages[index].msg_len = sent;
  }
  return count;
}

long on_recvfrom(int descriptor, void* bytes, size_t size, int flags, void* address, socklen_t* address_size) {
  iovec piece{bytes, size};
  msghdr message{address, address ? *address_size : 0, &piece, 1};
  const long result = on_recvmsg(descriptor, &message, flags);
  if (address && result >= 0) *address_size = message.msg_namelen;
  return result;
}

long on_recvmsg(int descriptor, msghdr* message, int flags) {
  const Object* socket = socket_of(descriptor);
  if (!socket) return no_socket(descriptor);
  if (socket->kind == Kind::unix_socket) return receive_with_descriptors(descriptor, *message, flags);
  const long result = receive(descriptor, {message->msg_iov, message->msg_iovlen}, flags);
  if (result < 0) return result;
  if (socket->kind != Kind::tcp && message->msg_name) {
    give_address(*socket, true, message->msg_name, &message->msg_namelen);
  } else {
    message->msg_namelen = 0;
  }
  message->msg_controllen = 0;
  message->msg_flags = 0;
  return result;
}

}  // namespace klamm::preload
