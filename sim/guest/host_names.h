// Host k has the address 10.0.0.1 + k. Programs find it as on any machine: in /etc/hosts, or by asking a name server.
#pragma once

#include "sim/guest/hooks.h"
#include "sim/world.h"

namespace klamm::sim::guest {

uint32_t address_of(HostId host);
// Null if no host has it.
Host* host_at(const World& world, uint32_t address);
std::string address_text(uint32_t address);

std::string hosts_file(const World& world, const Hooks& hooks);
// Both are DNS messages. Empty if the query is none.
std::string answer_query(const World& world, const Hooks& hooks, std::string_view query);

}  // namespace klamm::sim::guest
