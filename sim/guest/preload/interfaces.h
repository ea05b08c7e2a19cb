// A host's two network interfaces, for runtimes that list them.
#pragma once

#include <linux/netlink.h>

#include "sim/guest/shared/calls.h"

namespace klamm::preload {

// The ioctl calls of a socket.
long describe_interfaces(unsigned request, void* argument);
// Lists the interfaces or their addresses to a netlink socket. Any other list is empty.
void answer_routing_request(sim::guest::ObjectId socket, const nlmsghdr& request);

}  // namespace klamm::preload
