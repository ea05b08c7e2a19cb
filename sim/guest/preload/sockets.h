// TCP over IPv4 to the simulated hosts, and socket pairs. No other socket can be made.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

namespace klamm::preload {

long on_socket(int family, int type);
long on_socketpair(int family, int type, int protocol, int* ends);
long on_connect(int descriptor, const sockaddr_in* address);
long on_bind(int descriptor, const sockaddr_in* address);
long on_listen(int descriptor);
long on_accept(int descriptor, void* address, socklen_t* size);
long on_accept4(int descriptor, void* address, socklen_t* size, int flags);
long on_shutdown(int descriptor, int how);
long on_getsockname(int descriptor, void* address, socklen_t* size);
long on_getpeername(int descriptor, void* address, socklen_t* size);
long on_getsockopt(int descriptor, int level, int option, void* value, socklen_t* size);
long on_setsockopt(int descriptor);
long on_sendto(int descriptor, void* bytes, size_t size, int flags);
long on_sendmsg(int descriptor, const msghdr* message, int flags);
long on_recvfrom(int descriptor, void* bytes, size_t size, int flags, void* address, socklen_t* address_size);
long on_recvmsg(int descriptor, msghdr* message, int flags);

}  // namespace klamm::preload
