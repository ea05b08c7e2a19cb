#include "scenarios/serve/unknowns.h"

#include <algorithm>

#include "check/history/facts.h"
#include "scenarios/script/run/conclusion.h"
#include "sim/world.h"

namespace klamm::serve {
namespace {

using check::Metric;
using Metrics = std::span<const Metric>;

constexpr Metric of_reported_sends[] = {Metric::sent, Metric::failed, Metric::dropped, Metric::unnoticed,
                                        Metric::ghosts};
constexpr Metric of_reported_work[] = {Metric::processed,    Metric::skipped,  Metric::unprocessed,
                                       Metric::reprocessed,  Metric::repeated, Metric::out_of_order,
                                       Metric::aborted_reads};
constexpr Metric of_own_producers[] = {Metric::max_send_block};
constexpr Metric of_own_consumers[] = {Metric::dead_lettered,  Metric::max_lag,       Metric::max_delay,
                                       Metric::max_queue,      Metric::max_rate,      Metric::revoked,
                                       Metric::failed_commits, Metric::idle_instances};
constexpr Metric of_every_record[] = {Metric::acked,
                                      Metric::expired,
                                      Metric::stale_keys,
                                      Metric::aborted,
                                      Metric::retries,
                                      Metric::errors,
                                      Metric::produce_requests,
                                      Metric::stored,
                                      Metric::max_ack_time,
                                      Metric::unavailable,
                                      Metric::compaction_keeps_latest};
// What is found of these among some of the records is still true.
constexpr Metric of_some_records[] = {Metric::lost, Metric::duplicated, Metric::reordered};

bool has(Metrics metrics, Metric metric) { return std::ranges::count(metrics, metric) > 0; }

std::vector<Metric> unknown_metrics(const script::Scenario& scenario, const Knowledge& knows,
                                    const check::Verdict& verdict) {
  const bool own_producers = !scenario.producers.empty() && !knows.real_producers;
  const bool own_consumers = !(scenario.consumers.empty() && scenario.mirrors.empty()) && !knows.real_consumers;
  std::vector<Metric> unknown;
  const auto add = [&](Metrics metrics) { unknown.insert(unknown.end(), metrics.begin(), metrics.end()); };
  if (knows.past_limit || !(own_producers || knows.sends_reported)) add(of_reported_sends);
  if (knows.past_limit || !(own_consumers || knows.work_reported)) add(of_reported_work);
  if (!own_producers) add(of_own_producers);
  if (!own_consumers) add(of_own_consumers);
  if (!knows.past_limit) return unknown;
  add(of_every_record);
  std::ranges::copy_if(of_some_records, std::back_inserter(unknown), [&](Metric each) { return verdict[each] == 0; });
  return unknown;
}

// The newest record of a key may be one that the checker no longer followed.
void excuse_compaction(check::Verdict& verdict) {
  const std::string_view invariant = check::info_of(Metric::compaction_keeps_latest).name;
  std::erase_if(verdict.shares, [&](const check::Verdict::Share& share) {
    if (share.metric != Metric::violations || std::ranges::count(share.scopes, invariant) == 0) return false;
    verdict.total[static_cast<size_t>(Metric::violations)] -= share.count;
    return true;
  });
}

bool is_own_client(const script::Scenario& scenario, const std::string& scope) {
  return scenario.find_producer(scope) || scenario.find_consumer(scope) || scenario.find_mirror(scope);
}

// Empty if the quantity is known.
std::string why_unknown(const script::Quantity& quantity, const check::Facts& facts, const Knowledge& knows,
                        const script::RunResult& result) {
  const Metric metric = *check::find_metric(quantity.name);
  if (!result.knows(metric)) {
    if (knows.past_limit) return fmt::format("the run passed the limit of {} judged records", max_judged_records);
    if (has(of_reported_sends, metric) || has(of_reported_work, metric))
      return "the wire does not show it; report it with POST /history";
    return "the wire does not show it";
  }
  if (quantity.scope.empty()) return {};
  const sim::Name scope = facts.world.names().find(quantity.scope);
  if (facts.topics.contains(scope) || facts.find_partition(scope) != nullptr) return {};
  const sim::Host* host = facts.world.find_host(quantity.scope);
  if (host == nullptr) return "no client had that client.id";
  const auto runs_there = [&](const check::ConsumerFacts& consumer) { return consumer.host == host->id(); };
  if (has(of_reported_work, metric) && std::ranges::none_of(facts.consumers, runs_there))
    return "that client reported no work with POST /history";
  return {};
}

}  // namespace

std::vector<std::string> conclude_served(const script::Scenario& scenario, const check::History& history,
                                         const Knowledge& knowledge, script::RunResult& result) {
  result.unknown = unknown_metrics(scenario, knowledge, result.verdict);
  if (knowledge.past_limit) excuse_compaction(result.verdict);
  script::conclude(scenario, history, result);

  // The checker hears of no real group unless it reports, so short of the limit what it finds of groups is true.
  const auto is_sure = [&](Metric metric) {
    return result.knows(metric) || (!knowledge.past_limit && has(of_reported_work, metric));
  };
  std::erase_if(result.verdict.findings, [&](const check::Finding& finding) { return !is_sure(finding.kind); });
  std::vector<std::string> refusals;
  std::erase_if(result.expectations, [&](const script::ExpectationResult& judged) {
    const script::Quantity& quantity = judged.expectation.quantity;
    const Metric metric = *check::find_metric(quantity.name);
    if (judged.implied) return !result.knows(metric) && (judged.holds() || !is_sure(metric));
    if (is_own_client(scenario, quantity.scope)) return false;
    const std::string why = why_unknown(quantity, history.facts(), knowledge, result);
    if (!why.empty())
      refusals.push_back(judged.expectation.place.describe(fmt::format("'{}' is not known: {}", quantity.text(), why)));
    return !why.empty();
  });
  return refusals;
}

}  // namespace klamm::serve
