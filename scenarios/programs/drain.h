// Kafka's own state does not show whether a service is done: it may hold records in an outbox, wait out a backoff or be
// reconnecting to its database. So the end of a run waits until nothing has moved for a while.
#pragma once

#include "scenarios/programs/supervisor.h"

namespace klamm::scenarios {

class Drain final : public sim::Observer {
 public:
  // At time 0.
  Drain(Topology& topology, const Supervisor& supervisor);

  // Once all is healed and Kafka has settled. Each takes the scenario's `settle` at most.
  void wait_out();
  // Only until Kafka has stayed caught up for a moment: a program's next request may be on the wire.
  void catch_up();

  void observe(const sim::Event& event) override;

 private:
  bool is_drained();

  const Scenario& scenario_;
  world::Simulation& simulation_;
  const Supervisor& supervisor_;
  sim::World& world_ = simulation_.world();
  sim::Instant last_move_ = world_.now();
  std::optional<sim::Instant> last_upset_;
};

}  // namespace klamm::scenarios
