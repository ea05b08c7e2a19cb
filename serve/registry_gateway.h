// Carries the schema registry's REST requests to its host. The first one starts it, unless the scenario has.
#pragma once

#include <deque>

#include "scenarios/run/topology.h"
#include "serve/traffic.h"

namespace klamm::serve {

class RegistryGateway {
 public:
  RegistryGateway(scenarios::Topology& topology, Outputs& outputs) : topology_(topology), outputs_(outputs) {}

  // The reply comes once the registry has answered, or has failed to.
  void ask(int64_t connection, std::string request);

 private:
  void pass_on(sim::Host& host);

  scenarios::Topology& topology_;
  Outputs& outputs_;
  sim::Host* host_ = nullptr;
  bool is_starting_ = false;
  std::deque<std::pair<int64_t, std::string>> requests_;
};

}  // namespace klamm::serve
