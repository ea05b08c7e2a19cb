// A jump of `skip` moves only a real node's calendar. Its timeouts and its periodic work go by another clock, and must
// be waited out around the jump.
#pragma once

#include "scenarios/model/scenario.h"
#include "sim/world.h"

namespace klamm::real {

void set_skip_margins(const scenarios::Scenario& scenario, sim::World& world);

}  // namespace klamm::real
