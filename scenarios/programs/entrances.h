// How programs and checks get into brokers: through TLS, where the cluster has it, by an authority that the seed makes.
#pragma once

#include "protocol/security/authority.h"
#include "scenarios/run/login_watch.h"
#include "sim/guest/hooks.h"
#include "sim/guest/launch.h"

namespace klamm::scenarios {

class ProgramEntrances {
 public:
  using Conversation = sim::guest::Conversation;

  ProgramEntrances(const Scenario& scenario, world::Simulation& simulation);

  // Adds the files that the program needs, and the variables that name them.
  void equip(const ProgramSpec& program, sim::guest::Launch& launch) const;
  // For a connection to any host. `inside`, if any, is given what is plain; `names` are those of Hooks.
  std::unique_ptr<Conversation> follow(const sim::Host& client, const sim::Socket& socket, int32_t port,
                                       const std::function<sim::guest::NameTable()>& names,
                                       std::unique_ptr<Conversation> inside);
  LoginWatch& logins() { return logins_; }
  const LoginWatch& logins() const { return logins_; }

 private:
  const Scenario& scenario_;
  world::Simulation& simulation_;
  LoginWatch logins_;
  std::optional<protocol::Authority> authority_;
};

}  // namespace klamm::scenarios
