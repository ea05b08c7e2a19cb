// One Kafka server process: a broker, a controller, or both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "protocol/types.h"
#include "sim/host.h"
#include "sim/socket.h"

namespace klamm::broker {

inline constexpr uint16_t broker_port = 9092;
inline constexpr uint16_t controller_port = 9093;

// A member of the controller quorum.
struct Voter {
  protocol::NodeId id;
  sim::Address address;
};

struct NodeConfig {
  std::string cluster_id;
  protocol::NodeId node_id;
  bool is_broker;
  bool is_controller;
  std::vector<Voter> voters;
  protocol::Settings settings;  // of broker scope
  protocol::Rules rules;
};

// The whole life of the process. Returns after a clean shutdown, once the host has been asked to stop.
void run_node(sim::Host& host, const NodeConfig& config);

}  // namespace klamm::broker
