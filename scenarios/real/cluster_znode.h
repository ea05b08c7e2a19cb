// Under ZooKeeper the first broker draws the cluster's id, unless one is there. Clients name their topics by it.
#pragma once

#include <string_view>

#include "sim/host.h"

namespace klamm::real {

// Blocks until the ZooKeeper on this host has that id.
void store_cluster_id(sim::Host& host, std::string_view id);

}  // namespace klamm::real
