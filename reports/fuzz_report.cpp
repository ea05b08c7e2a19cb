#include "reports/fuzz_report.h"

#include <fmt/core.h>

#include "reports/junit.h"
#include "reports/page.h"
#include "reports/phrases.h"
#include "sim/text/figures.h"

namespace klamm::reports {
namespace {

Page failure_page(const search::Failure& failure, const TextStyle& style) {
  Page page{style};
  page.entry(title_of(failure) + ": ", Tone::bad,
             fmt::format("{}, first seed {}; {} {}", counted(static_cast<int64_t>(failure.seeds), "seed"), failure.seed,
                         failure.shrunk ? "shrunk to" : "not shrunk,", counted(failure.steps, "step")));
  if (!failure.diagnosis.promise.empty()) page.entry("  Breaks  ", Tone::strong, failure.diagnosis.promise);
  page.entry("  Cause   ", Tone::strong, failure.diagnosis.cause + ".");
  if (!failure.diagnosis.advice.empty()) page.entry("  Advice  ", Tone::strong, failure.diagnosis.advice);
  page.command("  Replay  ", failure.replay);
  page.command("  Whole   ", failure.replay_seed);
  return page;
}

std::string probes_text(const search::Summary& summary, bool reached) {
  std::string text;
  for (const auto& [probe, seeds] : summary.probes) {
    if ((seeds > 0) != reached) continue;
    text += (text.empty() ? "" : ", ") + (reached ? fmt::format("{} {}", probe, seeds) : probe);
  }
  return text.empty() ? "none" : text;
}

Page summary_page(const search::Summary& summary, std::span<const search::Failure> failures, const TextStyle& style) {
  Page page{style};
  page.headline(headline_of(summary));
  page.blank_line();
  for (const search::Failure& failure : failures) {
    page.append(failure_page(failure, style));
    page.blank_line();
  }
  page.list("Faults played       ", summary.tally ? tally_text(summary.tally->faults_played) : "not known");
  page.list("Waivers used        ", summary.tally ? tally_text(summary.tally->waivers) : "not known");
  page.entry("Seeds that reached  ", Tone::strong, probes_text(summary, true));
  page.entry("Never reached       ", Tone::strong, probes_text(summary, false), Tone::faint);
  return page;
}

}  // namespace

std::string title_of(const search::Failure& failure) {
  const search::Signature& signature = failure.diagnosis.signature;
  if (signature.is_defect()) return "a defect in Klamm (" + signature.kind + ")";
  return signature.mechanism.empty() ? signature.kind : fmt::format("{} ({})", signature.kind, signature.mechanism);
}

std::string fuzz_text(const search::Summary& summary, const TextStyle& style) {
  return summary_page(summary, summary.failures, style).text();
}

std::string fuzz_junit(const search::Summary& summary) {
  std::vector<TestCase> tests;
  tests.reserve(summary.failures.size() + 1);
  for (const search::Failure& failure : summary.failures) {
    tests.push_back({fmt::format("{} seed {}", summary.scenario, failure.seed), 0,
                     summary_page(summary, {&failure, 1}, {}).text(), title_of(failure)});
  }
  if (tests.empty()) {
    tests.push_back({summary.scenario, 0, fuzz_text(summary)});
    if (!summary.passed()) tests.back().failure = headline_of(summary).line();
  }
  tests.front().seconds = summary.wall_seconds;
  return junit_suite(tests);
}

}  // namespace klamm::reports
