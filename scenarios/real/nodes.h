// Apache Kafka's own jars as the nodes of a cluster: each is a JVM on a host, with the checker at its ports and files.
//
//   real::Nodes nodes{world, history, spec, {{"controller-1", 9001, false, true}}};
//   nodes.add({"controller-1", 9001, false, true}).start();
//   nodes.add({"broker-1", 1, true, false}).start();
#pragma once

#include <deque>
#include <map>

#include "check/brokers/broker_watch.h"
#include "scenarios/real/properties.h"
#include "sim/guest/file_system.h"
#include "sim/guest/hooks.h"
#include "sim/guest/surroundings.h"

namespace klamm::real {

// It must live as long as the world runs.
class Nodes final : private sim::Observer {
 public:
  // `controllers` are KRaft's voters, or the ZooKeeper. Throws BadInput if the release cannot be prepared.
  Nodes(sim::World& world, check::History& history, scenarios::ClusterSpec spec, std::vector<NodeRole> controllers);

  sim::Host& add(const NodeRole& role);
  // The node runs the jars of that release from its next start on. Throws std::runtime_error if there are none.
  void install(const sim::Host& host, protocol::Release release);
  // The words of the first node that has ended itself with no fault to account for that.
  const std::string& first_crash() const { return first_crash_; }

 private:
  struct Node {
    Node(NodeRole node_role, sim::World& world, sim::Host& host) : role(std::move(node_role)), files(world, host) {}

    NodeRole role;
    sim::guest::FileSystem files;
    std::vector<std::pair<std::string, sim::Disk*>> disks;  // each with its folder
    const scenarios::RealKafka* upgrade = nullptr;
    // Of its present process
    bool has_met_disk_error = false;
    bool has_been_up = false;
  };

  bool is_zookeeper(const NodeRole& role) const { return role.is_controller && spec_.has_real_zookeeper(); }
  bool awaits_zookeeper(const NodeRole& role) const;
  void observe(const sim::Event& event) override;
  bool may_exit(const Node& node, sim::Duration lifetime) const;
  void run(sim::Host& host, Node& node);
  void format(Node& node) const;
  sim::guest::Launch launch_of(sim::Host& host, Node& node) const;
  sim::guest::Hooks hooks_of(sim::Host& host, Node& node);
  void note_file(sim::Host& host, Node& node, const sim::guest::FileChange& change);

  sim::World& world_;
  scenarios::ClusterSpec spec_;
  std::vector<NodeRole> controllers_;
  sim::guest::CorePin pin_;
  scenarios::RealKafka kafka_;
  std::map<protocol::Release, scenarios::RealKafka> upgrades_;
  bool lists_classes_ = false;
  sim::guest::FileSystem::Image bootstrap_files_;
  brokers::BrokerWatch watch_;
  std::deque<Node> nodes_;
  bool has_cluster_id_ = false;
  bool has_had_a_broker_ = false;
  bool has_damage_ = false;
  std::string first_crash_;
};

}  // namespace klamm::real
