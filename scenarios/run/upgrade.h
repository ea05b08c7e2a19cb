// The verb `upgrade`: a rolling restart that brings each node back on another release.
#pragma once

#include "scenarios/run/faults.h"

namespace klamm::scenarios {

// Throws StepFailure, before any node is touched, if Kafka cannot do it.
void roll_upgrade(const StepContext& context);

}  // namespace klamm::scenarios
