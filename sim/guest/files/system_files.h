// What programs read about their machine under /etc, /proc and /sys. It is the same everywhere.
#pragma once

#include "sim/guest/file_system.h"
#include "sim/guest/launch.h"

namespace klamm::sim::guest {

// The root of all simulated paths, with the working folder in it.
NodePointer make_root(FileSystem& files, const Launch& launch, std::string_view host, std::string_view hosts_file);

}  // namespace klamm::sim::guest
