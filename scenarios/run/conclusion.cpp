#include "scenarios/run/conclusion.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "check/explain/measures.h"
#include "scenarios/advice/advice.h"
#include "sim/world.h"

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
    if (wants_explaining(judged)) explain(judged.metric(), judged.expectation.quantity.scope);
  }
  // An application that ends itself is worth telling of unasked.
  const auto explain_exits = [&](const auto& clients) {
    for (const ClientSpec& client : clients) explain(check::Metric::exits, client.name);
  };
  explain_exits(scenario.producers);
  explain_exits(scenario.consumers);
  explain_exits(scenario.mirrors);
  if (scenario.real_kafka() == nullptr) return;
  for (const sim::HostId broker : history.brokers()) explain(check::Metric::exits, history.world().host(broker).name());
  for (const ClusterSpec& cluster : scenario.clusters) {
    for (int32_t number = 1; number <= cluster.controllers; ++number)
      explain(check::Metric::exits, cluster.controller_host(number));
  }
}

// Empty if the sources of facts show enough to judge it.
std::string_view why_unknown(const check::History& history, const check::Gap* gap, const ExpectationResult& judged) {
  const auto& [place, quantity, bound] = judged.expectation;
  const bool is_proven = judged.actual > 0 || (judged.holds() && bound.max == Bound::highest && !bound.outside);
  if (gap != nullptr && !(gap->is_lower_bound && is_proven)) return gap->why;
  return history.why_unseen(judged.metric(), quantity.scope);
}

// Makes a problem of each expectation of a figure that is not known. The scenario's own clients tell all of theirs.
void refuse_unknown(const Scenario& scenario, const check::History& history, RunResult& result) {
  std::erase_if(result.expectations, [&](const ExpectationResult& judged) {
    const auto& [place, quantity, bound] = judged.expectation;
    if (judged.implied || scenario.find_producer(quantity.scope) || scenario.find_caller(quantity.scope)) return false;
    if (check::side_of(judged.metric()) == check::Side::consumer && scenario.find_consumer(quantity.scope))
      return false;
    const check::Gap* gap = result.verdict.gap_in(judged.metric());
    if (gap != nullptr && gap->source == check::Source::program) {
      result.problems.push_back(place.describe(fmt::format("'{}' {}", quantity.name, gap->why)));
      return false;
    }
    const std::string_view why = why_unknown(history, gap, judged);
    if (why.empty() || scenario.find_consumer(quantity.scope) || scenario.find_mirror(quantity.scope)) return false;
    result.problems.push_back(place.describe(fmt::format("'{}' is not known: {}", quantity.text(), why)));
    result.asks_for_unknown = true;
    return true;
  });
}

}  // namespace

void conclude(const Scenario& scenario, const check::History& history, RunResult& result) {
  const std::vector<check::StoryLine> quotes = std::exchange(result.story, check::tell_story(history));
  // What a program said comes before the fault that it set off.
  for (const check::StoryLine& quote : quotes | std::views::reverse)
    result.story.insert(std::ranges::lower_bound(result.story, quote.at, {}, &check::StoryLine::at), quote);
  result.expectations = judge_expectations(scenario.expect, result.verdict);
  advise(scenario, history, result.verdict);
  explain_measures(scenario, history, result);
  refuse_unknown(scenario, history, result);
}

}  // namespace klamm::scenarios
