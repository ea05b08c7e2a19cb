#include "reports/junit.h"

#include <fmt/core.h>

#include "reports/phrases.h"
#include "reports/text.h"

namespace klamm::reports {
namespace {

// For text that is already printable, apart from its line breaks.
std::string escaped(std::string_view text) {
  std::string xml;
  for (const char letter : text) {
    switch (letter) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += letter;
    }
  }
  return xml;
}

std::string test_case(const script::RunResult& result) {
  const std::string report = escaped(text_report(result));
  const std::string body = result.passed() ? fmt::format("<system-out>{}</system-out>", report)
                                           : fmt::format("<failure message=\"{}\">{}</failure>",
                                                         escaped(printable(failure_of(result))), report);
  return fmt::format("    <testcase classname=\"klamm\" name=\"{}\" time=\"{:.3f}\">\n      {}\n    </testcase>\n",
                     escaped(printable(result.scenario)), result.wall_seconds, body);
}

}  // namespace

std::string junit_report(std::span<const script::RunResult> results) {
  std::string cases;
  int failures = 0;
  double seconds = 0;
  for (const script::RunResult& result : results) {
    cases += test_case(result);
    failures += result.passed() ? 0 : 1;
    seconds += result.wall_seconds;
  }
  const std::string totals = fmt::format(R"(name="klamm" tests="{}" failures="{}" errors="0" time="{:.3f}")",
                                         results.size(), failures, seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, cases);
}

}  // namespace klamm::reports
