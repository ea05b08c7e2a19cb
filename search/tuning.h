// Gives each seed latencies and tuning values of its own, so that rare paths (rolls, small fetches, expiries) are
// common.
#pragma once

#include "scenarios/model/scenario.h"

namespace klamm::search {

// Draws, so call it inside `generate`. It changes nothing that the file states or that a promise of Kafka's rests on.
void vary_tuning(scenarios::Scenario& scenario);

}  // namespace klamm::search
