// Kafka's own state does not show whether a service is done: it may hold records in an outbox, wait out a backoff or be
// reconnecting to its database. So the end of a run waits until nothing has moved for a while.
#pragma once

#include "scenarios/programs/supervisor.h"

namespace klamm::scenarios {

class Drain final : public sim::Observer {
 public:
  // At time 0.
  Drain(Topology& topology, const Supervisor& supervisor);

  // Kafka begins to settle. What has not caught up after the scenario's `settle` is left to be judged.
  void begin() { catch_up_by_ = world_.now() + scenario_.settle; }
  // Once Kafka has settled.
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
  sim::Instant catch_up_by_;
  sim::Instant last_move_ = world_.now();
  std::optional<sim::Instant> last_upset_;
};

}  // namespace klamm::scenarios
