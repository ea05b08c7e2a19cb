// A run's result as JSON, in format 1; docs/results.md describes it.
#pragma once

#include <span>
#include <string>

#include "scenarios/run/result.h"

namespace klamm::reports {

// An object for one result, and a list for any other number.
[[nodiscard]] std::string json_report(std::span<const scenarios::RunResult> results);

}  // namespace klamm::reports
