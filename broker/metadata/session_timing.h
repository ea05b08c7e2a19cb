// How long a silent broker counts as alive, and how often it shows that it is.
#pragma once

#include "broker/node.h"

namespace klamm::broker {

inline sim::Duration session_timeout(const NodeConfig& config) {
  const bool is_zookeeper = config.rules.has(protocol::Rule::zookeeper);
  return config.settings.duration(is_zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms");
}

// ZooKeeper's client pings three times in a session.
inline sim::Duration heartbeat_interval(const NodeConfig& config) {
  if (config.rules.has(protocol::Rule::zookeeper)) return session_timeout(config) / 3;
  return config.settings.duration("broker.heartbeat.interval.ms");
}

}  // namespace klamm::broker
