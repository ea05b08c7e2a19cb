#include "scenarios/run/run.h"

#include <algorithm>

#include "scenarios/programs/databases.h"
#include "scenarios/run/conclusion.h"
#include "scenarios/run/declared_applications.h"
#include "sim/network.h"

namespace klamm::scenarios {
namespace {

// Minutes of work, and far more than the largest scenario that the reader admits should need.
constexpr uint64_t max_turns_of_a_file = 1'000'000'000;
// A function that yields without end, at one instant, is stopped within a second.
constexpr uint64_t max_turns_at_one_instant = 10'000'000;

// A run on its start-up's own seed must not begin the same streams again, or it would draw the same ids twice.
uint64_t first_seed_of(const Scenario& scenario, uint64_t seed) {
  constexpr uint64_t start_up_salt = 0x9e37'79b9'7f4a'7c15;
  return scenario.start_up ? scenario.start_up->seed ^ start_up_salt : seed;
}

}  // namespace

Run::Run(const Scenario& scenario, RunOptions options)
    : scenario_(scenario),
      options_(std::move(options)),
      simulation_(first_seed_of(scenario, options_.seed), protocol::Rules{scenario.kafka}) {
  sim::World& world = simulation_.world();
  world.set_log_level(options_.log);
  world.set_budget(UINT64_MAX, max_turns_at_one_instant);
  if (options_.on_event) world.observe(*this);
  if (options_.on_begin) options_.on_begin(simulation_.history());
}

// Processes refer to the members, so they must end first.
Run::~Run() { simulation_.world().shut_down(); }

void Run::start() {
  simulation_.world().set_budget(max_turns_of_a_file, max_turns_at_one_instant);
  if (scenario_.executes() || std::ranges::any_of(scenario_.consumers, &ConsumerSpec::shares))
    simulation_.interceptor().watch_share_groups();
  const auto guests = scenario_.executes() ? std::make_shared<Guests>(scenario_, simulation_) : nullptr;
  faults_.emplace(topology_.emplace(scenario_, simulation_, [&] {
    if (guests) start_databases(guests);
  }));
  declared_ = std::make_unique<DeclaredApplications>(*this, guests);
  applications_ = declared_.get();
  if (scenario_.start_up) start_up_.emplace(*topology_);
  begin_steps();
}

void Run::start(Applications& applications) {
  // Its clients are not known beforehand.
  simulation_.interceptor().watch_share_groups();
  faults_.emplace(topology_.emplace(scenario_, simulation_));
  applications_ = &applications;
}

void Run::begin_steps() {
  play(scenario_.steps);
  if (!start_up_) play(scenario_.meanwhile);
}

void Run::await_start_up() {
  if (start_up_) start_up_->wait_out();
}

void Run::leave_start_up() {
  await_start_up();
  simulation_.world().reseed(options_.seed);
  play(scenario_.meanwhile);
}

Sequence& Run::play(const std::vector<Step>& steps, std::vector<std::string>* failures) {
  return sequences_.emplace_back(steps, *topology_, *faults_, failures != nullptr ? *failures : problems_);
}

bool Run::advance(const world::Predicate& done, sim::Instant end, world::Pace pace) {
  return simulation_.agenda().run_until(done, end, pace);
}

void Run::pause_at(sim::Duration since_origin, world::Action action) {
  simulation_.agenda().pause_at(simulation_.world().origin() + since_origin, std::move(action));
}

bool Run::steps_are_over() { return simulation_.agenda().empty() && administrators_are_idle(); }

bool Run::administrators_are_idle() {
  return std::ranges::all_of(simulation_.clusters(), &world::Cluster::administrator_is_idle);
}

bool Run::give_up_a_step() {
  return std::ranges::any_of(sequences_, [](Sequence& sequence) { return sequence.give_up(); });
}

void Run::cut_steps_short(std::string_view why) {
  for (Sequence& sequence : sequences_) sequence.cut_short(why);
}

RunResult Run::finish() {
  if (start_up_) leave_start_up();
  applications_->await_work();
  cut_steps_short("the run ended first");
  applications_->await_exits();
  simulation_.settle(scenario_.settle);
  applications_->await_checks();
  for (const Step* step : faults_->idle_interceptions()) note_failure(*step, "matched no request", problems_);
  return result(check::Settled::yes, std::exchange(problems_, {}));
}

RunResult Run::result(check::Settled settled, std::vector<std::string> problems) {
  const sim::World& world = simulation_.world();
  for (const world::Cluster& cluster : simulation_.clusters()) {
    if (!cluster.crash().empty() && !expects_exits(scenario_)) problems.emplace(problems.begin(), cluster.crash());
  }
  RunResult result{.scenario = scenario_.name,
                   .kafka = scenario_.kafka.name(),
                   .real_kafka = scenario_.real_kafka() ? scenario_.real_kafka()->version : "",
                   .seed = options_.seed,
                   .trace_hash = world.trace_hash(),
                   .simulated = world.now() - world.origin() - world.clock().skipped,
                   .events = world.event_count(),
                   .messages = world.network().deliveries(),
                   .verdict = check::judge(simulation_.history(), settled),
                   .problems = std::move(problems)};
  applications_->report(result, settled);
  faults_->report(result);
  conclude(scenario_, simulation_.history(), result);
  if (options_.on_end) options_.on_end(simulation_.history(), result);
  return result;
}

RunResult finish_or_abandon(Run& run) try { return run.finish(); } catch (const sim::BudgetExhausted& exhausted) {
  return run.abandon(run.scenario().place.describe(fmt::format("the scenario does not finish: {}", exhausted.what())));
}

RunResult run_scenario(const Scenario& scenario, const RunOptions& options) {
  Run run{scenario, options};
  run.start();
  return finish_or_abandon(run);
}

}  // namespace klamm::scenarios
