#include "search/fuzz.h"

#include "scenarios/file/writer.h"
#include "scenarios/run/run.h"
#include "search/plan.h"
#include "search/probes.h"
#include "search/shrink.h"
#include "sim/world.h"

namespace klamm::search {
namespace {

constexpr uint64_t replay_one_in = 20;

Failure failure_of(scenarios::Scenario plan, Diagnosis diagnosis, const check::Verdict& verdict) {
  plan.about = "A failure that klamm fuzz found.";
  Failure failure{.seed = *plan.seed,
                  .diagnosis = std::move(diagnosis),
                  .plan = with_version_line(scenarios::write_scenario(plan)),
                  .steps = std::ssize(plan.steps) + std::ssize(plan.meanwhile)};
  for (const check::MetricInfo& metric : check::all_metrics()) {
    if (metric.kind == check::MetricKind::count) failure.counts.emplace(metric.name, verdict[metric.metric]);
  }
  return failure;
}

// "broker-2: log.cpp:40: ..." is the same defect on any host.
std::string without_host(const sim::Defect& defect) {
  const std::string_view text = defect.what();
  return std::string{dynamic_cast<const sim::Crash*>(&defect) ? text.substr(text.find(": ") + 2) : text};
}

}  // namespace

Summary try_seed(const scenarios::Scenario& scenario, uint64_t seed, sim::LogLevel log) try {
  const scenarios::Scenario plan = plan_faults(scenario, seed);
  Probes probes;
  const scenarios::RunResult result = scenarios::run_scenario(
      plan, {.seed = seed, .log = log, .on_event = [&](const sim::Event& event, const sim::World& /*world*/) {
               probes.observe(event);
             }});
  std::vector<Diagnosis> diagnoses = diagnose(result);
  if (seed % replay_one_in == 0 && scenarios::run_scenario(plan, {.seed = seed}).trace_hash != result.trace_hash) {
    diagnoses = {{{std::string{replay_kind}}, "a second run of the seed gave another trace"}};
    if (!plan.programs.empty()) {
      diagnoses.front().signature = {std::string{program_kind}, std::string{replay_kind}};
      diagnoses.front().advice = "Run the seed with --check-determinism to see where.";
    }
  }
  Summary summary{.seeds_run = 1,
                  .seeds_failed = diagnoses.empty() ? 0U : 1U,
                  .simulated = result.simulated,
                  .messages = result.messages,
                  .probes = probes.reached(),
                  .tally = tally_of(result, diagnoses.empty() ? "" : diagnoses.front().signature.kind)};
  if (!diagnoses.empty()) summary.failures = {failure_of(plan, diagnoses.front(), result.verdict)};
  return summary;
} catch (const sim::Defect& defect) {
  return lost_seed(scenario, seed, {{std::string{crash_kind}, without_host(defect)}, defect.what()});
} catch (const scenarios::BadInput& refusal) {
  return lost_seed(scenario, seed, {{std::string{unfinished_kind}}, refusal.what()});
}

Summary lost_seed(const scenarios::Scenario& scenario, uint64_t seed, Diagnosis diagnosis) {
  return {.seeds_run = 1,
          .seeds_failed = 1,
          .failures = {failure_of(plan_faults(scenario, seed), std::move(diagnosis), {})}};
}

Failure shrink_failure(const scenarios::Scenario& scenario, const Failure& failure,
                       const std::function<bool()>& go_on) {
  const scenarios::Scenario plan = plan_faults(scenario, failure.seed);
  const Specimen small = shrink({plan, scenarios::run_scenario(plan, {.seed = failure.seed})}, scenario,
                                failure.diagnosis.signature, go_on);
  Failure shrunk = failure_of(small.scenario, diagnose(small.result).at(0), small.result.verdict);
  shrunk.seeds = failure.seeds;
  shrunk.shrunk = true;
  return shrunk;
}

}  // namespace klamm::search
