// The hosts of one Kafka cluster, and its administrator.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "check/history/history.h"
#include "clients/admin/admin.h"
#include "clients/common/client_config.h"
#include "sim/world.h"

namespace klamm::world {

using Hosts = std::vector<sim::Host*>;

// Where clients reach these brokers.
std::vector<sim::Address> addresses_of(const Hosts& brokers);

struct ClusterOptions {
  std::string name{};  // empty where there is only one; else its hosts are NAME/broker-1, ...
  int32_t brokers = 3;
  int32_t controllers = 1;
  bool combined = false;  // the controllers run on the first brokers
  // Unless these state it, the replication of Kafka's own topics is lowered to fit the cluster.
  protocol::Settings settings{};
  protocol::Rules rules{};
  std::optional<int64_t> disk_size{};  // of each log directory
  std::optional<sim::Duration> disk_latency{};
};

class Cluster {
 public:
  using AdminJob = std::function<void(clients::Admin&)>;

  // Starts its hosts. They are up once the world has run for a moment.
  Cluster(sim::World& world, const check::History& history, ClusterOptions options);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  const std::string& name() const { return options_.name; }
  const protocol::Settings& settings() const { return options_.settings; }
  // What its brokers tell clients.
  std::string id() const;
  const protocol::Rules& rules() const { return options_.rules; }
  // Broker k is brokers()[k - 1].
  const Hosts& brokers() const { return brokers_; }
  const Hosts& controllers() const { return controllers_; }
  sim::Host& add_broker();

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
  sim::Host* host_or_null(sim::HostId id) const;
  void do_jobs(sim::Host& host);

  sim::World& world_;
  const check::History& history_;
  ClusterOptions options_;
  Hosts brokers_;
  Hosts controllers_;
  sim::Host* administrator_ = nullptr;
  std::deque<AdminJob> jobs_;
};

}  // namespace klamm::world
