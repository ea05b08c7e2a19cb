// --check-determinism: holds a second run of a seed against the first.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/run/run.h"

namespace klamm::cli {

class DeterminismCheck {
 public:
  // Has a run with these options take the notes.
  void watch_first_run(scenarios::RunOptions& options);
  // Runs the plan again. If that run differs, says where it first does.
  [[nodiscard]] std::optional<std::string> repeat(const scenarios::Scenario& plan,
                                                  const scenarios::RunResult& first) const;

 private:
  struct Note {
    std::string line;
    uint64_t hash_so_far;
  };

  std::vector<Note> notes_;
};

}  // namespace klamm::cli
