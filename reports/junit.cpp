#include "reports/junit.h"

#include <fmt/core.h>

#include "reports/headline.h"
#include "reports/text.h"

namespace klamm::reports {
namespace {

std::string test_case(const TestCase& test) {
  const std::string report = xml_escaped(test.report);
  const std::string body =
      test.failure ? fmt::format("<failure message=\"{}\">{}</failure>", xml_escaped(printable(*test.failure)), report)
                   : fmt::format("<system-out>{}</system-out>", report);
  return fmt::format("    <testcase classname=\"klamm\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
                     xml_escaped(printable(test.name)), test.seconds, body);
}

}  // namespace

std::string junit_report(std::span<const scenarios::RunResult> results) {
  std::vector<TestCase> tests;
  for (const scenarios::RunResult& result : results) {
    tests.push_back({result.scenario, result.wall_seconds, text_report(result)});
    if (!result.passed()) tests.back().failure = headline_of(result).line();
  }
  return junit_suite(tests);
}

std::string junit_suite(std::span<const TestCase> tests) {
  std::string cases;
  int failures = 0;
  double seconds = 0;
  for (const TestCase& test : tests) {
    cases += test_case(test);
    failures += test.failure ? 1 : 0;
    seconds += test.seconds;
  }
  const std::string totals =
      fmt::format(R"(name="klamm" tests="{}" failures="{}" errors="0" time="{:.3f}")", tests.size(), failures, seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n"
      "    <properties><property name=\"klamm\" value=\"{1}\"/></properties>\n{2}  </testsuite>\n</testsuites>\n",
      totals, KLAMM_VERSION, cases);
}

}  // namespace klamm::reports
