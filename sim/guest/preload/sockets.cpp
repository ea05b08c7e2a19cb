#include "sim/guest/preload/sockets.h"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

bool is_socket(int descriptor) {
  return state_of(descriptor).kind == Kind::socket || state_of(descriptor).kind == Kind::pair;
}

bool is_stream(int type) { return (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM; }

template <class Value>
long give(const Value& value, void* to, socklen_t* size) {
  std::memcpy(to, &value, std::min<size_t>(*size, sizeof value));
  *size = sizeof value;
  return 0;
}

long give_endpoint(int descriptor, bool of_peer, void* address, socklen_t* size) {
  if (state_of(descriptor).kind == Kind::pair) return give(sa_family_t{AF_UNIX}, address, size);
  const long endpoint = ask(Call::endpoint, descriptor, of_peer);
  if (endpoint < 0) return endpoint;
  return give(sockaddr_in{AF_INET, htons(endpoint & UINT16_MAX), {htonl(endpoint >> 16)}}, address, size);
}

}  // namespace

long on_socket(int family, int type) {
  return family == AF_INET && is_stream(type) ? open_simulated(Kind::socket, type) : -EAFNOSUPPORT;
}

long on_socketpair(int family, int type, int /*protocol*/, int* ends) {
  return family == AF_UNIX && is_stream(type) ? open_both_ends(Kind::pair, type, ends) : -EAFNOSUPPORT;
}

long on_connect(int descriptor, const sockaddr_in* address) {
  if (address->sin_family != AF_INET) return -EAFNOSUPPORT;
  spend_time();
  const long result = ask(Call::connect, descriptor, ntohl(address->sin_addr.s_addr), ntohs(address->sin_port));
  if ((result != -EINPROGRESS && result != -EALREADY) || !state_of(descriptor).blocking) return result;
  const long waited = await_ready(descriptor, POLLOUT);
  return waited != 0 ? waited : -ask(Call::error, descriptor);
}

long on_bind(int descriptor, const sockaddr_in* address) {
  return address->sin_family == AF_INET ? ask(Call::bind, descriptor, ntohs(address->sin_port)) : -EAFNOSUPPORT;
}

long on_listen(int descriptor) { return ask(Call::listen, descriptor); }

long on_accept(int descriptor, void* address, socklen_t* size) { return on_accept4(descriptor, address, size, 0); }

long on_accept4(int descriptor, void* address, socklen_t* size, int flags) {
  while (true) {
    spend_time();
    const long accepted = ask(Call::accept, descriptor, (flags & SOCK_NONBLOCK) == 0);
    if (accepted >= 0 && address) give_endpoint(static_cast<int>(accepted), true, address, size);
    if (accepted != -EAGAIN || !state_of(descriptor).blocking) return accepted;
    if (const long interruption = await_ready(descriptor, POLLIN)) return interruption;
  }
}

long on_shutdown(int descriptor, int how) { return ask(Call::shut_down, descriptor, how); }

long on_getsockname(int descriptor, void* address, socklen_t* size) {
  return give_endpoint(descriptor, false, address, size);
}

long on_getpeername(int descriptor, void* address, socklen_t* size) {
  return give_endpoint(descriptor, true, address, size);
}

long on_getsockopt(int descriptor, int level, int option, void* value, socklen_t* size) {
  if (!is_socket(descriptor)) return -ENOTSOCK;
  switch (level == SOL_SOCKET ? option : 0) {
    case SO_ERROR: return give(static_cast<int>(ask(Call::error, descriptor)), value, size);
    case SO_TYPE: return give(int{SOCK_STREAM}, value, size);
    case SO_DOMAIN: return give(state_of(descriptor).kind == Kind::pair ? AF_UNIX : AF_INET, value, size);
    // librdkafka cuts its writes to this size.
    case SO_SNDBUF:
    case SO_RCVBUF: return give(static_cast<int>(sim::guest::transfer_bytes), value, size);
    default: return give(0, value, size);
  }
}

long on_setsockopt(int descriptor) { return is_socket(descriptor) ? 0 : -ENOTSOCK; }

long on_sendto(int descriptor, void* bytes, size_t size, int flags) {
  const iovec piece{bytes, size};
  return is_socket(descriptor) ? transmit(descriptor, {&piece, 1}, flags) : -ENOTSOCK;
}

long on_sendmsg(int descriptor, const msghdr* message, int flags) {
  return is_socket(descriptor) ? transmit(descriptor, {message->msg_iov, message->msg_iovlen}, flags) : -ENOTSOCK;
}

long on_recvfrom(int descriptor, void* bytes, size_t size, int flags, void* address, socklen_t* address_size) {
  if (address) *address_size = 0;
  const iovec piece{bytes, size};
  return is_socket(descriptor) ? receive(descriptor, {&piece, 1}, flags) : -ENOTSOCK;
}

long on_recvmsg(int descriptor, msghdr* message, int flags) {
  message->msg_namelen = 0;
  message->msg_controllen = 0;
  message->msg_flags = 0;
  return is_socket(descriptor) ? receive(descriptor, {message->msg_iov, message->msg_iovlen}, flags) : -ENOTSOCK;
}

}  // namespace klamm::preload
