#include "search/fuzz.h"

#include <algorithm>

#include "protocol/events/common.h"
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
                  .plan = scenarios::write_scenario(plan),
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

// For a seed that gave no result.
Summary lost_seed(const scenarios::Scenario& scenario, uint64_t seed, Diagnosis diagnosis) {
  return {.seeds_run = 1,
          .seeds_failed = 1,
          .failures = {failure_of(plan_faults(scenario, seed), std::move(diagnosis), {})}};
}

Summary run_seed(const scenarios::Scenario& scenario, uint64_t seed, sim::LogLevel log) try {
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

class ScenarioTest final : public SeedTest {
 public:
  ScenarioTest(const scenarios::Scenario& scenario, const Campaign& campaign, const FuzzOptions& options,
               Summary& summary)
      : scenario_(scenario), cpu_limit_(campaign.cpu_limit), options_(options), summary_(summary) {}

  void try_seed(uint64_t seed, const Send& send) const override {
    send(to_json(run_seed(scenario_, seed, options_.log)));
  }

  Outcome take_result(JobResult result) override {
    const Summary seed = summary_of(result);
    summary_.add(seed);
    options_.on_progress(summary_);
    if (seed.failures.empty()) return Outcome::passed;
    return seed.failures.front().diagnosis.signature.stalls() ? Outcome::hopeless : Outcome::failed;
  }

  std::vector<uint64_t> seeds_to_shrink() override {
    std::vector<uint64_t> seeds;
    for (const Failure& failure : summary_.failures) {
      if (failure.diagnosis.signature.can_be_shrunk()) seeds.push_back(failure.seed);
    }
    return seeds;
  }

  void shrink(uint64_t seed, const std::function<bool()>& go_on, const Send& send) const override {
    const Failure& failure = failure_with(seed);
    const scenarios::Scenario plan = plan_faults(scenario_, seed);
    const FailingRun small = search::shrink({plan, scenarios::run_scenario(plan, {.seed = seed})}, scenario_,
                                            failure.diagnosis.signature, go_on);
    Failure shrunk = failure_of(small.scenario, diagnose(small.result).at(0), small.result.verdict);
    shrunk.seeds = failure.seeds;
    shrunk.shrunk = true;
    send(to_json({.failures = {shrunk}}));
  }

  void take_shrunk(uint64_t seed, const std::vector<std::string>& messages) override {
    failure_with(seed) = summary_from_json(messages.at(0)).failures.at(0);
    options_.on_progress(summary_);
  }

 private:
  Failure& failure_with(uint64_t seed) const { return *std::ranges::find(summary_.failures, seed, &Failure::seed); }

  Summary summary_of(const JobResult& result) const {
    if (result.end == JobResult::End::finished) return summary_from_json(result.messages.at(0));
    if (result.end == JobResult::End::crashed) {
      return lost_seed(scenario_, result.job,
                       {{std::string{crash_kind}, result.death}, "its process died: " + result.death});
    }
    return lost_seed(
        scenario_, result.job,
        {{std::string{hang_kind}}, fmt::format("it was still running after {} s of CPU time", cpu_limit_.count())});
  }

  const scenarios::Scenario& scenario_;
  std::chrono::seconds cpu_limit_;
  const FuzzOptions& options_;
  Summary& summary_;
};

}  // namespace

Summary fuzz(const scenarios::Scenario& scenario, const Campaign& campaign, const FuzzOptions& options) {
  const auto began = std::chrono::steady_clock::now();
  const std::string identity =
      fmt::format("{} {} {}", scenarios::write_scenario(scenario), campaign.first_seed, campaign.seeds.value_or(0));
  Summary summary{
      .version = KLAMM_VERSION,
      .scenario = scenario.name,
      .fingerprint = fmt::format("{:016x}", static_cast<uint64_t>(protocol::events::content_hash(identity))),
      .shards = {campaign.shard}};
  ScenarioTest test{scenario, campaign, options, summary};
  run_campaign(campaign, test);
  summary.interrupted = campaign.interrupted();
  summary.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return summary;
}

}  // namespace klamm::search
