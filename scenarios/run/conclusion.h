// Completes a run's result with what only its scenario knows.
#pragma once

#include "check/history/history.h"
#include "scenarios/run/result.h"

namespace klamm::scenarios {

// Given the verdict: tells the story, judges the expectations that can be, explains the measures that they name, and
// gives advice.
void conclude(const Scenario& scenario, const check::History& history, RunResult& result);

}  // namespace klamm::scenarios
