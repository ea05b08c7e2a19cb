#include "serve/real_clients.h"

#include <fnmatch.h>

#include <algorithm>

#include "scenarios/model/limits.h"
#include "scenarios/model/target.h"
#include "sim/text/words.h"

namespace klamm::serve {

RealClients::Client& RealClients::client(const std::string& id) {
  if (const auto known = clients_.find(id); known != clients_.end()) return known->second;
  // Some programs draw a new id for each connection.
  const std::string overflow = "(other clients)";
  if (std::ssize(clients_) >= scenarios::limits::hosts && id != overflow) return client(overflow);

  // Hosts and topics share one name space, and a step may yet add a broker or start the registry.
  sim::World& world = simulation_.world();
  std::string name = id.empty() ? "(no client.id)" : id;
  const std::string_view plain = scenarios::without_cluster(id);
  if (plain.starts_with("broker-") || plain.starts_with('(') || id == "registry" ||
      !simulation_.history().partitions_of(world.names().find(id)).empty())
    name += " (client)";
  while (world.find_host(name) != nullptr) name += " (client)";
  sim::Host& host = world.add_host(name, [](sim::Host& self) { self.wait_for_stop(); });
  host.start();
  return clients_.emplace(id, Client{&host}).first->second;
}

sim::Host& RealClients::connecting(const std::string& client_id) {
  Client& found = client(client_id);
  found.seen = true;
  if (!std::exchange(found.has_arrived, true)) on_arrival_(*found.host);
  return *found.host;
}

sim::Host& RealClients::reporting(const std::string& name) {
  if (!clients_.contains(name)) {
    const world::Hosts members = tap_.members_of(simulation_.world().names().find(name));
    if (!members.empty()) return *members.front();
  }
  Client& found = client(name);
  found.seen = true;
  return *found.host;
}

std::string RealClients::why_no_reader(const std::string& name) const {
  if (clients_.contains(name) || !tap_.members_of(simulation_.world().names().find(name)).empty()) return {};
  const auto ids = mapped(clients_, [](const auto& entry) { return std::string_view{entry.first}; });
  return fmt::format("no client had the client.id {}{}", in_quotes(name), suggestion(name, ids));
}

std::vector<std::string> RealClients::never_seen() const {
  std::vector<std::string> ids;
  for (const auto& [id, each] : clients_) {
    if (!each.seen) ids.push_back(id);
  }
  return ids;
}

world::Hosts RealClients::clients_named(const std::string& target) {
  if (target.starts_with(scenarios::group_prefix))
    return tap_.members_of(simulation_.world().names().intern(target.substr(scenarios::group_prefix.size())));
  // So that a fault can lie in wait for a client that has yet to connect.
  if (target.find_first_of("*?[") == std::string::npos) return {client(target).host};
  world::Hosts hosts;
  for (const auto& [id, each] : clients_) {
    if (fnmatch(target.c_str(), id.c_str(), 0) == 0) hosts.push_back(each.host);
  }
  return hosts;
}

bool RealClients::is_client(const sim::Host& host) const {
  return std::ranges::any_of(clients_, [&](const auto& entry) { return entry.second.host == &host; });
}

bool RealClients::group_is_stable(sim::Name group) const {
  return simulation_.history().coordinator_says_stable(group);
}

void RealClients::skip(sim::Duration length) {
  skipped_ += length;
  simulation_.world().move_calendars(length);
}

}  // namespace klamm::serve
