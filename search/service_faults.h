// Faults for a scenario with real programs. A seed of it is dear, so few are wasted: most hit the user's own hosts,
// all begin while there is work, and some line up to catch a program between two effects that belong together.
#pragma once

#include <vector>

#include "search/victims.h"

namespace klamm::search {

// Whether any is a real program or a database.
[[nodiscard]] bool has_service(const scenarios::Scenario& scenario, const Victims& victims);

// Draws, so call it inside `generate`. The first step has `after` or `not_before`. `span` is how long the workload
// will surely go on from then; zero if that is not known.
[[nodiscard]] std::vector<scenarios::Step> draw_service_faults(const scenarios::Scenario& scenario,
                                                               const Victims& victims, sim::Duration span);

}  // namespace klamm::search
