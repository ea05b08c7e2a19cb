// Runs a scenario's world until its steps are taken, its producers have closed and its programs have exited.
#pragma once

#include <string>
#include <vector>

#include "scenarios/programs/exit_wait.h"
#include "scenarios/run/sequence.h"

namespace klamm::scenarios {

class Player {
 public:
  Player(Stage& stage, const Programs& programs);

  // Returns when it is time to heal and settle.
  void play();
  // What fails the run apart from its counts, each with its place. Ask once the world has settled.
  std::vector<std::string> problems();
  const std::vector<std::string>& caveats() const { return caveats_; }
  const Faults& faults() const { return faults_; }

 private:
  // For what may never come: gives up once no record has made progress for longer than any client would wait.
  bool wait_for(const world::Predicate& done);
  int64_t progress() const;
  // An application that the run must still wait for, if there is one.
  const sim::Host* awaited() const;
  void report_standstill();
  void report_idle_producers();

  const Scenario& scenario_;
  world::Simulation& simulation_;
  sim::World& world_;
  sim::Duration patience_;
  const Programs& programs_;
  ExitWait exits_;
  world::Hosts producers_;  // and programs with input
  std::vector<std::string> problems_;
  std::vector<std::string> caveats_;
  Faults faults_;
  Sequence steps_;
  Sequence meanwhile_;
};

}  // namespace klamm::scenarios
