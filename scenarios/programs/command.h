// Turns a program's `run` into a file to execute and its arguments.
#pragma once

#include <string>
#include <vector>

#include "scenarios/model/client_spec.h"

namespace klamm::scenarios {

// Throws BadInput if there is no such program, or Klamm could not control it.
[[nodiscard]] std::string executable_of(const ProgramSpec& program);
using KnownVariables = std::vector<std::pair<std::string, std::string>>;
// With those and $KLAMM_FOLDER replaced.
[[nodiscard]] std::string with_variables(std::string text, KnownVariables variables);
// Likewise, and with each path that exists in the program's `folder` made absolute.
[[nodiscard]] std::vector<std::string> arguments_of(const ProgramSpec& program, const KnownVariables& variables);

}  // namespace klamm::scenarios
