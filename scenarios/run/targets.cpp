// Which hosts a step's targets stand for, at the moment that it fires.
#include <algorithm>

#include "scenarios/run/topology.h"

namespace klamm::scenarios {
namespace {

void add_new(world::Hosts& hosts, const world::Hosts& more) {
  for (sim::Host* host : more) {
    if (host && std::find(hosts.begin(), hosts.end(), host) == hosts.end()) hosts.push_back(host);
  }
}

}  // namespace

world::Hosts Topology::resolve(const Targets& targets) {
  world::Hosts hosts;
  for (const Target& target : targets) add_new(hosts, hosts_of(target));
  return hosts;
}

world::Hosts Topology::hosts_of(const std::vector<sim::HostId>& ids) {
  world::Hosts hosts;
  for (const sim::HostId id : ids) {
    if (id != sim::no_host) hosts.push_back(&simulation_.world().host(id));
  }
  return hosts;
}

world::Hosts Topology::coordinator_of(const std::string& client) {
  const ProducerSpec* producer = scenario_.find_producer(client);
  const sim::Name id = producer
                           ? simulation_.cluster(producer->cluster).scoped(producer->settings.text("transactional.id"))
                           : group_of(client);
  return hosts_of({simulation_.history().coordinator_of(id)});
}

world::Hosts Topology::hosts_in_rack(const std::string& rack) {
  world::Hosts hosts = resolve({{Target::Kind::all}});
  std::erase_if(hosts, [&](const sim::Host* host) { return rack_of(*host) != rack; });
  return hosts;
}

std::string Topology::rack_of(const sim::Host& host) const {
  if (const auto found = racks_.find(host.id()); found != racks_.end()) return found->second;
  for (const world::Cluster& cluster : simulation_.clusters()) {
    if (std::string rack = cluster.rack_of(host); !rack.empty()) return rack;
  }
  return "";
}

world::Hosts Topology::hosts_of(const Target& target) {
  using Kind = Target::Kind;
  const check::History& history = simulation_.history();
  world::Hosts hosts;
  switch (target.kind) {
    case Kind::host: return {simulation_.world().find_host(target.name)};
    case Kind::client:
      return serve_hooks_ == nullptr || clients_.contains(target.name) ? clients_.at(target.name)
                                                                       : serve_hooks_->clients_named(target.name);
    case Kind::brokers:
    case Kind::controllers:
      for (const world::Cluster& cluster : simulation_.clusters()) {
        if (!target.name.empty() && target.name != cluster.name()) continue;
        add_new(hosts, target.kind == Kind::brokers ? cluster.brokers() : cluster.controllers());
      }
      break;
    case Kind::controller: return {simulation_.cluster(target.name).active_controller()};
    case Kind::clients:
      for (const auto& [name, instances] : clients_) add_new(hosts, instances);
      if (serve_hooks_ != nullptr) add_new(hosts, serve_hooks_->clients_named("*"));
      break;
    case Kind::all:
      hosts = resolve({{Kind::brokers}, {Kind::controllers}, {Kind::clients}});
      for (const world::Cluster& cluster : simulation_.clusters()) add_new(hosts, cluster.object_stores());
      for (const DatabaseSpec& database : scenario_.databases)
        add_new(hosts, {simulation_.world().find_host(database.name)});
      break;
    case Kind::leader:
      if (const auto partition = history.partition(name(target.partition.text()))) return hosts_of({partition->leader});
      break;
    case Kind::follower:
    case Kind::followers:
      hosts = hosts_of(history.followers_of(name(target.partition.text())));
      if (target.kind == Kind::follower && !hosts.empty()) hosts.resize(1);
      break;
    case Kind::that_host: return {that_host_};
    case Kind::coordinator: return coordinator_of(target.name);
    case Kind::rack: return hosts_in_rack(target.name);
  }
  return hosts;
}

}  // namespace klamm::scenarios
