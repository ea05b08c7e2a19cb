// Runs a scenario's checks, each on a host of its own.
#pragma once

#include "scenarios/programs/guests.h"

namespace klamm::scenarios {

// One after the other, while the rest of the world runs on. A check that fails does not keep the next from running.
[[nodiscard]] std::vector<CheckResult> run_checks(const std::shared_ptr<Guests>& guests);

}  // namespace klamm::scenarios
