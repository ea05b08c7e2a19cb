// What real brokers cannot do.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

constexpr protocol::Release first_with_usable_kraft{3, 3, 0};

// A name that ends in a dot stands for all that begin so.
struct OwnedSettings {
  std::string_view names;
  std::string_view why;
};

constexpr OwnedSettings owned_settings[] = {
    {"advertised.host.name advertised.listeners advertised.port control.plane.listener.name controller.listener.names "
     "early.start.listeners host.name inter.broker.listener.name listener.name. listener.security.protocol.map "
     "listeners port",
     "Klamm gives the nodes their addresses"},
    {"broker.id broker.id.generation.enable controller.quorum.auto.join.enable controller.quorum.bootstrap.servers "
     "controller.quorum.voters node.id process.roles reserved.broker.max.id zookeeper.clientCnxnSocket "
     "zookeeper.connect zookeeper.metadata.migration.",
     "Klamm gives the nodes their ids and roles, from 'brokers', 'controllers' and 'mode'"},
    {"metadata.log.dir", "Klamm lays out the controllers' disks"},
    {"allow.everyone.if.no.acl.found authorizer.class.name delegation.token. password.encoder. principal.builder.class "
     "sasl. security. ssl. super.users zookeeper.set.acl zookeeper.ssl.",
     "Klamm reads the nodes' traffic, which must be plain and open to all"},
    {"config.providers config.providers. remote.log.metadata.manager.class.path remote.log.storage.manager.class.path",
     "it would load other files than the release's jars"},
};

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; });
}

}  // namespace

void check_real_setting(const Place& place, const std::string& name, const std::string& value) {
  const auto covers = [&](std::string_view owned) {
    return owned.ends_with('.') ? name.starts_with(owned) : name == owned;
  };
  for (const auto& [names, why] : owned_settings) {
    if (std::ranges::any_of(split(names, ' '), covers))
      throw BadInput(place, fmt::format("{} cannot be set on real brokers: {}", in_quotes(name), why));
  }
  // It would be written into every plan and report.
  if (names_a_secret(name)) throw BadInput(place, in_quotes(name) + " is a secret, and real brokers are given none");
  if (has_control_character(name + value))
    throw BadInput(place, in_quotes(name) + " cannot be set on real brokers: it has a line break or the like");
}

void check_real_nodes(const Origin& mode_at, const Origin& controllers_at, const ClusterSpec& cluster) {
  if (!cluster.real) return;
  if (cluster.has_real_zookeeper()) {
    if (cluster.combined || cluster.controllers != 1) {
      controllers_at.refuse(fmt::format("real Kafka {} under ZooKeeper has one host, '{}', in place of controllers",
                                        cluster.real->version, cluster.controller_host(1)));
    }
  } else if (cluster.settings.release() < first_with_usable_kraft) {
    mode_at.refuse(fmt::format("real brokers run under KRaft from Kafka 3.3 on, and these are {}; use 'zookeeper'",
                               cluster.real->version));
  }
}

void check_real_host(const ScenarioBuilder& builder, const Origin& at, const std::string& name) {
  const ClusterSpec* cluster = builder.scenario.find_cluster(cluster_of(name));
  if (cluster == nullptr || !cluster->has_real_zookeeper()) return;
  if (!lower_case(without_cluster(name)).starts_with("controller-")) return;
  at.refuse(fmt::format("real Kafka under ZooKeeper has no {}; name '{}', or '{}' for the broker that has that role",
                        in_quotes(name), cluster->controller_host(1), in_cluster(cluster->name, "controller")));
}

}  // namespace klamm::scenarios
