// Python hashes most objects by their address, so the order of a set of tasks or threads follows the layout of its
// heap. That in turn follows every name in the folders that it imports from.
#pragma once

namespace klamm::preload {

// In CPython, before it starts: gives each object the next of a fixed series of hashes, when it is first asked for one.
void level_python_hashes();

}  // namespace klamm::preload
