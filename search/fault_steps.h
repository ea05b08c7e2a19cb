// One random fault: what it does, to whom and for how long. When it fires is the plan's business.
#pragma once

#include <optional>

#include "search/victims.h"

namespace klamm::search {

// Draws, so call it inside `generate`. Gives nothing if the scenario has nothing for that verb to act on.
[[nodiscard]] std::optional<scenarios::Step> draw_fault(scenarios::Verb verb, const scenarios::Scenario& scenario,
                                                        const Victims& victims);

}  // namespace klamm::search
