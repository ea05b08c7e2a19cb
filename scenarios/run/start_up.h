// When a scenario's `start_up` is over: once its programs have loaded what their work needs, which is what costs most.
#pragma once

#include <set>

#include "scenarios/run/topology.h"

namespace klamm::scenarios {

class StartUp final : public sim::Observer {
 public:
  // At time 0 of a scenario that has `start_up`.
  explicit StartUp(Topology& topology);

  // Runs the world until it is over, but not past `until`.
  void wait_out();

  void observe(const sim::Event& event) override;

 private:
  bool advance(const world::Predicate& done, sim::Instant end);
  sim::Duration await_callers();
  bool has_counted_callers(check::Metric metric);
  bool is_at_work(const ProgramSpec& program);
  bool are_all_at_work();

  Topology& topology_;
  const Scenario& scenario_ = topology_.scenario();
  sim::World& world_ = topology_.simulation().world();
  std::set<sim::HostId> hosts_at_work_;
  bool is_over_ = false;
};

}  // namespace klamm::scenarios
