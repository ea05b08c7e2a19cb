// The names of Unix sockets, at which only the processes of one host can meet, and the descriptors that they carry.
#pragma once

#include <sys/socket.h>

#include "sim/guest/preload/link.h"

namespace klamm::preload {

long bind_unix(Object& socket, const sockaddr* address, socklen_t size);
long connect_unix(Object& socket, const sockaddr* address, socklen_t size);
// Gives the object that has waited longest. There must be one.
long accept_unix(Object& listener);
// As sendmsg and recvmsg, with the descriptors of SCM_RIGHTS.
long send_with_descriptors(int descriptor, const msghdr& message, int flags);
long receive_with_descriptors(int descriptor, msghdr& message, int flags);

}  // namespace klamm::preload
