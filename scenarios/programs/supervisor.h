// Starts programs and databases again when they end, as systemd or Kubernetes would.
#pragma once

#include <map>

#include "scenarios/run/topology.h"

namespace klamm::scenarios {

class Supervisor {
 public:
  struct Policy {
    bool after_success = false;  // an exit with status 0
    bool after_kill = false;     // a kill with no `for`
    bool is_kept_up = false;     // it starts again when all is healed, even if a step stopped it
  };
  // Is given the words for a host that never stays up, which follow its name.
  using GiveUp = std::function<void(const std::string& deed)>;

  explicit Supervisor(world::Simulation& simulation) : simulation_(simulation) {}

  void watch(sim::Host& host, Policy policy, GiveUp give_up);
  [[nodiscard]] bool watches(const sim::Host& host) const { return wards_.contains(host.id()); }

  // From the host's own fiber, as its process starts and ends. `words` tell how it ended.
  void note_start(sim::Host& host);
  void note_exit(sim::Host& host, bool has_failed, const std::string& words);
  // Just before a step ends the process.
  void note_step(sim::Host& host, sim::Ending how, std::optional<sim::Duration> lasts);
  // Leaves the host down for good.
  void abandon(sim::Host& host);

  // The faults are over: starts what is owed a start. From now on a host that keeps ending is given up.
  void heal();
  // Whether it is down, and its backoff is running.
  [[nodiscard]] bool will_start(const sim::Host& host) const;
  [[nodiscard]] bool will_start_any() const;

 private:
  struct Ward {
    sim::Host* host;
    Policy policy;
    GiveUp give_up;
    std::unique_ptr<sim::Timer> restart{};
    sim::Duration backoff{};
    sim::Instant started{};
    sim::Instant held_until{};  // by the `for` of a step
    int64_t work_at_start = 0;
    int exits_in_vain = 0;  // in a row, since all was healed
    bool is_owed_a_start = false;
    bool is_abandoned = false;
  };

  void schedule(Ward& ward);
  int64_t work_of(sim::Host& host) const;

  world::Simulation& simulation_;
  sim::World& world_ = simulation_.world();
  const check::History& history_ = simulation_.history();
  std::map<sim::HostId, Ward> wards_;
  bool is_healed_ = false;
};

}  // namespace klamm::scenarios
