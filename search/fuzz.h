// A campaign over a scenario: each seed draws a plan of faults from its `faults:`, and plays it.
#pragma once

#include "search/summary.h"
#include "sim/host.h"

namespace klamm::search {

struct FuzzOptions {
  sim::LogLevel log = sim::LogLevel::off;
  // After each seed, and each failure that has been shrunk.
  std::function<void(const Summary& so_far)> on_progress = [](const Summary& /*so_far*/) {};
};

// One for each core, as far as the memory that is free holds their real brokers.
[[nodiscard]] int usual_jobs(const scenarios::Scenario& scenario);

// One seed in 20 is run twice, and fails if it does not replay exactly. Throws scenarios::BadInput if real
// brokers start for no seed.
[[nodiscard]] Summary fuzz(const scenarios::Scenario& scenario, const Campaign& campaign,
                           const FuzzOptions& options = {});

}  // namespace klamm::search
