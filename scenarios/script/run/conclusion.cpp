#include "scenarios/script/run/conclusion.h"

#include <algorithm>

#include "check/explain/measures.h"
#include "sim/network.h"
#include "sim/world.h"

namespace klamm::script {
namespace {

// An upper limit that holds says that all is well.
bool wants_explaining(const ExpectationResult& judged) {
  const Bound& bound = judged.expectation.bound;
  return !judged.implied && (!judged.holds() || bound.min > 0 || bound.min == bound.max);
}

void explain_measures(const check::History& history, RunResult& result) {
  std::vector<check::Finding>& findings = result.verdict.findings;
  for (const ExpectationResult& judged : result.expectations) {
    if (!wants_explaining(judged)) continue;
    const Quantity& quantity = judged.expectation.quantity;
    std::optional<check::Finding> finding =
        check::explain_measure(history, result.verdict, *check::find_metric(quantity.name), quantity.scope);
    const auto has_its_cause = [&](const check::Finding& known) { return known.cause == finding->cause; };
    if (finding && std::none_of(findings.begin(), findings.end(), has_its_cause))
      findings.push_back(std::move(*finding));
  }
}

}  // namespace

void take_totals(const sim::World& world, RunResult& result) {
  result.trace_hash = world.trace_hash();
  result.simulated = world.now() - world.origin() - world.clock().skipped;
  result.events = world.event_count();
  result.messages = world.network().deliveries();
}

void conclude(const Scenario& scenario, const check::History& history, RunResult& result) {
  result.story = check::tell_story(history);
  result.expectations = judge_expectations(scenario.expect, result.verdict);
  explain_measures(history, result);
}

}  // namespace klamm::script
