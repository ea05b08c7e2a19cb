// Keeps a run going until its programs have had their say: one that has yet to exit may yet fail.
#pragma once

#include "scenarios/programs/programs.h"

namespace klamm::scenarios {

// It waits for each program that was stopped, and for each that neither joins a group nor listens on a port, unless it
// is always restarted.
class ExitWait {
 public:
  // `stop_limit` is how long a stopped one may take.
  ExitWait(Topology& topology, const Programs& programs, sim::Duration stop_limit);

  // With the faults as the steps left them, since such a program may be the whole workload.
  void wait_under_faults();
  // For those that have not had their time in a sound world.
  void wait_once_healed();
  // The problem with a program that was stopped and still runs, if there is one.
  [[nodiscard]] std::optional<std::string> first_ignored_stop() const;
  // Adds a problem or a caveat for each program that has not exited, or never began.
  void report(std::vector<std::string>& problems, std::vector<std::string>& caveats) const;

 private:
  struct Entry {
    const ProgramSpec* spec;
    const sim::Host* host;
    bool is_given_up = false;
  };

  std::string ignored_stop(const Entry& entry) const;
  bool is_pending(const Entry& entry) const;
  bool is_world_impaired() const;
  void wait_for(const std::function<bool(const Entry&)>& is_awaited);

  const Scenario& scenario_;
  world::Simulation& simulation_;
  const Programs& programs_;
  sim::Duration stop_limit_;
  std::vector<Entry> entries_;
};

}  // namespace klamm::scenarios
