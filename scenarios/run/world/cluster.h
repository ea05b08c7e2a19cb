// The hosts of one Kafka cluster, and its administrator.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/history/history.h"
#include "clients/admin/admin.h"
#include "clients/common/client_config.h"
#include "scenarios/model/scenario.h"
#include "sim/world.h"

namespace klamm::broker {
struct NodeConfig;
}

namespace klamm::real {
class Nodes;
}

namespace klamm::world {

using Hosts = std::vector<sim::Host*>;

// Where clients reach these brokers.
std::vector<sim::Address> addresses_of(const Hosts& brokers);

class Cluster {
 public:
  using AdminJob = std::function<void(clients::Admin&)>;

  // Starts its hosts. They are up once the world has run for a moment. Unless the settings state it, the replication
  // of Kafka's own topics is lowered to fit the cluster.
  Cluster(sim::World& world, check::History& history, scenarios::ClusterSpec spec);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  const std::string& name() const { return spec_.name; }
  const protocol::Settings& settings() const { return spec_.settings; }
  const protocol::Security& security() const { return spec_.security; }
  // What its brokers tell clients.
  std::string id() const { return scenarios::id_of_cluster(name()); }
  const protocol::Rules& rules() const { return spec_.rules; }
  // Broker k is brokers()[k - 1].
  const Hosts& brokers() const { return brokers_; }
  const Hosts& controllers() const { return controllers_; }
  // One with tiered storage, else none.
  const Hosts& object_stores() const { return object_stores_; }
  sim::Host& add_broker();
  // Empty unless it is a node of this cluster, and that has racks.
  std::string rack_of(const sim::Host& host) const;
  // That node runs the release from its next start on. Throws std::runtime_error if its real jars are not to be had.
  void install(const sim::Host& node, protocol::Release release);
  protocol::Release release_on(const sim::Host& node) const;
  // Those that are finalized now.
  const protocol::FeatureLevels& feature_levels() const;
  // How often that controller has told the active one what it supports. None if it never would.
  std::optional<int64_t> registrations_of(const sim::Host& controller) const;
  bool is_real() const { return real_ != nullptr; }
  // What its brokers call one of `log.dirs`.
  std::string path_of_directory(std::string_view name) const;
  // The first real node that has ended itself for no fault of the scenario's, with its words. Empty if none has.
  std::string_view crash() const;

  // Every broker is registered and unfenced.
  bool is_up() const;
  // These are null while there is none.
  sim::Host* active_controller() const;
  sim::Host* leader_of(std::string_view topic, int32_t partition) const;
  // How the history knows a topic, a group or a partition of this cluster.
  sim::Name scoped(std::string_view name) const;
  sim::Name scoped(std::string_view topic, int32_t partition) const;

  // Fills in bootstrap.servers and client.id, unless they are stated.
  clients::ClientConfig client_config(protocol::Settings settings, const protocol::Rules& rules,
                                      std::string_view client_id) const;

  // Queues a job for the administrator's host, which does one at a time. A job must catch its own ClientError.
  void administer(AdminJob job);
  bool administrator_is_idle() const { return jobs_.empty(); }

 private:
  std::string host_name(std::string_view role, size_t number) const;
  sim::Host& add_node(std::string name, protocol::NodeId id, bool is_broker, bool is_controller);
  void run_model(sim::Host& host, const broker::NodeConfig& formatted) const;
  sim::Host* host_or_null(sim::HostId id) const;
  void do_jobs(sim::Host& host);

  sim::World& world_;
  check::History& history_;
  scenarios::ClusterSpec spec_;
  protocol::FeatureLevels formatted_;
  std::shared_ptr<real::Nodes> real_;                   // null for the model
  std::map<sim::HostId, protocol::Release> installed_;  // on those that have been upgraded
  Hosts brokers_;
  Hosts controllers_;
  Hosts object_stores_;
  sim::Host* administrator_ = nullptr;
  std::deque<AdminJob> jobs_;
};

}  // namespace klamm::world
