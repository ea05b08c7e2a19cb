#include "search/failure.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/words.h"
#include "sim/world.h"

namespace klamm::search {
namespace {

std::string cause_of(const scenarios::CheckResult& check) {
  const std::string_view output = trim(check.output);
  const std::string_view last_line = output.substr(output.rfind('\n') + 1);
  return fmt::format("the check {} {}{}", check.name, check.failure,
                     last_line.empty() ? "" : fmt::format(", after \"{}\"", last_line));
}

}  // namespace

std::vector<Diagnosis> diagnose(const scenarios::RunResult& result) {
  std::vector<const scenarios::ExpectationResult*> broken;
  for (const scenarios::ExpectationResult& each : result.expectations) {
    if (!each.holds()) broken.push_back(&each);
  }
  const auto has_too_many = [&](std::string_view kind, const check::Finding& finding) {
    return std::ranges::any_of(broken, [&](const scenarios::ExpectationResult* each) {
      return each->expectation.quantity.name == kind && each->actual > each->expectation.bound.max &&
             each->counts(finding);
    });
  };

  std::vector<Diagnosis> diagnoses;
  for (const check::Finding& finding : result.verdict.findings) {
    const check::MetricInfo& metric = check::info_of(finding.kind);
    const std::string name{metric.name};
    const std::string broken_promise = finding.violation ? finding.promise : "";
    if (metric.kind == check::MetricKind::count && has_too_many(name, finding)) {
      diagnoses.push_back({{name, finding.mechanism}, finding.cause, finding.advice, broken_promise});
    } else if (finding.violation && (has_too_many("violations", finding) || has_too_many(name, finding))) {
      diagnoses.push_back(
          {{"violations", name + ": " + finding.mechanism}, finding.cause, finding.advice, broken_promise});
    }
  }
  // An invariant only foretells the harm that a user would look for, unless that harm breaks no promise itself.
  std::ranges::stable_partition(diagnoses, [](const Diagnosis& each) { return each.signature.kind != "violations"; });
  std::ranges::stable_partition(diagnoses, [](const Diagnosis& each) { return !each.promise.empty(); });
  if (!result.program_failure.empty()) {
    diagnoses.insert(diagnoses.begin(), {{std::string{program_kind}, result.program_failure}, result.problems.front()});
  } else if (!result.problems.empty()) {
    diagnoses.push_back({{std::string{unfinished_kind}}, result.problems.front()});
  }
  for (const scenarios::CheckResult& check : result.checks) {
    if (!check.passed) diagnoses.push_back({{std::string{check_kind}, check.name}, cause_of(check)});
  }
  for (const scenarios::ExpectationResult* each : broken) {
    const scenarios::Expectation& expectation = each->expectation;
    diagnoses.push_back({{expectation.quantity.name},
                         fmt::format("{} is {}, where {} was expected", expectation.quantity.text(), each->actual,
                                     expectation.bound.text())});
  }
  return diagnoses;
}

std::string without_host(const sim::Defect& defect) {
  const std::string_view text = defect.what();
  return std::string{dynamic_cast<const sim::Crash*>(&defect) ? text.substr(text.find(": ") + 2) : text};
}

}  // namespace klamm::search
