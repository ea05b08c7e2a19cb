// A debugger sees the kernel's threads, of which a program has only one.
#pragma once

namespace klamm::preload {

// Gives each parked thread a real one that shows its stack, or ends those. The program must not run meanwhile.
void show_threads(bool shows);

}  // namespace klamm::preload
