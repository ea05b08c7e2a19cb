// Unix sockets that have names. Only the processes of one host can meet at them.
#pragma once

#include <sys/socket.h>

#include "sim/guest/preload/link.h"

namespace klamm::preload {

long bind_unix(Object& socket, const sockaddr* address, socklen_t size);
long connect_unix(Object& socket, const sockaddr* address, socklen_t size);
// Gives the object that has waited longest. There must be one.
long accept_unix(Object& listener);

}  // namespace klamm::preload
