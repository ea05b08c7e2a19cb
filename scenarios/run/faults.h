// The verbs that act on hosts, their network and their disks.
#pragma once

#include <map>

#include "scenarios/run/result.h"
#include "scenarios/run/stage.h"

namespace klamm::scenarios {

// A step cannot do what it says, as when its target is a role that nobody holds.
struct StepFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Faults {
 public:
  explicit Faults(Stage& stage) : stage_(stage), simulation_(stage.simulation()) {}

  // Applies the step, and arranges for its `for`. Returns the hosts that it hit: none if `max_down` held it back.
  // Throws StepFailure.
  world::Hosts apply(const Step& step);
  // A real client has made its first request. The faults that are waiting out their `for` hit it too, if they name it.
  void meet(sim::Host& client);
  // The intercept steps that have caught no request so far.
  std::vector<const Step*> idle_interceptions() const;

  // For the verbs that `apply` does not take: skips, and the administrator's work unless it is refused.
  void count_as_played(const Step& step) { played_.push_back(&step); }
  void count_as_refused(const Step& step) { std::erase(played_, &step); }
  // Fills in the faults played so far. One that had nothing to act on, or caught no request, is not among them.
  void report(RunResult& result) const;

 private:
  struct Lasting {
    const Step* step;
    sim::Instant end;
    world::Hosts hosts;
    world::Hosts other_side;
  };

  world::Hosts resolve(const Targets& targets);
  bool within_limit(const world::Hosts& hosts, int32_t max_down);
  // Each returns how to undo what it did.
  world::Action apply_to(sim::Host& host, const Step& step, const world::Hosts& other_side);
  world::Action apply_to_disks(sim::Host& host, const Step& step);
  world::Action intercept(const Step& step);
  void restart_in_turn(world::Hosts hosts, std::optional<int32_t> max_down);

  Stage& stage_;
  world::Simulation& simulation_;
  std::map<sim::HostId, int> faults_to_undo_;
  std::vector<const Step*> played_;
  std::vector<Lasting> lasting_;  // on the network, under `serve`
  std::vector<std::pair<const Step*, world::Interception*>> interceptions_;
};

}  // namespace klamm::scenarios
