// What a run must know of its applications to end: a file's own, a C++ test's hosts, or real clients.
#pragma once

#include "scenarios/run/result.h"

namespace klamm::scenarios {

// Run::finish calls these in their order.
class Applications {
 public:
  virtual ~Applications() = default;

  // Runs the world for as long as the steps and the workload should go on, with the faults as the steps leave them.
  virtual void await_work() = 0;
  // No step fires any more. Runs the world, healed if need be, until those that are meant to exit have.
  virtual void await_exits() = 0;
  // Kafka has settled. Runs the world until the applications have too, and then whatever checks them.
  virtual void await_checks() {}
  // Adds the problems and caveats that only they know of.
  virtual void report(RunResult& /*result*/, check::Settled /*settled*/) {}
};

}  // namespace klamm::scenarios
