// A host's two network interfaces, for runtimes that list them.
#pragma once

namespace klamm::preload {

// The ioctl calls of a socket.
long describe_interfaces(unsigned request, void* argument);

}  // namespace klamm::preload
