// What every client is made from.
#pragma once

#include <string>

#include "protocol/events/common.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::clients {

// Both are of the client's own release, which need not be the brokers'.
struct ClientConfig {
  protocol::Settings settings;
  protocol::Rules rules;
  // Only names things in the trace until the first metadata says which cluster this is.
  std::string cluster_id{protocol::events::default_cluster_id};
};

}  // namespace klamm::clients
