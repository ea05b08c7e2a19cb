#include "search/fuzz.h"

#include <algorithm>

#include "protocol/events/common.h"
#include "scenarios/file/writer.h"
#include "search/plan.h"
#include "search/shrink.h"

namespace klamm::search {
namespace {

constexpr uint64_t replay_one_in = 20;
constexpr std::chrono::seconds time_to_shrink_programs{120};
constexpr std::chrono::seconds time_to_shrink_real_kafka{600};
// One job may hold two starts of the cluster and two runs.
constexpr int cpu_limit_factor_of_real_kafka = 4;
// With its share of the snapshot.
constexpr uint64_t bytes_of_a_real_node = uint64_t{700} << 20;

// For a seed that gave no result.
Summary lost_seed(const scenarios::Scenario& scenario, uint64_t seed, Diagnosis diagnosis) {
  return {.seeds_run = 1,
          .seeds_failed = 1,
          .failures = {failure_of(plan_faults(scenario, seed), std::move(diagnosis), nullptr)}};
}

Summary summary_of_run(const scenarios::Scenario& plan, const scenarios::RunResult& result, const Probes& probes) {
  const std::vector<Diagnosis> diagnoses = diagnose(result);
  Summary summary{.seeds_run = 1,
                  .seeds_failed = diagnoses.empty() ? 0U : 1U,
                  .simulated = result.simulated,
                  .messages = result.messages,
                  .probes = probes.reached(),
                  .tally = tally_of(result, diagnoses.empty() ? "" : diagnoses.front().signature.kind)};
  if (!diagnoses.empty()) summary.failures = {failure_of(plan, diagnoses.front(), &result)};
  return summary;
}

// The last seed of a family is run again from scratch, since its snapshot is of no more use.
bool repeats(const scenarios::Scenario& plan, std::string_view hash, Player& player) {
  const uint64_t seed = *plan.seed;
  const bool from_scratch = is_played_from_a_snapshot(plan) ? seed % seeds_of_a_family == 0 : seed % replay_one_in == 0;
  if (from_scratch) {
    player.forget();
    return trace_hash_of(scenarios::run_scenario(plan, {.seed = seed})) == hash;
  }
  return seed % replay_one_in != 0 ||
         player.play(plan, [](const scenarios::RunResult& result, const Probes& /*probes*/) {
           return trace_hash_of(result);
         }) == hash;
}

Diagnosis failure_to_repeat(const scenarios::Scenario& plan) {
  const std::string cause = "a second run of the seed gave another trace";
  if (!plan.has_real_processes()) return {{std::string{replay_kind}}, cause};
  const std::string advice = "Run the seed with --check-determinism to see where.";
  if (!plan.executes()) return {{std::string{replay_kind}}, cause, advice};
  return {{std::string{program_kind}, std::string{replay_kind}}, cause, advice};
}

// Gives the JSON of its summary.
std::string run_seed(const scenarios::Scenario& scenario, uint64_t seed, Player& player) try {
  const scenarios::Scenario plan = plan_faults(scenario, seed);
  const std::string text = player.play(plan, [&](const scenarios::RunResult& result, const Probes& probes) {
    return trace_hash_of(result) + to_json(summary_of_run(plan, result, probes));
  });
  const size_t end_of_hash = text.find('{');
  if (repeats(plan, text.substr(0, end_of_hash), player)) return text.substr(end_of_hash);
  Summary summary = summary_from_json(text.substr(end_of_hash));
  summary.seeds_failed = 1;
  summary.failures = {failure_of(plan, failure_to_repeat(plan), nullptr)};
  return to_json(summary);
} catch (const sim::Defect& defect) {
  return to_json(lost_seed(scenario, seed, {{std::string{crash_kind}, without_host(defect)}, defect.what()}));
} catch (const scenarios::BadInput& refusal) {
  const std::string mechanism{scenario.real_kafka() != nullptr ? start_mechanism : ""};
  return to_json(lost_seed(scenario, seed, {{std::string{unfinished_kind}, mechanism}, refusal.what()}));
}

class ScenarioTest final : public SeedTest {
 public:
  ScenarioTest(const scenarios::Scenario& scenario, const Campaign& campaign, const FuzzOptions& options,
               Summary& summary)
      : scenario_(scenario), cpu_limit_(campaign.cpu_limit), options_(options), summary_(summary) {}

  void try_seed(uint64_t seed, const Send& send) const override { send(run_seed(scenario_, seed, player_)); }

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
    Player player{sim::LogLevel::off};
    search::shrink(plan_faults(scenario_, seed), {scenario_, failure_with(seed).diagnosis, go_on, send}, player);
  }

  void take_shrunk(uint64_t seed, const std::vector<std::string>& messages) override {
    Failure shrunk = summary_from_json(messages.back()).failures.at(0);
    shrunk.seeds = failure_with(seed).seeds;
    shrunk.shrunk = true;
    failure_with(seed) = std::move(shrunk);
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
  mutable Player player_{options_.log};  // each worker has its own
};

// What real programs and brokers ask of a campaign.
Campaign fitted_to(const scenarios::Scenario& scenario, Campaign campaign) {
  if (!scenario.has_real_processes()) return campaign;
  campaign.core_for_each_worker = true;
  campaign.time_to_shrink = time_to_shrink_programs;
  if (scenario.real_kafka() != nullptr) {
    campaign.time_to_shrink = time_to_shrink_real_kafka;
    campaign.cpu_limit *= cpu_limit_factor_of_real_kafka;
  }
  if (is_played_from_a_snapshot(plan_faults(scenario, campaign.first_seed))) campaign.family_size = seeds_of_a_family;
  return campaign;
}

}  // namespace

int usual_jobs(const scenarios::Scenario& scenario) {
  if (scenario.real_kafka() == nullptr) return usable_cores();
  uint64_t nodes = 0;
  for (const scenarios::ClusterSpec& cluster : scenario.clusters)
    nodes += cluster.brokers + (cluster.combined ? 0 : cluster.controllers);
  return static_cast<int>(
      std::clamp<uint64_t>(usable_memory_bytes() / (nodes * bytes_of_a_real_node), 1, usable_cores()));
}

Summary fuzz(const scenarios::Scenario& scenario, const Campaign& campaign, const FuzzOptions& options) {
  const auto began = std::chrono::steady_clock::now();
  const std::string real_kafka = scenario.real_kafka() != nullptr ? scenario.real_kafka()->version : "";
  const std::string identity = fmt::format("{}{} {} {}", real_kafka, scenarios::write_scenario(scenario),
                                           campaign.first_seed, campaign.seeds.value_or(0));
  Summary summary{
      .version = KLAMM_VERSION,
      .scenario = scenario.name,
      .real_kafka = real_kafka,
      .fingerprint = fmt::format("{:016x}", static_cast<uint64_t>(protocol::events::content_hash(identity))),
      .shards = {campaign.shard}};
  std::optional<OrphanWait> programs_end;
  if (scenario.has_real_processes()) programs_end.emplace();
  const Campaign fitted = fitted_to(scenario, campaign);
  ScenarioTest test{scenario, fitted, options, summary};
  run_campaign(fitted, test);
  for (const Failure& failure : summary.failures) {
    if (failure.diagnosis.signature.is_of_start() && failure.seeds == summary.seeds_run)
      throw scenarios::BadInput{{}, failure.diagnosis.cause};
  }
  summary.interrupted = campaign.interrupted();
  summary.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return summary;
}

}  // namespace klamm::search
