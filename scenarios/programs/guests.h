// What a run's databases, programs and checks have in common: their working folders, how they find each other, and
// what they have done wrong.
#pragma once

#include <map>
#include <set>

#include "scenarios/programs/entrances.h"
#include "scenarios/programs/supervisor.h"
#include "scenarios/run/result.h"
#include "sim/guest/file_system.h"
#include "sim/guest/process.h"
#include "sim/guest/surroundings.h"

namespace klamm::scenarios {

// The world keeps each host's function after the topology is gone, so those functions share in owning this.
class Guests {
 public:
  Guests(const Scenario& scenario, world::Simulation& simulation) : scenario_(scenario), simulation_(simulation) {}

  const Scenario& scenario() const { return scenario_; }
  world::Simulation& simulation() { return simulation_; }
  Supervisor& supervisor() { return supervisor_; }
  ProgramEntrances& entrances() { return entrances_; }

  // Made on first use.
  sim::guest::FileSystem& files_of(sim::Host& host);
  // With the variables that lead to the brokers and the database, and then `more`.
  [[nodiscard]] sim::guest::Launch launch_of(const ProgramSpec& program, const sim::guest::Variables& more = {});
  // Those that resolve names, and note where `owner` looks for others in vain.
  [[nodiscard]] sim::guest::Process::Hooks hooks_of(const std::string& owner);
  // It counts as the host's present process for as long as it lives.
  [[nodiscard]] std::shared_ptr<sim::guest::Process> make_process(sim::Host& host, sim::guest::Launch launch,
                                                                  sim::guest::Process::Hooks hooks);
  // Null if there is none.
  [[nodiscard]] std::shared_ptr<const sim::guest::Process> process_of(const sim::Host& host) const;

  // Fails the run. Only the first offence of a program or database is told, whichever of its hosts commits it.
  void blame(const std::string& owner, const sim::Host& host, const Place& place, sim::guest::Misdeed misdeed,
             const std::string& deed);
  [[nodiscard]] bool has_blamed() const { return !offences_.empty(); }
  // Puts the offences before the run's other problems.
  void report(RunResult& result) const;

 private:
  struct Misses {
    std::set<std::string> unknown_hosts;
    std::set<int32_t> local_ports;
  };

  bool has_blamed(const std::string& owner) const;
  std::vector<std::string> misses_of(const std::string& owner) const;
  sim::guest::NameTable further_names() const;
  std::string advice_on_port(const std::string& owner, int32_t port) const;

  const Scenario& scenario_;
  world::Simulation& simulation_;
  sim::World& world_ = simulation_.world();
  sim::guest::CorePin pin_;
  Supervisor supervisor_{simulation_};
  ProgramEntrances entrances_{scenario_, simulation_};
  std::map<sim::HostId, sim::guest::FileSystem> files_;
  std::map<sim::HostId, std::weak_ptr<const sim::guest::Process>> processes_;
  std::map<std::string, Misses> misses_;
  std::vector<std::pair<std::string, std::string>> offences_;  // each with its owner
  std::string first_misdeed_;
};

}  // namespace klamm::scenarios
