// A process's part in a snapshot.
#pragma once

namespace klamm::preload {

// Obeys Order::copy. Gives the kernel's id for the copy, and 0 in the copy, which by then shares nothing with this.
long copy_process();

}  // namespace klamm::preload
