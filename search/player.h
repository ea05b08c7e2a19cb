// Plays plans, and pays for a start-up once for all the plans in a row that share it. It keeps the world and its real
// programs as they were at the end of that start-up, and plays each plan in a copy of this process.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "scenarios/run/run.h"
#include "search/probes.h"

namespace klamm::search {

class Player {
 public:
  // Makes text of a run, since only text comes back from a copy. What else it changes may be lost.
  using Reading = std::function<std::string(const scenarios::RunResult& result, const Probes& probes)>;

  explicit Player(sim::LogLevel log);
  ~Player();

  // The plan has its seed and no `faults:`. Its trace, and what is thrown, are as with `run_scenario`. If the copy
  // dies, this process dies in the same way.
  [[nodiscard]] std::string play(const scenarios::Scenario& plan, const Reading& read);
  // Ends the programs that it has kept.
  void forget();

 private:
  class Snapshot;

  sim::LogLevel log_;
  std::unique_ptr<Snapshot> snapshot_;
};

[[nodiscard]] bool is_played_from_a_snapshot(const scenarios::Scenario& plan);

}  // namespace klamm::search
