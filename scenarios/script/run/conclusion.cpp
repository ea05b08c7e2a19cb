#include "scenarios/script/run/conclusion.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/explain/measures.h"
#include "check/explain/words.h"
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

void blame_restored_bugs(const Scenario& scenario, check::Verdict& verdict) {
  const protocol::Rules release{scenario.kafka};
  std::vector<std::string> bugs;
  std::string flags;
  for (const BugSwitch& change : scenario.bugs) {
    const protocol::Bug& bug = *protocol::find_bug(change.id);
    if (!change.present || !release.has(bug.cured_by)) continue;
    bugs.push_back(fmt::format("{} ({})", bug.id, bug.summary));
    flags += fmt::format(" --bug {}=off", bug.id);
  }
  for (check::Finding& finding : verdict.findings) {
    if (!finding.violation || bugs.empty()) continue;
    finding.advice = fmt::format("Kafka {} promises otherwise, but this run restores {}. Compare a run with{}.",
                                 scenario.kafka.name(), check::list_text(bugs), flags);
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
  blame_restored_bugs(scenario, result.verdict);
}

}  // namespace klamm::script
