// Programs find a host's address as on any machine: in /etc/hosts, or by asking a name server.
#pragma once

#include "sim/guest/hooks.h"
#include "sim/network.h"
#include "sim/world.h"

namespace klamm::sim::guest {

// Without the hosts that may move.
std::string hosts_file(const World& world, const Hooks& hooks);
// Both are DNS messages. Empty if the query is none.
std::string answer_query(const World& world, const Hooks& hooks, std::string_view query);

}  // namespace klamm::sim::guest
