// One seed's work, as a worker does it.
#pragma once

#include <functional>

#include "search/summary.h"
#include "sim/host.h"

namespace klamm::search {

// Plans the seed, runs it and sums it up. One seed in 20 is run twice, and fails if it does not replay exactly.
[[nodiscard]] Summary try_seed(const scenarios::Scenario& scenario, uint64_t seed, sim::LogLevel log);

// For a seed that took its worker with it.
[[nodiscard]] Summary lost_seed(const scenarios::Scenario& scenario, uint64_t seed, Diagnosis diagnosis);

// Runs the failure's seed again, and shrinks it for as long as `go_on`.
[[nodiscard]] Failure shrink_failure(const scenarios::Scenario& scenario, const Failure& failure,
                                     const std::function<bool()>& go_on);

}  // namespace klamm::search
