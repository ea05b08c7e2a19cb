#include "reports/fuzz_report.h"

#include <fmt/core.h>

#include "check/explain/words.h"
#include "reports/junit.h"
#include "reports/page.h"

namespace klamm::reports {
namespace {

Page failure_page(const fuzz::Failure& failure, const TextStyle& style) {
  Page page{style};
  page.entry(
      title_of(failure) + ": ", Tone::bad,
      fmt::format("{}, first seed {}; {} {}", check::counted(static_cast<int64_t>(failure.seeds), "seed"), failure.seed,
                  failure.shrunk ? "shrunk to" : "not shrunk,", check::counted(failure.steps, "step")));
  page.entry("  Cause   ", Tone::strong, failure.diagnosis.cause + ".");
  if (!failure.diagnosis.advice.empty()) page.entry("  Advice  ", Tone::strong, failure.diagnosis.advice);
  page.command("  Replay  ", failure.replay);
  page.command("  Whole   ", failure.replay_seed);
  return page;
}

std::string probes_text(const fuzz::Summary& summary, bool reached) {
  std::string text;
  for (const auto& [probe, seeds] : summary.probes) {
    if ((seeds > 0) != reached) continue;
    text += (text.empty() ? "" : ", ") + (reached ? fmt::format("{} {}", probe, seeds) : probe);
  }
  return text.empty() ? "none" : text;
}

}  // namespace

std::string title_of(const fuzz::Failure& failure) {
  const fuzz::Signature& signature = failure.diagnosis.signature;
  if (signature.is_defect()) return "a defect in Klamm (" + signature.kind + ")";
  return signature.mechanism.empty() ? signature.kind : fmt::format("{} ({})", signature.kind, signature.mechanism);
}

std::string fuzz_text(const fuzz::Summary& summary, const TextStyle& style) {
  Page page{style};
  page.entry(
      summary.passed() ? "Passed: " : "FAILED: ", summary.passed() ? Tone::good : Tone::bad,
      fmt::format("{}, {} of {} failed ({} simulated in {:.1f} s{}){}", summary.scenario, summary.seeds_failed,
                  check::counted(static_cast<int64_t>(summary.seeds_run), "seed"), check::span_text(summary.simulated),
                  summary.wall_seconds, summary.interrupted ? ", then interrupted" : "",
                  summary.is_share
                      ? fmt::format(", in only {} of {} shards", summary.shards.size(), summary.shards.front().of)
                      : ""));
  page.blank_line();
  for (const fuzz::Failure& failure : summary.failures) {
    page.append(failure_page(failure, style));
    page.blank_line();
  }
  page.entry("Seeds that reached  ", Tone::strong, probes_text(summary, true));
  page.entry("Never reached       ", Tone::strong, probes_text(summary, false), Tone::faint);
  return page.text();
}

std::string fuzz_junit(const fuzz::Summary& summary) {
  std::vector<TestCase> tests;
  tests.reserve(summary.failures.size() + 1);
  for (const fuzz::Failure& failure : summary.failures) {
    tests.push_back({fmt::format("{} seed {}", summary.scenario, failure.seed), 0, failure_page(failure, {}).text(),
                     title_of(failure)});
  }
  if (tests.empty()) tests.push_back({summary.scenario, 0, fuzz_text(summary)});
  tests.front().seconds = summary.wall_seconds;
  return junit_suite(tests);
}

}  // namespace klamm::reports
