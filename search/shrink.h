// Makes a failing scenario smaller, for as long as it still fails in the same way.
#pragma once

#include <functional>

#include "search/player.h"
#include "search/summary.h"

namespace klamm::search {

struct Shrinking {
  const scenarios::Scenario& original;  // the file before the fuzzer's draws
  Diagnosis diagnosis;
  std::function<bool()> go_on;  // asked before each run
  // Given the JSON of a summary with one failure, each time that it has become smaller.
  std::function<void(const std::string&)> on_smaller;
};

// The plan has its seed and no `faults:`. What is reported fails in that way alone: its `expect` lets every
// other harm pass. Nothing is reported if the plan does not fail again.
void shrink(scenarios::Scenario plan, const Shrinking& shrinking, Player& player);

}  // namespace klamm::search
