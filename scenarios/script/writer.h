// Writes the model as a plain scenario file, which reads back as an equal scenario.
#pragma once

#include <string>

#include "scenarios/script/scenario.h"

namespace klamm::script {

[[nodiscard]] std::string write_scenario(const Scenario& scenario);

}  // namespace klamm::script
