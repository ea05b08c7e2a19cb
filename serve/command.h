// The command of `klamm serve -- COMMAND`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/child_process.h"

namespace klamm::serve {

// Its destructor kills it, if it still runs.
class Command {
 public:
  // No shell runs. `variables` are NAME=VALUE. Throws scenarios::BadInput if it cannot be started.
  Command(const std::vector<std::string>& words, std::vector<std::string> variables, bool output_to_stderr);

  // Passes on a request to end. The second one kills it.
  void interrupt(int signal);
  // Nothing while it runs; then what went wrong, which is empty for status 0.
  std::optional<std::string> outcome();

 private:
  std::optional<sim::ChildProcess> process_;
  bool was_interrupted_ = false;
};

}  // namespace klamm::serve
