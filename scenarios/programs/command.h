// Turns a program's `run` into a file to execute and its arguments.
#pragma once

#include <string>
#include <vector>

#include "scenarios/model/client_spec.h"

namespace klamm::scenarios {

// Throws BadInput if there is no such program, or Klamm could not control it.
[[nodiscard]] std::string executable_of(const ProgramSpec& program);
// With $KAFKA_BOOTSTRAP_SERVERS and $KLAMM_FOLDER replaced.
[[nodiscard]] std::string with_variables(std::string text, const std::string& servers);
// Likewise, and with each path that exists in the program's `folder` made absolute.
[[nodiscard]] std::vector<std::string> arguments_of(const ProgramSpec& program, const std::string& servers);

}  // namespace klamm::scenarios
