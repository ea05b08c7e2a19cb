// The command of `klamm serve -- COMMAND`.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace klamm::cli {

class Child {
 public:
  // No shell runs. `variables` are NAME=VALUE. Throws scenarios::BadInput if it cannot be started.
  Child(const std::vector<std::string>& words, std::vector<std::string> variables, bool output_to_stderr);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // Kills it, if it still runs.
  ~Child();

  // Passes on a request to end. The second one kills it.
  void interrupt(int signal);
  // Nothing while it runs; then what went wrong, which is empty for status 0.
  const std::optional<std::string>& outcome();

 private:
  pid_t pid_ = 0;
  bool was_interrupted_ = false;
  std::optional<std::string> outcome_;
};

}  // namespace klamm::cli
