// The ways to make a scenario a little simpler, for the shrinker to try.
#pragma once

#include <functional>
#include <vector>

#include "scenarios/model/scenario.h"

namespace klamm::search {

// May leave the scenario as it was, or make it invalid.
using Edit = std::function<void(scenarios::Scenario&)>;

// Each stage is tried until none of its edits helps. Those that can remove the most come first.
using EditStage = std::vector<Edit> (*)(const scenarios::Scenario& current, const scenarios::Scenario& original);

std::vector<Edit> remove_steps(const scenarios::Scenario& current, const scenarios::Scenario& original);
std::vector<Edit> shrink_workload(const scenarios::Scenario& current, const scenarios::Scenario& original);
// Only what the fuzzer drew: `original` says which settings are the user's.
std::vector<Edit> restore_tuning(const scenarios::Scenario& current, const scenarios::Scenario& original);
std::vector<Edit> simplify_steps(const scenarios::Scenario& current, const scenarios::Scenario& original);

// For scenarios whose runs are dear: each does the work of many edits.
[[nodiscard]] scenarios::Scenario with_half_the_workload(scenarios::Scenario scenario,
                                                         const scenarios::Scenario& original);
[[nodiscard]] scenarios::Scenario without_tuning(scenarios::Scenario scenario, const scenarios::Scenario& original);
// None is optional, and their times are rounded to that many digits, if given.
[[nodiscard]] scenarios::Scenario with_plain_steps(scenarios::Scenario scenario, std::optional<int> digits);
// Keeps the steps that are no faults, such as `start`.
[[nodiscard]] scenarios::Scenario without_faults(scenarios::Scenario scenario);

}  // namespace klamm::search
