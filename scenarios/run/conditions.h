// A step's `when`, as a question cheap enough to ask after every event.
#pragma once

#include "scenarios/run/stage.h"

namespace klamm::scenarios {

[[nodiscard]] world::Predicate watch(const Condition& condition, Stage& stage);

}  // namespace klamm::scenarios
