// Advisory locks. One on a real file is always granted, since it would tie runs to each other.
#pragma once

#include <fcntl.h>

namespace klamm::preload {

// For the commands of fcntl.
long lock_range(int descriptor, int command, struct flock& range);
long on_flock(int descriptor, int operation);

}  // namespace klamm::preload
