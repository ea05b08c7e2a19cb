// A scenario's real programs, as hosts of its topology.
#pragma once

#include <memory>

#include "scenarios/run/result.h"
#include "scenarios/run/topology.h"

namespace klamm::scenarios {

class Guests;
class Transcript;

class Programs {
 public:
  // Adds their hosts. With no programs it does nothing at all, and `guests` may be null.
  Programs(Topology& topology, const std::shared_ptr<Guests>& guests);

  // One that runs and has yet to show what its group reads. Until then the group would pass for caught up.
  [[nodiscard]] const sim::Host* yet_to_read() const;
  // Whether it runs, or only waits out the backoff before its restart.
  [[nodiscard]] bool is_alive(const sim::Host& host) const;
  // Whether its present process has joined a group or listens on a port, and so is not meant to exit.
  [[nodiscard]] bool is_service(const sim::Host& host) const;
  [[nodiscard]] bool reached_for_no_broker() const;
  // Null if there are no programs.
  [[nodiscard]] std::shared_ptr<Transcript> transcript() const;
  // Puts what they did wrong before the run's other problems.
  void report(RunResult& result) const;

 private:
  class Program;
  struct Shared;

  void add(Topology& topology, const ProgramSpec& spec);

  std::vector<const sim::Host*> hosts_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace klamm::scenarios
