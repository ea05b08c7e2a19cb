#include "scenarios/run/conclusion.h"

#include <algorithm>

#include "check/explain/measures.h"
#include "scenarios/advice/advice.h"

namespace klamm::scenarios {
namespace {

// An upper limit that holds says that all is well.
bool wants_explaining(const ExpectationResult& judged) {
  const Bound& bound = judged.expectation.bound;
  return !judged.implied && (!judged.holds() || bound.min > 0 || bound.min == bound.max);
}

void explain_measures(const Scenario& scenario, const check::History& history, RunResult& result) {
  std::vector<check::Finding>& findings = result.verdict.findings;
  const auto explain = [&](check::Metric metric, const std::string& scope) {
    const std::optional<check::Explanation> explanation =
        check::explain_measure(history, result.verdict, metric, scope);
    if (explanation && std::ranges::count(findings, explanation->cause, &check::Finding::cause) == 0)
      findings.push_back(advised(scenario, history, result.verdict, *explanation));
  };
  for (const ExpectationResult& judged : result.expectations) {
    const Quantity& quantity = judged.expectation.quantity;
    if (wants_explaining(judged)) explain(*check::find_metric(quantity.name), quantity.scope);
  }
  // An application that ends itself is worth telling of unasked.
  const auto explain_exits = [&](const auto& clients) {
    for (const ClientSpec& client : clients) explain(check::Metric::exits, client.name);
  };
  explain_exits(scenario.producers);
  explain_exits(scenario.consumers);
  explain_exits(scenario.mirrors);
}

}  // namespace

void conclude(const Scenario& scenario, const check::History& history, RunResult& result) {
  result.story = check::tell_story(history);
  result.expectations = judge_expectations(scenario.expect, result.verdict);
  advise(scenario, history, result.verdict);
  explain_measures(scenario, history, result);
}

}  // namespace klamm::scenarios
