// The inside of a public World: a scenario that grows call by call, played by the same parts that play a file.
#pragma once

#include <list>

#include "scenarios/file/read/context.h"
#include "scenarios/run/sequence.h"
#include "sdk/cpp/arguments.h"
#include "sdk/cpp/machine.h"

namespace klamm::sdk {

class Session final : private sim::Observer {
 public:
  explicit Session(uint64_t world_seed) : seed(world_seed) {}
  ~Session() override;

  bool has_begun() const { return simulation_.has_value(); }
  // Makes the simulation, for the release in `context`.
  void begin();
  // These refuse until it has begun.
  world::Simulation& simulation();
  scenarios::Stage& stage();
  scenarios::Faults& faults();
  Duration now();
  // With no name, the only one.
  world::Cluster& cluster_named(const Arguments& call, const std::string& name);

  // Refuses a call that only the test itself may make, if it comes from a host or a condition.
  void require_test_body(const Arguments& call) const;
  // Whether time 0 is still to come.
  bool is_setting_up() const { return machines.empty() && plays_.empty() && single_steps_.empty(); }

  // Runs the world as `advance` does, and then throws if an invariant broke.
  void drive(const std::function<void()>& advance);
  // Stops early, and throws, if an invariant breaks.
  bool run_until(const world::Predicate& done, Duration limit, world::Pace pace = world::Pace::wait);
  void add_invariant(std::string name, World::Condition holds);

  void apply(scenarios::Step step);
  void play(std::vector<scenarios::Step> steps);
  // Says that the steps last given to `play` are random faults.
  void mark_as_drawn();
  // None unless there were random faults to play.
  std::optional<int64_t> drawn_faults_played() const;
  check::Verdict settle(Duration limit);

  const uint64_t seed;
  scenarios::Context context;
  std::list<Cluster> clusters;
  std::list<Machine> machines;

  // For whoever runs the test.
  sim::LogLevel log = sim::LogLevel::off;
  std::vector<std::vector<size_t>> shrink_paths;  // by draw
  size_t draws_begun = 0;
  std::function<void(const std::string& value_as_text, bool path_exists)> on_draw;

 private:
  struct Play {
    std::vector<scenarios::Step> steps;
    std::optional<scenarios::Sequence> sequence;
  };

  void observe(const sim::Event& /*event*/) override { check_invariants(); }
  // False once one has broken.
  bool check_invariants();
  void finish_steps(Duration limit);
  const Machine* unfinished_job() const;

  std::optional<world::Simulation> simulation_;
  std::optional<scenarios::Stage> stage_;
  std::optional<scenarios::Faults> faults_;
  std::list<scenarios::Step> single_steps_;
  std::list<Play> plays_;
  std::vector<std::string> problems_;
  std::vector<std::pair<std::string, World::Condition>> invariants_;
  std::string breach_;
  bool is_driving_ = false;
  bool has_drawn_faults_ = false;
};

}  // namespace klamm::sdk
