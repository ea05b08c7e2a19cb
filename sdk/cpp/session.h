// The C++ API: a user's functions as hosts of a simulated world. include/klamm/ is all that users see, and docs/cpp.md
// is their manual.
//
//   World world{seed};
//   world.cluster().create_topic("orders", {.replicas = 3});
//   world.host("shop", [](Host& host) { Producer{host, {}}.send({.topic = "orders", .value = "1"}).get(); });
//   world.kill("leader of orders-0", 5s);
//   const int64_t lost = world.settle().count("lost");
//
// A Session is the inside of a World: a scenario that grows call by call, held to the same checks as a file
// (scenarios/model/validation.h) and played by the same Run. explore/ runs a test for many seeds.
#pragma once

#include <list>

#include "scenarios/model/builder.h"
#include "scenarios/run/run.h"
#include "sdk/cpp/machine.h"

namespace klamm::sdk {

class Session final : private scenarios::Applications {
 public:
  explicit Session(uint64_t world_seed) : seed(world_seed) {}

  bool has_begun() const { return run_.has_value(); }
  // Makes the run, for the release in `builder`.
  void begin();
  // These refuse until it has begun.
  scenarios::Run& run();
  world::Simulation& simulation() { return run().simulation(); }
  scenarios::Topology& topology() { return run().topology(); }
  Duration now();
  // With no name, the only one.
  world::Cluster& cluster_named(const scenarios::Origin& call, const std::string& name);

  // Refuses a call that only the test itself may make, if it comes from a host or a condition.
  void require_test_body(const scenarios::Origin& call) const;
  // The builder, for a call that adds hosts or steps. It must come from the test itself, and after a cluster.
  scenarios::ScenarioBuilder& amend(const scenarios::Origin& call);
  // Whether time 0 is still to come.
  bool is_setting_up() const { return machines.empty() && plays_.empty() && single_steps_.empty(); }

  // Runs the world as `action` does, and then throws if an invariant broke.
  void drive(const std::function<void()>& action);
  // Stops early, and throws, if an invariant breaks.
  bool run_until(const world::Predicate& done, Duration limit, world::Pace pace = world::Pace::wait);
  void add_invariant(std::string name, World::Condition holds);

  void apply(scenarios::Step step);
  void play(std::vector<scenarios::Step> steps);
  // None unless there were random faults to play.
  std::optional<int64_t> drawn_faults_played();
  // Throws if the run has problems apart from its counts.
  check::Verdict settle(Duration limit);

  const uint64_t seed;
  scenarios::ScenarioBuilder builder;
  std::list<Cluster> clusters;
  std::list<Machine> machines;

  // For whoever runs the test.
  sim::LogLevel log = sim::LogLevel::off;
  std::vector<std::vector<size_t>> shrink_paths;  // by draw
  size_t draws_begun = 0;
  std::function<void(const std::string& value_as_text, bool path_exists)> on_draw;

 private:
  void await_work() override;
  void await_exits() override;
  // As `run_until`, but from within `drive`.
  bool advance(const world::Predicate& done, Duration limit, world::Pace pace = world::Pace::wait);
  // False once one has broken.
  bool check_invariants();
  void throw_if_broken();
  const Machine* unfinished_job() const;

  std::list<scenarios::Step> single_steps_;
  std::list<std::vector<scenarios::Step>> plays_;
  std::vector<std::pair<std::string, World::Condition>> invariants_;
  std::string breach_;
  bool is_driving_ = false;
  // Last, as the users' functions in it refer to the other members.
  std::optional<scenarios::Run> run_;
};

}  // namespace klamm::sdk
