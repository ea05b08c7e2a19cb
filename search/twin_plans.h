// One plan, for the model and for real brokers.
#pragma once

#include "scenarios/model/scenario.h"

namespace klamm::search {

struct TwinPlans {
  scenarios::Scenario model;
  scenarios::Scenario real;
};

// The scenario has real brokers. The plan is the one that the seed draws on the model, so that what a search of the
// model found can be confirmed by its seed.
[[nodiscard]] TwinPlans plan_twins(const scenarios::Scenario& scenario, uint64_t seed);

}  // namespace klamm::search
