// Faults that pile up on one partition. Replication goes wrong where a leader changes while a replica is behind, and
// again before that is mended; faults drawn one by one seldom line up so.
#pragma once

#include <vector>

#include "search/victims.h"

namespace klamm::search {

// Rounds of holding a replica back and then unseating the leader. Empty if the scenario's `faults:` allow none.
// The first step has no time yet.
[[nodiscard]] std::vector<scenarios::Step> draw_cascade(const scenarios::Scenario& scenario, const Victims& victims);

}  // namespace klamm::search
