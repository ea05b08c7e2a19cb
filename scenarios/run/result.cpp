#include "scenarios/run/result.h"

#include <algorithm>

#include "sim/text/words.h"

namespace klamm::scenarios {

bool RunResult::passed() const {
  return problems.empty() && std::ranges::all_of(expectations, &ExpectationResult::holds) &&
         std::ranges::all_of(checks, &CheckResult::passed);
}

bool RunResult::shows_harm() const {
  // A delay, a size or the work of retention is harm only if the file has a cure for it.
  const auto asks_for_harm = [](const ExpectationResult& result) {
    return result.asks_for_harm() && result.metric() != check::Metric::expired;
  };
  // `any` allows harm, and asks for none.
  const auto is_stated = [](const ExpectationResult& result) {
    return !result.implied && result.expectation.bound != Bound{};
  };
  const bool has_cure = !replay_fixed.empty() && std::ranges::any_of(expectations, is_stated);
  return passed() && (has_cure || std::ranges::any_of(expectations, asks_for_harm));
}

bool ExpectationResult::counts(const check::Finding& finding) const {
  if (metric() != finding.kind && (metric() != check::Metric::violations || !finding.violation)) return false;
  const std::string kind{check::info_of(finding.kind).name};
  const auto is_exempt = [&](const std::string& scope) {
    return std::ranges::count(exempt, scope) + std::ranges::count(exempt, scope + "." + kind) > 0;
  };
  const std::string& named = expectation.quantity.scope;
  const auto lies_within = [&](const std::vector<std::string>& scopes) {
    if (named.empty()) return std::ranges::none_of(scopes, is_exempt);
    // A finding does not tell a consumer's instances apart.
    return std::ranges::count(scopes, named) > 0 || (!scopes.empty() && named.starts_with(scopes.front() + "-"));
  };
  return !is_exempt(kind) && (finding.scopes.empty() || std::ranges::any_of(finding.scopes, lies_within));
}

std::vector<ExpectationResult> judge_expectations(const std::vector<Expectation>& stated,
                                                  const check::Verdict& verdict) {
  std::vector<ExpectationResult> results = mapped(stated, [&](const Expectation& each) {
    return ExpectationResult{each, false, verdict.value(each.quantity.name, each.quantity.scope)};
  });
  for (const check::MetricInfo& info : check::all_metrics()) {
    if (!info.zero_by_default || !verdict.knows(info.metric)) continue;
    bool named_for_all = false;
    std::vector<std::string> exempt;
    for (const Expectation& expectation : stated) {
      const Quantity& quantity = expectation.quantity;
      if (quantity.name == info.name) {
        named_for_all |= quantity.scope.empty();
        exempt.push_back(quantity.scope);
      } else if (info.metric == check::Metric::violations &&
                 check::info_of(*check::find_metric(quantity.name)).kind == check::MetricKind::invariant) {
        exempt.push_back(quantity.text());
      }
    }
    if (named_for_all) continue;
    const Expectation zero{.quantity = {.name = std::string{info.name}}, .bound = {.min = 0, .max = 0}};
    results.push_back({zero, true, verdict.value_outside(info.metric, exempt), exempt});
  }
  return results;
}

}  // namespace klamm::scenarios
