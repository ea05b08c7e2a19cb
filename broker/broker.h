// The parts of a running broker, as its request handlers and the parts themselves see each other.
#pragma once

#include <string_view>
#include <vector>

#include "broker/node.h"

namespace klamm::broker {

class ClusterLink;
class FetchSessionCache;
class GroupCoordinator;
class LogManager;
class RemoteLogManager;
class ReplicaManager;
class TransactionCoordinator;
struct Shares;

// run_node builds the parts in this order, so a constructor may use only those above its own. All are set before the
// first metadata record is applied or request served, and stay until the process ends.
struct Broker {
  sim::Host& host;
  const NodeConfig& config;
  LogManager* logs = nullptr;
  ClusterLink* cluster = nullptr;
  ReplicaManager* replicas = nullptr;
  RemoteLogManager* remote = nullptr;  // null without remote.log.storage.system.enable
  FetchSessionCache* fetch_sessions = nullptr;
  GroupCoordinator* groups = nullptr;
  TransactionCoordinator* transactions = nullptr;
  Shares* shares = nullptr;
  std::vector<std::string_view> super_users{};  // views of the setting in `config`

  protocol::NodeId id() const { return config.node_id; }
  bool has(protocol::Rule rule) const { return config.rules.has(rule); }
};

}  // namespace klamm::broker
