// A scenario's clusters, topics and applications, set up in a simulation and found by their names and roles.
#pragma once

#include <map>
#include <string>

#include "scenarios/model/scenario.h"
#include "scenarios/run/serve_hooks.h"
#include "scenarios/run/world/simulation.h"

namespace klamm::scenarios {

class Topology {
 public:
  // Runs the world until the clusters are up and the topics have leaders, which is time 0. Applications start at
  // their times from then on. `prepare` may start more before that, and run the world.
  Topology(const Scenario& scenario, world::Simulation& simulation, const world::Action& prepare = {});

  const Scenario& scenario() const { return scenario_; }
  world::Simulation& simulation() { return simulation_; }
  sim::Name name(std::string_view text) { return simulation_.world().names().intern(text); }
  std::optional<sim::Instant> until() const;
  // Null unless the scenario is served.
  ServeHooks* serve_hooks() const { return serve_hooks_; }
  void set_serve_hooks(ServeHooks& hooks) { serve_hooks_ = &hooks; }
  // Has the schema registry started as the world runs on, and calls back each time that it is ready.
  void launch_registry(std::function<void()> on_ready);

  // For a supervisor: is told just before a step ends a host's process, and for how long, if the step says.
  using EndingListener = std::function<void(sim::Host&, sim::Ending, std::optional<sim::Duration> lasts)>;
  void listen_for_endings(EndingListener listener) { ending_listener_ = std::move(listener); }
  void announce_ending(sim::Host& host, sim::Ending how, const Step& step) const {
    if (ending_listener_) ending_listener_(host, how, step.lasts);
  }

  // Without repeats. A role that nobody holds just now gives no host.
  world::Hosts resolve(const Targets& targets);
  // Says whom `that host` stands for.
  void point_at(sim::Host* host) { that_host_ = host; }
  // A step's `when`, as a question cheap enough to ask after every event.
  [[nodiscard]] world::Predicate watch(const Condition& condition);
  // Empty if it is in none.
  std::string rack_of(const sim::Host& host) const;
  void put_in_rack(const sim::Host& host, std::string rack) { racks_[host.id()] = std::move(rack); }
  // The cluster of which the host is a broker, or null.
  world::Cluster* cluster_of_broker(const sim::Host& host);
  // The history's name for the group of a consumer or mirror, or of one of their hosts; else Name::none.
  // In a served scenario, a name that is no host's is a group id.
  sim::Name group_of(std::string_view client) const;
  // Programs are among them.
  std::vector<std::string> clients_never_started() const;

  // For a scenario that grows while it runs. With no processes, `add_client` declares a known client anew.
  void start_cluster(const ClusterSpec& spec);
  void add_client(const ClientSpec& spec, check::ClientDeclaration declaration,
                  const std::vector<std::pair<std::string, sim::Host::Main>>& processes);

 private:
  void start_registry();
  void add_registry_host(std::function<void()> on_ready);
  void add_producer(const ProducerSpec& spec);
  void add_consumer(const ConsumerSpec& spec);
  void add_mirror(const MirrorSpec& spec);
  world::Hosts hosts_of(const Target& target);
  world::Hosts hosts_of(const std::vector<sim::HostId>& ids);
  world::Hosts coordinator_of(const std::string& client);
  world::Hosts hosts_in_rack(const std::string& rack);

  const Scenario& scenario_;
  world::Simulation& simulation_;
  std::map<std::string, world::Hosts, std::less<>> clients_;
  std::map<std::string, sim::Name, std::less<>> groups_;
  std::map<sim::HostId, std::string> racks_;  // of applications' hosts
  sim::Host* that_host_ = nullptr;
  ServeHooks* serve_hooks_ = nullptr;
  EndingListener ending_listener_;
};

// Whether `expect` names `exits`. If not, a client that gives up can fail the run.
bool expects_exits(const Scenario& scenario);

clients::NewTopic new_topic(const TopicSpec& spec);

}  // namespace klamm::scenarios
