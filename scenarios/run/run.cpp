#include "scenarios/run/run.h"

#include "scenarios/programs/programs.h"
#include "scenarios/run/conclusion.h"
#include "scenarios/run/declared_applications.h"

namespace klamm::scenarios {
namespace {

// Minutes of work, and far more than the largest scenario that the reader admits should need.
constexpr uint64_t max_turns = 1'000'000'000;
constexpr uint64_t max_turns_at_one_instant = 10'000'000;

class Tracer final : public sim::Observer {
 public:
  Tracer(const RunOptions& options, const sim::World& world) : options_(options), world_(world) {}

  void observe(const sim::Event& event) override { options_.on_event(event, world_); }

 private:
  const RunOptions& options_;
  const sim::World& world_;
};

}  // namespace

RunResult run_scenario(const Scenario& scenario, const RunOptions& options) {
  world::Simulation simulation{options.seed, protocol::Rules{scenario.kafka}};
  sim::World& world = simulation.world();
  world.set_log_level(options.log);
  world.set_budget(max_turns, max_turns_at_one_instant);
  Tracer tracer{options, world};
  if (options.on_event) world.observe(tracer);
  if (options.on_begin) options.on_begin(simulation.history());

  RunResult result{.scenario = scenario.name, .kafka = scenario.kafka.name(), .seed = options.seed};
  Stage stage{scenario, simulation};
  const Programs programs{stage};
  Player player{stage, programs};
  try {
    player.play();
    result.verdict = simulation.settle(scenario.settle);
    result.problems = player.problems();
    result.caveats = player.caveats();
    for (const std::string& client : stage.clients_never_started())
      result.caveats.push_back(client + " was never started");
  } catch (const sim::BudgetExhausted& exhausted) {
    result.verdict = check::judge(simulation.history(), check::Settled::no);
    result.problems = {scenario.place.describe(fmt::format("the scenario does not finish: {}", exhausted.what()))};
  }
  programs.report(result);
  player.faults().report(result);
  take_totals(world, result);
  conclude(scenario, simulation.history(), result);
  if (options.on_end) options.on_end(simulation.history(), result);
  return result;
}

}  // namespace klamm::scenarios
