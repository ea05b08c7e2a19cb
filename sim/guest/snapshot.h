// Goes on from one moment many times, and pays for the way there once.
#pragma once

#include <functional>

namespace klamm::sim::guest {

// Forks this process with all its programs, their files and their shared memory, and runs `main` in the copy, which
// then exits without unwinding. Gives its status as waitpid does, once nothing is left of it. The original is
// untouched, and the copy dies with it. Call it outside every fiber.
int run_in_copy(const std::function<int()>& main);

}  // namespace klamm::sim::guest
