// A client's connection, and the cluster that it leads to.
#pragma once

#include <map>
#include <string>

#include "protocol/events/common.h"
#include "protocol/types.h"
#include "sim/host.h"

namespace klamm::wire {

namespace events = protocol::events;

struct Peer {
  sim::Host& client;
  int64_t connection;
  std::string cluster_id;
  // As Metadata responses have told: a client can learn an id in no other way.
  const std::map<protocol::Uuid, std::string>& topics;

  // Newer requests name a topic by its id alone. Empty if that is unknown.
  std::string_view topic(const std::string& name, const protocol::Uuid& id) const {
    const auto found = name.empty() ? topics.find(id) : topics.end();
    return found == topics.end() ? name : found->second;
  }
  sim::Name scoped(std::string_view name) const { return client.intern(events::scoped_name(cluster_id, name)); }
  std::string partition(std::string_view topic, int32_t index) const {
    return events::partition_name(cluster_id, topic, index);
  }
};

}  // namespace klamm::wire
