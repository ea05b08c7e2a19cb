// Results as JUnit XML, for CI systems: one test case for each run.
#pragma once

#include <span>
#include <string>

#include "scenarios/script/result.h"

namespace klamm::reports {

[[nodiscard]] std::string junit_report(std::span<const script::RunResult> results);

}  // namespace klamm::reports
