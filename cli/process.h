// What the operating system gives this process, and what it does when that runs out.
#pragma once

#include <vector>

namespace klamm::cli {

// Those that ask a command to end. SIGHUP is not among them under nohup.
[[nodiscard]] std::vector<int> ending_signals();

// From here on a closed pipe or a file past its quota fails the write, and a lack of memory ends Klamm with a message.
void survive_exhaustion();

}  // namespace klamm::cli
