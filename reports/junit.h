// Results as JUnit XML, for CI systems: one test case for each run.
#pragma once

#include <span>
#include <string>

#include "scenarios/run/result.h"

namespace klamm::reports {

struct TestCase {
  std::string name;
  double seconds;
  std::string report;  // already printable, as a Page makes it
  std::optional<std::string> failure{};
};

[[nodiscard]] std::string junit_suite(std::span<const TestCase> tests);
[[nodiscard]] std::string junit_report(std::span<const scenarios::RunResult> results);

}  // namespace klamm::reports
