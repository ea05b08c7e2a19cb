// Tells which real clients were turned away, why, and what would let them in. Each reason is told once for a client.
#pragma once

#include <map>
#include <set>

#include "protocol/api_key.h"
#include "protocol/events/logins.h"
#include "scenarios/run/result.h"
#include "scenarios/run/world/simulation.h"

namespace klamm::scenarios {

class LoginWatch final : public sim::Observer {
 public:
  LoginWatch(const Scenario& scenario, world::Simulation& simulation);

  // By its entrance. `client` is empty if it has not said who it is.
  void turned_away(const std::string& client, const world::Cluster& cluster, protocol::events::LoginFault fault);
  // Of each request. Where there is no SASL, no broker tells who got in.
  void requested(const sim::Host& client, const world::Cluster& cluster, protocol::ApiKey api);
  void observe(const sim::Event& event) override;

  // Adds to the story. If the run is over and no client got in, that fails it.
  void report(RunResult& result, check::Settled settled) const;

 private:
  struct Refusal {
    sim::Instant at;
    std::string client;
    protocol::events::LoginFault fault;
    std::string words;
  };

  void note(const std::string& client, protocol::events::LoginFault fault, std::string words);

  world::Simulation& simulation_;
  sim::World& world_ = simulation_.world();
  std::vector<Refusal> refusals_;
  std::map<std::string, sim::Instant> denials_;  // by the authorizer, each at its first time
  std::set<sim::HostId> admitted_;
};

}  // namespace klamm::scenarios
