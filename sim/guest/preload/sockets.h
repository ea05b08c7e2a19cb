// TCP over IPv4 to the simulated hosts, Unix sockets within a host, and UDP, which reaches only the name server.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

namespace klamm::preload {

long on_socket(int family, int type, int protocol);
long on_socketpair(int family, int type, int protocol, int* ends);
long on_connect(int descriptor, const sockaddr* address, socklen_t size);
long on_bind(int descriptor, const sockaddr* address, socklen_t size);
long on_listen(int descriptor);
long on_accept(int descriptor, void* address, socklen_t* size);
long on_accept4(int descriptor, void* address, socklen_t* size, int flags);
long on_shutdown(int descriptor, int how);
long on_getsockname(int descriptor, void* address, socklen_t* size);
long on_getpeername(int descriptor, void* address, socklen_t* size);
long on_getsockopt(int descriptor, int level, int option, void* value, socklen_t* size);
long on_setsockopt(int descriptor, int level, int option, const void* value);
long on_sendto(int descriptor, void* bytes, size_t size, int flags, sockaddr* address, socklen_t address_size);
long on_sendmsg(int descriptor, const msghdr* message, int flags);
long on_sendmmsg(int descriptor, mmsghdr* messages, unsigned count, int flags);
long on_recvfrom(int descriptor, void* bytes, size_t size, int flags, void* address, socklen_t* address_size);
long on_recvmsg(int descriptor, msghdr* message, int flags);

}  // namespace klamm::preload
