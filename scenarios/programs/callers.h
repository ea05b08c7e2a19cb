// A scenario's HTTP callers, each on a host of its own.
#pragma once

#include <memory>

#include "scenarios/programs/transcript.h"
#include "scenarios/run/topology.h"

namespace klamm::scenarios {

class Callers {
 public:
  // Adds their hosts, each of which ends when its last call has. The transcript may be null if there are none.
  Callers(Topology& topology, const std::shared_ptr<Transcript>& transcript);

  // Adds a problem or a caveat for each whose service never listened, or never said yes.
  void report(RunResult& result) const;

 private:
  class Caller;

  std::vector<std::shared_ptr<Caller>> callers_;
};

}  // namespace klamm::scenarios
