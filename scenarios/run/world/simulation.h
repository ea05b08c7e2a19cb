// A world of Kafka clusters and applications, watched by the checker. A Run drives it.
//
//   Simulation simulation{seed};
//   Cluster& kafka = simulation.add_cluster({.brokers = 3});
//   simulation.create_topics(kafka, {{.name = "orders", .replicas = 3}});
//   simulation.world().add_host("shop", shop).start();
//   simulation.run_until([&] { return simulation.history().count(check::Metric::acked) >= 50; }, 1min);
//   kafka.leader_of("orders", 0)->power_off();
//   simulation.settle();
//   const check::Verdict verdict = check::judge(simulation.history());
#pragma once

#include <deque>

#include "check/verdict.h"
#include "scenarios/run/world/agenda.h"
#include "scenarios/run/world/cluster.h"
#include "scenarios/run/world/interceptor.h"

namespace klamm::world {

// A cluster would not come up with the settings that it was given.
struct StartFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Simulation {
 public:
  // `promises` are the rules of the release itself, by which the checker tells a violation from a finding.
  explicit Simulation(uint64_t seed, const protocol::Rules& promises = protocol::Rules{});
  ~Simulation();

  sim::World& world() { return world_; }
  check::History& history() { return history_; }
  Agenda& agenda() { return agenda_; }
  Interceptor& interceptor() { return interceptor_; }

  // Runs until the cluster is up, and makes that time 0. Throws StartFailure.
  Cluster& add_cluster(scenarios::ClusterSpec spec);
  // Runs until every partition has a leader. Throws ClientError if the controller refuses.
  void create_topics(Cluster& cluster, const std::vector<clients::NewTopic>& topics);
  // Runs the world until the job is done, and passes on its ClientError.
  void administer(Cluster& cluster, const Cluster::AdminJob& job);
  std::deque<Cluster>& clusters() { return clusters_; }
  // The only cluster's name is empty.
  Cluster& cluster(std::string_view name = "");
  // Null for any other host.
  Cluster* cluster_of_broker(const sim::Host& host);

  // Returns whether `done` came to hold in time.
  bool run_until(const Predicate& done, sim::Duration limit);
  void run_for(sim::Duration duration);

  // Starts the host, once it is down if it is stopping.
  void restart(sim::Host& host);
  // Ends the faults of a host's disks (one, if named), and restarts a broker that had given one of them up.
  void repair_disks(sim::Host& host, std::string_view name = "");
  // Ends every fault but a skewed clock, and starts the brokers and controllers that are down.
  void heal_all();
  // Heals all, and runs until replicas and running groups have caught up or `limit` has passed.
  void settle(sim::Duration limit = 10min);

 private:
  sim::World world_;
  check::History history_;
  Agenda agenda_;
  Interceptor interceptor_;
  std::deque<Cluster> clusters_;
};

}  // namespace klamm::world
