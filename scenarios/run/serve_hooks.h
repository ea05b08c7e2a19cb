// What `klamm serve` adds to a topology: clients that no scenario declares, and a clock that cannot jump.
#pragma once

#include "scenarios/run/world/cluster.h"

namespace klamm::scenarios {

class ServeHooks {
 public:
  virtual ~ServeHooks() = default;

  // The real clients that a client.id, a glob or "group NAME" stands for.
  virtual world::Hosts clients_named(const std::string& target) = 0;
  virtual bool is_client(const sim::Host& host) const = 0;
  virtual bool group_is_stable(sim::Name group) const = 0;
  virtual void skip(sim::Duration length) = 0;
  // A step's `at` counts this as having passed.
  virtual sim::Duration skipped() const = 0;
};

}  // namespace klamm::scenarios
