// The files that Klamm writes for a real node, and where in its working folder the node keeps its own.
#pragma once

#include <string>
#include <vector>

#include "scenarios/model/cluster_spec.h"

namespace klamm::real {

inline constexpr int32_t broker_port = 9092;
inline constexpr int32_t controller_port = 9093;
inline constexpr int32_t zookeeper_port = 2181;
// KRaft's log, or ZooKeeper's data.
inline constexpr std::string_view metadata_folder = "metadata";

struct NodeRole {
  std::string host;
  int32_t id;
  bool is_broker;
  bool is_controller;
  std::string advertised{};  // the address that a broker tells in place of its name, if any
};

// Kafka allows no slash in an address: "a/broker-1" is "a.broker-1".
[[nodiscard]] std::string address_of(std::string host);
// For one of `log.dirs`, as the scenario names it.
[[nodiscard]] std::string folder_of_directory(const scenarios::ClusterSpec& cluster, std::string_view name);
// A line that a node has printed, with the scenario's names in place of those folders.
[[nodiscard]] std::string with_directory_names(const scenarios::ClusterSpec& cluster, std::string line);
[[nodiscard]] std::string absolute(std::string_view folder);

// `controllers` are KRaft's voters, or the ZooKeeper.
[[nodiscard]] std::string server_properties(const scenarios::ClusterSpec& cluster, const NodeRole& node,
                                            const std::vector<NodeRole>& controllers);
[[nodiscard]] std::string zookeeper_properties();
// How long a broker that is starting waits for ZooKeeper or the controllers before it exits.
[[nodiscard]] sim::Duration patience_at_start(const scenarios::ClusterSpec& cluster);
// For the storage tool: "--feature", "transaction.version=1".
[[nodiscard]] std::vector<std::string> feature_arguments(const scenarios::ClusterSpec& cluster);

}  // namespace klamm::real
