// Plays a scenario in a world of its own, and judges it. Files, C++ tests and `klamm serve` all end up here.
//
//   Run run{scenario, {.seed = 7}};
//   run.start();
//   run.pause_at(30s, [&] { run.play(more_steps); });
//   const RunResult result = run.finish();
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "scenarios/run/applications.h"
#include "scenarios/run/sequence.h"
#include "scenarios/run/start_up.h"
#include "sim/host.h"

namespace klamm::scenarios {

struct RunOptions {
  uint64_t seed = 1;
  sim::LogLevel log = sim::LogLevel::off;
  // Called for every event.
  std::function<void(const sim::Event&, const sim::World&)> on_event{};
  // Called before any host starts, and once the result is whole, for a report that needs more than the result.
  std::function<void(const check::History&)> on_begin{};
  std::function<void(const check::History&, const RunResult&)> on_end{};
};

// It knows nothing of `faults:`; search::plan_faults turns those into steps beforehand. Whatever runs the world throws
// sim::Defect for a bug in Klamm. The scenario and all steps must outlive it.
class Run final : private sim::Observer {
 public:
  // The world is still empty.
  Run(const Scenario& scenario, RunOptions options);
  ~Run() override;

  // Runs until the clusters are up, which is time 0, and begins the scenario's steps. Throws BadInput if a cluster
  // refuses what the scenario declares.
  void start();
  // For a caller that brings applications of its own, and says when the scenario's steps begin.
  void start(Applications& applications);
  void begin_steps();
  // Runs until the scenario's `start_up` is over, if it has one. Nothing has yet looked at the run's seed, at
  // `meanwhile` or at what is expected other than `exits`, so a copy of the process may change them.
  void await_start_up();
  void set_seed(uint64_t seed) { options_.seed = seed; }

  // Takes the steps in their order, beside any other lists. Why one failed goes to `failures`, or else fails the run.
  Sequence& play(const std::vector<Step>& steps, std::vector<std::string>* failures = nullptr);
  // Runs until `done`, if any, holds, which gives true, or until `end`.
  bool advance(const world::Predicate& done, sim::Instant end, world::Pace pace = world::Pace::wait);
  // The action runs when the world passes that time, or a skip over it ends. It is outside every fiber and leaves no
  // mark on the trace, so it may fork the process.
  void pause_at(sim::Duration since_origin, world::Action action);

  // Whether every step has been taken and undone, and the administrators have nothing left to do.
  [[nodiscard]] bool steps_are_over();
  [[nodiscard]] bool administrators_are_idle();
  // Stops waiting for one step that has no time. False if there is none.
  bool give_up_a_step();
  // What is left of every list never fired.
  void cut_steps_short(std::string_view why);
  // What fails the run apart from its counts, each with its place.
  std::vector<std::string>& problems() { return problems_; }

  // Lets the applications finish, heals all, lets the world settle, and judges. The world can run on afterwards.
  [[nodiscard]] RunResult finish();
  // Changes nothing in the world.
  [[nodiscard]] RunResult result_so_far() { return result(check::Settled::no, problems_); }
  // For a run that cannot go on.
  [[nodiscard]] RunResult abandon(std::string why) { return result(check::Settled::no, {std::move(why)}); }

  const Scenario& scenario() const { return scenario_; }
  world::Simulation& simulation() { return simulation_; }
  // Once it has started.
  Topology& topology() { return *topology_; }
  Faults& faults() { return *faults_; }

 private:
  void observe(const sim::Event& event) override { options_.on_event(event, simulation_.world()); }
  void leave_start_up();
  RunResult result(check::Settled settled, std::vector<std::string> problems);

  const Scenario& scenario_;
  RunOptions options_;
  world::Simulation simulation_;
  std::optional<Topology> topology_;
  std::optional<Faults> faults_;
  std::optional<StartUp> start_up_;
  std::unique_ptr<Applications> declared_;
  Applications* applications_ = nullptr;
  std::vector<std::string> problems_;
  std::deque<Sequence> sequences_;
};

// A run that uses up its budget of work fails, and does not throw.
[[nodiscard]] RunResult finish_or_abandon(Run& run);
// From start to finish.
[[nodiscard]] RunResult run_scenario(const Scenario& scenario, const RunOptions& options);

}  // namespace klamm::scenarios
