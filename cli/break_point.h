// --break HOST@TIME: holds a run at a moment, so that a debugger can attach to a program.
#pragma once

#include <string>

#include "scenarios/run/run.h"

namespace klamm::cli {

struct BreakPoint {
  std::string host;
  sim::Duration time{};
};

// Throws BadValue.
[[nodiscard]] BreakPoint parse_break_point(const std::string& text);
// As run_scenario. At that moment it prints how to attach, and waits for a line on standard input. Throws BadInput.
[[nodiscard]] scenarios::RunResult run_with(const BreakPoint& point, const scenarios::Scenario& scenario,
                                            const scenarios::RunOptions& options);

}  // namespace klamm::cli
