// Reads a step that is given while a served scenario runs.
#pragma once

#include "scenarios/run/run.h"

namespace klamm::serve {

// The text is YAML or JSON. It may name what the clusters have by now, whatever the scenario declared. Throws BadInput.
[[nodiscard]] scenarios::Step read_live_step(std::string_view text, scenarios::Run& run);

}  // namespace klamm::serve
