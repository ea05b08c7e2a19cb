// Makes a failing scenario smaller, for as long as it still fails in the same way.
#pragma once

#include <functional>

#include "search/failure.h"

namespace klamm::search {

struct FailingRun {
  scenarios::Scenario scenario;
  scenarios::RunResult result;
};

// The scenario has its seed and no `faults:`. What comes back fails for that signature alone: its `expect` lets every
// other harm pass. `original` is the file before the fuzzer's draws. `go_on` is asked before each run.
[[nodiscard]] FailingRun shrink(FailingRun failing, const scenarios::Scenario& original, const Signature& signature,
                                const std::function<bool()>& go_on);

}  // namespace klamm::search
