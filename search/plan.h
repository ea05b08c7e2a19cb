// Random faults, as a pure function from a scenario and a seed to a plain scenario.
#pragma once

#include <cstdint>

#include "scenarios/model/scenario.h"

namespace klamm::search {

// So many seeds in a row, from 1 on, share their start-up if the scenario has real programs or brokers.
inline constexpr uint64_t seeds_of_a_family = 64;

// The scenario with that seed, and with steps in place of its `faults:`, if it has any. With real brokers the plan
// has a `start_up` in any case.
[[nodiscard]] scenarios::Scenario plan_faults(const scenarios::Scenario& scenario, uint64_t seed);

}  // namespace klamm::search
