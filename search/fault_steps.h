// One random fault: what it does, to whom and for how long. When it fires is the plan's business.
#pragma once

#include <optional>

#include "search/victims.h"

namespace klamm::fuzz {

// Draws, so call it inside `generate`. Gives nothing if the scenario has nothing for that verb to act on.
[[nodiscard]] std::optional<script::Step> draw_fault(script::Verb verb, const script::Scenario& scenario,
                                                     const Victims& victims);

}  // namespace klamm::fuzz
