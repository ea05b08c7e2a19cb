// Writes the model as a plain scenario file, which reads back as an equal scenario.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

// The first line of each scenario that Klamm writes.
inline constexpr std::string_view written_by = "# Written by Klamm " KLAMM_VERSION "\n";

[[nodiscard]] std::string write_scenario(const Scenario& scenario);

}  // namespace klamm::scenarios
