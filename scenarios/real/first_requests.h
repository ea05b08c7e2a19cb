// What Klamm asks of a new node on that node's own host, to make it one of a cluster that has long been running. Both
// block until they have succeeded.
#pragma once

#include <string_view>

#include "protocol/settings/rules.h"
#include "sim/host.h"

namespace klamm::real {

// The first broker would draw an id, and clients name their topics by it.
void store_cluster_id(sim::Host& zookeeper, std::string_view id);
// From 3.6 a broker refuses the first producer that asks for an id, while it fetches a block of them.
void fetch_producer_ids(sim::Host& broker, const protocol::Rules& rules);

}  // namespace klamm::real
