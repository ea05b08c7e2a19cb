// Plays a scenario in a world of its own, and judges it.
#pragma once

#include <functional>

#include "scenarios/run/result.h"
#include "sim/host.h"

namespace klamm::scenarios {

struct RunOptions {
  uint64_t seed = 1;
  sim::LogLevel log = sim::LogLevel::off;
  // Called for every event, for a trace file.
  std::function<void(const sim::Event&, const sim::World&)> on_event{};
  // Called before any host starts, and once the result is whole, for a report that needs more than the result.
  std::function<void(const check::History&)> on_begin{};
  std::function<void(const check::History&, const RunResult&)> on_end{};
};

// It knows nothing of `faults:`; search::plan_faults turns those into steps beforehand. Throws BadInput if the cluster
// refuses what the file declares, and sim::Defect for a bug in Klamm.
[[nodiscard]] RunResult run_scenario(const Scenario& scenario, const RunOptions& options);

}  // namespace klamm::scenarios
