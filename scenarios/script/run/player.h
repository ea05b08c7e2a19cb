// Takes a scenario's steps in order, each at its moment, and then waits for the end.
#pragma once

#include <string>
#include <vector>

#include "scenarios/script/run/faults.h"

namespace klamm::script {

class Player {
 public:
  explicit Player(Stage& stage);

  // Returns when it is time to heal and settle.
  void play();
  // What fails the run apart from its counts, each with its place. Ask once the world has settled.
  std::vector<std::string> problems();

 private:
  // Each throws StepFailure.
  void await(const Step& step);
  void take(const Step& step);

  void await_end();
  void wait_until(sim::Instant time, world::Pace pace);
  // For what may never come: gives up once no record has made progress for longer than any client would wait.
  bool wait_for(const world::Predicate& done);
  int64_t progress() const;
  void fail(const Step& step, std::string_view what);

  Stage& stage_;
  const Scenario& scenario_;
  world::Simulation& simulation_;
  sim::World& world_;
  Faults faults_;
  sim::Instant until_;
  sim::Duration patience_;
  // Those that the step before asked to stop.
  world::Hosts stopping_;
  std::vector<std::string> problems_;
};

}  // namespace klamm::script
