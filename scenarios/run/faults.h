// Takes steps: finds their hosts, calls their verbs, has them undone, and counts what was played.
#pragma once

#include <algorithm>
#include <map>

#include "scenarios/run/result.h"
#include "scenarios/run/topology.h"

namespace klamm::scenarios {

// A step cannot do what it says, as when its target is a role that nobody holds.
struct StepFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Faults;

// What a verb's functions are given: a step, on one of its hosts.
struct StepContext {
  Faults& faults;
  Topology& topology;
  world::Simulation& simulation;
  const Step& step;
  sim::Host* host;      // null if the step has no targets
  world::Hosts others;  // the other side, or those whose turn is yet to come
  std::function<void(const std::string& cause)> on_refusal;
  // Of the host just before.
  bool was_running = host != nullptr && host->running();
  uint32_t incarnation = host != nullptr ? host->incarnation() : 0;

  template <class Arguments>
  const Arguments& arguments() const {
    return std::get<Arguments>(step.arguments);
  }
  sim::Network& network() const { return simulation.world().network(); }
};

class Faults {
 public:
  explicit Faults(Topology& topology) : topology_(topology), simulation_(topology.simulation()) {}

  // Applies the step, and arranges for its `for`. Returns the hosts that it hit: none if `max_down` held it back.
  // Throws StepFailure. `on_refusal` is told later if the cluster refuses the administrator, or never answers.
  world::Hosts apply(const Step& step, const std::function<void(const std::string& cause)>& on_refusal = {});
  // A real client has made its first request. The faults that are waiting out their `for` hit it too, if they name it.
  void meet(sim::Host& client);
  // The intercept steps that have caught no request so far.
  std::vector<const Step*> idle_interceptions() const;

  // Fills in the faults played so far. One that had nothing to act on, or caught no request, is not among them.
  void report(RunResult& result) const;

  // For the verbs' functions.
  // `by_rack` counts a rack's brokers as one.
  bool within_limit(const world::Hosts& hosts, std::optional<int32_t> max_down, bool by_rack = false);
  void arm_interception(const Step& step);
  void disarm_interception(const Step& step);
  // The step after one that is under way waits for it, unless it has a time or a condition of its own.
  void set_under_way(const Step& step, bool is_so);
  bool is_under_way(const Step& step) const { return std::ranges::count(under_way_, &step) > 0; }
  bool has_any_under_way() const { return !under_way_.empty(); }
  void count_as_refused(const Step& step) { std::erase(played_, &step); }

 private:
  struct Lasting {
    const Step* step;
    sim::Instant end;
    world::Hosts hosts;
    world::Hosts other_side;
  };

  world::Hosts resolve(const Targets& targets);
  // Returns how to undo it.
  world::Action perform(const Step& step, sim::Host* host, world::Hosts others,
                        std::function<void(const std::string& cause)> on_refusal = {});

  Topology& topology_;
  world::Simulation& simulation_;
  std::map<sim::HostId, int> faults_to_undo_;
  std::vector<const Step*> played_;
  std::vector<const Step*> under_way_;
  std::vector<Lasting> lasting_;  // on the network, under `serve`
  std::vector<std::pair<const Step*, world::Interception*>> interceptions_;
};

}  // namespace klamm::scenarios
