#include "serve/unknowns.h"

#include <algorithm>

#include "check/history/facts.h"
#include "sim/world.h"

namespace klamm::serve {
namespace {

using check::Metric;
using wire::Side;
using wire::Sight;

Sight sight_of(Metric metric, const scenarios::Scenario& scenario, const wire::WireTap& tap) {
  const Side side = wire::visibility_of(metric).side;
  const bool has_own =
      side == Side::producer ? !scenario.producers.empty() : !scenario.consumers.empty() || !scenario.mirrors.empty();
  return has_own && !tap.saw(side) ? Sight::whole : tap.sight_of(metric);
}

bool is_own_client(const scenarios::Scenario& scenario, const std::string& scope) {
  return scenario.find_producer(scope) || scenario.find_consumer(scope) || scenario.find_mirror(scope);
}

// Empty if the expectation can be judged.
std::string why_unknown(const scenarios::ExpectationResult& judged, Sight sight, const check::Facts& facts) {
  const auto& [quantity, bound] = std::tie(judged.expectation.quantity, judged.expectation.bound);
  const wire::Visibility visibility = wire::visibility_of(*check::find_metric(quantity.name));
  const bool is_proven =
      sight == Sight::partial &&
      (judged.actual > 0 || (judged.holds() && bound.max == scenarios::Bound::highest && !bound.outside));
  if (sight != Sight::whole && !is_proven) {
    return visibility.with_reports == Sight::whole ? "the wire does not show it; report it with POST /history"
                                                   : "the wire does not show it";
  }
  if (quantity.scope.empty()) return {};
  const sim::Name scope = facts.world.names().find(quantity.scope);
  if (facts.topics.contains(scope) || facts.find_partition(scope) != nullptr) return {};
  const sim::Host* host = facts.world.find_host(quantity.scope);
  if (host == nullptr) return "no client had that client.id";
  const auto runs_there = [&](const check::ConsumerFacts& consumer) { return consumer.host == host->id(); };
  if (visibility.side == Side::consumer && std::ranges::none_of(facts.consumers, runs_there))
    return "that client reported no work with POST /history";
  return {};
}

}  // namespace

std::vector<std::string> conclude_served(const scenarios::Scenario& scenario, const check::History& history,
                                         const wire::WireTap& tap, scenarios::RunResult& result) {
  for (const check::MetricInfo& info : check::all_metrics()) {
    const Sight sight = sight_of(info.metric, scenario, tap);
    // Harm that is found is true, whatever else went unseen.
    const bool is_proven = sight == Sight::partial && check::is_harm(info.metric) && result.verdict[info.metric] > 0;
    if (sight != Sight::whole && !is_proven) result.unknown.push_back(info.metric);
  }
  std::erase_if(result.verdict.findings, [&](const check::Finding& finding) { return !result.knows(finding.kind); });

  std::vector<std::string> refusals;
  std::erase_if(result.expectations, [&](const scenarios::ExpectationResult& judged) {
    const scenarios::Quantity& quantity = judged.expectation.quantity;
    const Metric metric = *check::find_metric(quantity.name);
    if (judged.implied) return !result.knows(metric);
    if (is_own_client(scenario, quantity.scope)) return false;
    const std::string why = why_unknown(judged, sight_of(metric, scenario, tap), history.facts());
    if (!why.empty())
      refusals.push_back(judged.expectation.place.describe(fmt::format("'{}' is not known: {}", quantity.text(), why)));
    return !why.empty();
  });
  return refusals;
}

}  // namespace klamm::serve
