#include "search/victims.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/text/words.h"

#include "scenarios/model/in_effect.h"

namespace klamm::search {
namespace {

using scenarios::ClusterSpec;
using scenarios::Scenario;
using scenarios::Target;
using Kind = Target::Kind;

constexpr int32_t partitions_aimed_at = 3;
// Each broker is among the victims several times, by name and by role, and it is the user's code that is tested.
constexpr size_t weight_of_a_test_host = 4;
constexpr size_t weight_of_a_store = 4;

void add_partitions(const Scenario& scenario, std::vector<PlannedPartition>& partitions) {
  for (const scenarios::TopicSpec& topic : scenario.topics) {
    const protocol::Settings& defaults =
        settings_of_controllers(*scenario.find_cluster(scenarios::cluster_of(topic.name)));
    const bool assigned = !topic.assignment.empty();
    for (int32_t index = 0; index < std::min(scenario.partition_count(topic), partitions_aimed_at); ++index) {
      partitions.push_back({{topic.name, index},
                            assigned ? static_cast<int32_t>(topic.assignment[index].size())
                                     : topic.replicas.value_or(defaults.integer("default.replication.factor"))});
    }
  }
}

void add_brokers(const Scenario& scenario, const ClusterSpec& cluster, Victims& victims) {
  const auto add = [&](Target target) { victims.all.push_back({std::move(target), Victim::Kind::broker, &cluster}); };
  for (int32_t number = 1; number <= cluster.brokers; ++number) add(host_target(cluster, "broker", number));
  for (const auto& [partition, replicas] : victims.partitions) {
    if (scenarios::cluster_of(partition.topic) != cluster.name) continue;
    // Leaders twice: most harm begins with one.
    add({.kind = Kind::leader, .partition = partition});
    add({.kind = Kind::leader, .partition = partition});
    if (replicas > 1) add({.kind = Kind::follower, .partition = partition});
  }
  for (const scenarios::ConsumerSpec& consumer : scenario.consumers) {
    if (consumer.cluster == cluster.name && consumer.assign.empty()) add({Kind::coordinator, consumer.name});
  }
  for (const scenarios::ProducerSpec& producer : scenario.producers) {
    if (producer.cluster == cluster.name && producer.transaction) add({Kind::coordinator, producer.name});
  }
  for (const scenarios::ProgramSpec& program : scenario.programs) {
    if (program.cluster == cluster.name && !program.group.empty()) add({Kind::coordinator, program.name});
  }
  for (const scenarios::TestHostSpec& host : scenario.test_hosts) {
    if (host.is_service && &cluster == &scenario.clusters.front()) add({Kind::coordinator, host.name});
  }
}

void add_controllers(const ClusterSpec& cluster, Victims& victims) {
  const Victim::Kind kind = cluster.combined ? Victim::Kind::broker : Victim::Kind::controller;
  // Under a real ZooKeeper the active controller is a broker, which `targets` may have left out.
  const Target active = cluster.has_real_zookeeper() ? Target{Kind::host, cluster.controller_host(1)}
                                                     : Target{Kind::controller, cluster.name};
  victims.all.push_back({active, kind, &cluster});
  for (int32_t number = 1; number <= cluster.controllers; ++number) {
    victims.all.push_back({{Kind::host, cluster.controller_host(number)}, kind, &cluster});
  }
}

// Twice each, as every host in them is a victim already.
void add_racks(const ClusterSpec& cluster, Victims& victims) {
  for (const std::string& rack : std::set(cluster.racks.begin(), cluster.racks.end()))
    victims.all.insert(victims.all.end(), 2, {{Kind::rack, rack}, Victim::Kind::rack, &cluster});
}

Victim single(const Scenario& scenario, const Target& target) {
  if (target.kind == Kind::rack) return {target, Victim::Kind::rack, &scenario.clusters.front()};
  const std::string& name = target.partition.topic.empty() ? target.name : target.partition.topic;
  const ClusterSpec* named =
      scenario.find_cluster(target.kind == Kind::controller ? name : scenarios::cluster_of(name));
  const ClusterSpec* cluster = named ? named : &scenario.clusters.front();
  const std::string_view host = target.kind == Kind::host ? scenarios::without_cluster(name) : "broker-";
  if (cluster->has_object_store() && name == cluster->object_store_host())
    return {target, Victim::Kind::object_store, cluster};
  const bool is_own_host = cluster->has_real_zookeeper() ? name == cluster->controller_host(1)
                                                         : host.starts_with("controller-") ||
                                                               (target.kind == Kind::controller && !cluster->combined);
  if (is_own_host) {
    return {target, Victim::Kind::controller, cluster};
  }
  return {target, host.starts_with("broker-") ? Victim::Kind::broker : Victim::Kind::client, cluster};
}

// With no name, every client.
void add_clients(const Scenario& scenario, std::string_view name, Victims& victims) {
  const auto add = [&](const scenarios::ClientSpec& client, Target target) {
    if (!name.empty() && client.name != name) return;
    victims.all.push_back({std::move(target), Victim::Kind::client, scenario.find_cluster(client.cluster)});
  };
  // They feed what is tested, whose checks count on all that they send.
  if (!name.empty() || !scenario.executes()) {
    for (const scenarios::ProducerSpec& producer : scenario.producers) add(producer, {Kind::client, producer.name});
    for (const scenarios::CallerSpec& caller : scenario.callers) add(caller, {Kind::client, caller.name});
  }
  for (const scenarios::ProgramSpec& program : scenario.programs) {
    for (const std::string& host : program.host_names())
      add(program, {program.instances ? Kind::host : Kind::client, host});
  }
  for (const scenarios::MirrorSpec& mirror : scenario.mirrors) add(mirror, {Kind::client, mirror.name});
  for (const scenarios::ConsumerSpec& consumer : scenario.consumers) {
    for (int32_t instance = 1; instance <= consumer.instances; ++instance) {
      add(consumer, {Kind::host, fmt::format("{}-{}", consumer.name, instance)});
    }
  }
  for (const scenarios::TestHostSpec& host : scenario.test_hosts) {
    if (!name.empty() && host.name != name) continue;
    victims.all.insert(victims.all.end(), name.empty() ? weight_of_a_test_host : 1,
                       single(scenario, {Kind::host, host.name}));
  }
}

}  // namespace

Target host_target(const ClusterSpec& cluster, std::string_view role, int64_t number) {
  return {Kind::host, scenarios::in_cluster(cluster.name, fmt::format("{}-{}", role, number))};
}

std::vector<std::string> consumers_in(const Scenario& scenario) {
  std::vector<std::string> names = mapped(scenario.consumers, &scenarios::ConsumerSpec::name);
  for (const scenarios::ProgramSpec& program : scenario.programs) {
    if (!program.group.empty()) names.push_back(program.name);
  }
  for (const scenarios::TestHostSpec& host : scenario.test_hosts) {
    if (host.is_service) names.push_back(host.name);
  }
  return names;
}

Victims::Victims(const Scenario& scenario) {
  add_partitions(scenario, partitions);
  for (const Target& target : scenario.faults->targets) {
    const bool everyone = target.kind == Kind::all;
    const bool of_brokers = everyone || target.kind == Kind::brokers;
    const bool of_controllers = everyone || target.kind == Kind::controllers;
    const bool of_clients = everyone || target.kind == Kind::clients || target.kind == Kind::client;
    for (const ClusterSpec& cluster : scenario.clusters) {
      if (!target.name.empty() && target.name != cluster.name) continue;
      if (of_brokers) add_brokers(scenario, cluster, *this);
      if (of_controllers) add_controllers(cluster, *this);
      if (everyone && cluster.has_object_store())
        all.push_back(single(scenario, {Kind::host, cluster.object_store_host()}));
      if (everyone) add_racks(cluster, *this);
    }
    const size_t before_clients = all.size();
    if (of_clients) add_clients(scenario, target.name, *this);
    if (of_clients && scenario.faults->reach_real_clients && (target.name.empty() || all.size() == before_clients)) {
      all.push_back({{Kind::client, target.name.empty() ? "*" : target.name},
                     Victim::Kind::client,
                     &scenario.clusters.front(),
                     true});
    }
    for (const scenarios::DatabaseSpec& database : scenario.databases) {
      if (everyone) all.push_back(single(scenario, {Kind::host, database.name}));
    }
    if (!of_brokers && !of_controllers && !of_clients) all.push_back(single(scenario, target));
    any_broker = any_broker || (of_brokers && target.name.empty());
  }
  for (size_t index = all.size(); index-- > 0;) {
    if (all[index].kind == Victim::Kind::object_store) all.insert(all.end(), weight_of_a_store - 1, Victim{all[index]});
  }
  std::ranges::copy_if(all, std::back_inserter(brokers),
                       [](const Victim& victim) { return victim.kind == Victim::Kind::broker; });
}

}  // namespace klamm::search
