// The hosts that stand for real clients in a served world: one for each client.id.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "check/wire/wire_tap.h"
#include "scenarios/run/serve_hooks.h"
#include "scenarios/run/world/simulation.h"

namespace klamm::serve {

class RealClients final : public scenarios::ServeHooks {
 public:
  // `on_arrival` is called before a client's first request is passed on.
  RealClients(world::Simulation& simulation, const wire::WireTap& tap, std::function<void(sim::Host&)> on_arrival)
      : simulation_(simulation), tap_(tap), on_arrival_(std::move(on_arrival)) {}

  // Made on first use.
  sim::Host& connecting(const std::string& client_id);
  // Who a history speaks of: a client.id, or failing that a group, or else a client that never got through.
  sim::Host& reporting(const std::string& name);
  // Empty if a client or a group of that name has been seen; else the end of a message, with the nearest name.
  std::string why_no_reader(const std::string& name) const;
  // Those that a step named, and that never connected.
  std::vector<std::string> never_seen() const;

  world::Hosts clients_named(const std::string& target) override;
  bool is_client(const sim::Host& host) const override;
  bool group_is_stable(sim::Name group) const override;
  void skip(sim::Duration length) override;
  sim::Duration skipped() const override { return skipped_; }

 private:
  struct Client {
    sim::Host* host;
    bool seen = false;  // on the wire, or in a report
    bool has_arrived = false;
  };

  Client& client(const std::string& id);

  world::Simulation& simulation_;
  const wire::WireTap& tap_;
  std::function<void(sim::Host&)> on_arrival_;
  std::map<std::string, Client> clients_;
  sim::Duration skipped_{};
};

}  // namespace klamm::serve
