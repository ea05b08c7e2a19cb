// Kafka's server: logs, replication, the controller quorum, and the coordinators of groups and transactions. It runs on
// a simulated host, speaks Kafka's wire protocol, and behaves as the release whose rules it is given. One process is a
// broker, a controller, or both:
//
//   const broker::NodeConfig config{.cluster_id = "klamm", .node_id = 1, .is_broker = true, .is_controller = true,
//                                   .voters = {{1, {"node-1", broker::controller_port}}},
//                                   .settings = settings, .rules = rules};
//   world.add_host("node-1", [config](sim::Host& host) { broker::run_node(host, config); }).start();
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/security/security.h"
#include "protocol/settings/features.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"
#include "protocol/types.h"
#include "sim/host.h"
#include "sim/socket.h"

namespace klamm::broker {

inline constexpr uint16_t broker_port = 9092;
inline constexpr uint16_t controller_port = 9093;
inline constexpr uint16_t object_store_port = 9000;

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
  protocol::Rules rules;        // in a running broker they follow the finalized feature levels
  protocol::Security security{};
  std::optional<std::string> rack{};
  protocol::FeatureLevels formatted_levels{};
  // The release that the cluster was formatted with. None until this node has had another installed.
  std::optional<protocol::Release> upgraded_from{};
};

// Why a node exits when its release will not take a setting that another did.
inline std::string refusal_of_setting(protocol::Release release, const protocol::BadSetting& bad) {
  return "Kafka " + release.name() + " refuses " + bad.what();
}

// The whole life of the process. Returns after a clean shutdown, once the host has been asked to stop.
void run_node(sim::Host& host, const NodeConfig& config);

// Where the brokers of a cluster with tiered storage look for their store: "object-store" or "a/object-store".
std::string object_store_host(const std::string& cluster_id);
// As run_node, for that host. What it has stored outlasts any end of the process.
void run_object_store(sim::Host& host, const std::string& cluster_id);

}  // namespace klamm::broker
