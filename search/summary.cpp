#include "search/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/writer.h"

namespace klamm::search {

Failure failure_of(scenarios::Scenario plan, Diagnosis diagnosis, const scenarios::RunResult* result) {
  plan.about = "A failure that klamm fuzz found.";
  Failure failure{.seed = *plan.seed,
                  .diagnosis = std::move(diagnosis),
                  .plan = scenarios::write_scenario(plan),
                  .steps = std::ssize(plan.steps) + std::ssize(plan.meanwhile)};
  for (const check::MetricInfo& metric : check::all_metrics()) {
    if (metric.kind == check::MetricKind::count)
      failure.counts.emplace(metric.name, result ? result->verdict[metric.metric] : 0);
  }
  if (result) failure.trace_hash = trace_hash_of(*result);
  return failure;
}

std::string trace_hash_of(const scenarios::RunResult& result) { return fmt::format("{:016x}", result.trace_hash); }

bool Summary::passed() const {
  const bool is_complete = !interrupted && (is_share || shards_missing() == 0);
  return seeds_failed == 0 && failures.empty() && seeds_run > 0 && is_complete && !faults_never_fired();
}

bool Summary::found_defect() const {
  return std::ranges::any_of(failures, [](const Failure& each) { return each.diagnosis.signature.is_defect(); });
}

void Summary::add(const Summary& other) {
  seeds_run += other.seeds_run;
  seeds_failed += other.seeds_failed;
  interrupted = interrupted || other.interrupted;
  simulated += other.simulated;
  wall_seconds += other.wall_seconds;
  messages += other.messages;
  for (const auto& [probe, seeds] : other.probes) probes[probe] += seeds;
  if (tally && other.tally) {
    tally->add(*other.tally);
  } else {
    tally.reset();
  }
  for (const Failure& failure : other.failures) {
    const auto known = std::ranges::find(failures, failure.diagnosis.signature,
                                         [](const Failure& each) { return each.diagnosis.signature; });
    if (known == failures.end()) {
      failures.push_back(failure);
      continue;
    }
    const uint64_t seeds = known->seeds + failure.seeds;
    if (failure.seed < known->seed) *known = failure;
    known->seeds = seeds;
  }
  std::ranges::stable_sort(failures, {}, &Failure::seed);
}

}  // namespace klamm::search
