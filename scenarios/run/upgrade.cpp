#include "scenarios/run/upgrade.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/model/in_effect.h"
#include "scenarios/run/topology.h"

namespace klamm::scenarios {
namespace {

bool is_node_of(world::Cluster& cluster, const sim::Host* host) {
  return std::ranges::count(cluster.brokers(), host) + std::ranges::count(cluster.controllers(), host) > 0;
}

world::Cluster& cluster_of_node(const StepContext& context, const sim::Host& host) {
  for (world::Cluster& cluster : context.simulation.clusters()) {
    if (is_node_of(cluster, &host)) return cluster;
  }
  throw StepFailure{fmt::format("only brokers and controllers can be upgraded, not {}", host.name())};
}

// Where the step is optional, a node that is sure to fail is spared too.
std::string objection_to_upgrade(const StepContext& context, const sim::Host& host) {
  const world::Cluster& cluster = cluster_of_node(context, host);
  const protocol::Release to = context.arguments<Upgrade>().to;
  const protocol::FeatureLevels& levels = cluster.feature_levels();
  const std::string_view feature = protocol::first_unsupported(levels, protocol::supported_features(to));
  if (context.step.optional && !feature.empty())
    return fmt::format("Kafka {} lacks the level of {}", to.name(), feature);
  return why_no_upgrade(*context.topology.scenario().find_cluster(cluster.name()), levels, to);
}

// The step fails, unless the scenario is about that exit.
void give_up_upgrade(const StepContext& context) {
  const std::string cause = context.host->name() + " does not come back";
  context.simulation.history().note("the upgrade stops, as " + cause);
  if (context.on_refusal && !expects_exits(context.topology.scenario()))
    context.on_refusal(fmt::format("{} on Kafka {}", cause, context.arguments<Upgrade>().to.name()));
}

void upgrade_next(const StepContext& context);

void upgrade_node(const StepContext& context) {
  sim::Host& host = *context.host;
  world::Cluster& cluster = cluster_of_node(context, host);
  check::History& history = context.simulation.history();
  const protocol::Release from = cluster.release_on(host);
  const protocol::Release to = context.arguments<Upgrade>().to;
  cluster.install(host, to);
  history.note(fmt::format("{} is {} to Kafka {}", host.name(), to < from ? "downgraded" : "upgraded", to.name()));
  context.faults.set_under_way(context.step, true);

  const auto exits = [&history, name = host.intern(host.name())] { return history.count(check::Metric::exits, name); };
  const auto has_failed = [exits, before = exits()] { return exits() > before; };
  const auto is_back = [&host, &cluster, &history, stopped = context.incarnation,
                        is_broker = context.topology.cluster_of_broker(host) != nullptr,
                        registrations = cluster.registrations_of(host)] {
    return host.incarnation() != stopped && (!is_broker || history.broker_is_in_sync(host.id())) &&
           (!registrations || cluster.registrations_of(host) != registrations);
  };
  context.topology.announce_ending(host, sim::Ending::stopped, context.step);
  host.request_stop();
  context.simulation.restart(host);
  const auto is_over = [has_failed, is_back] { return has_failed() || is_back(); };
  context.simulation.agenda().when(world::once_per_event(context.simulation.world(), is_over), [context, has_failed] {
    context.faults.set_under_way(context.step, false);
    if (has_failed()) return give_up_upgrade(context);
    if (!context.others.empty()) upgrade_next(context);
  });
}

void upgrade_next(const StepContext& context) {
  const world::Hosts& rest = context.others;
  if (!context.faults.within_limit({rest.front()}, context.step.max_down)) return;
  if (context.step.optional && !objection_to_upgrade(context, *rest.front()).empty()) return;
  upgrade_node({context.faults,
                context.topology,
                context.simulation,
                context.step,
                rest.front(),
                {rest.begin() + 1, rest.end()},
                context.on_refusal});
}

}  // namespace

void roll_upgrade(const StepContext& of_all_hosts) {
  // A rack holds clients too, which keep their release.
  StepContext context = of_all_hosts;
  std::erase_if(context.others, [&](const sim::Host* host) {
    return std::ranges::none_of(context.simulation.clusters(),
                                [host](world::Cluster& cluster) { return is_node_of(cluster, host); });
  });
  world::Hosts nodes = context.others;
  nodes.push_back(context.host);
  for (const sim::Host* node : nodes) {
    if (const std::string why = objection_to_upgrade(context, *node); !why.empty()) throw StepFailure{why};
  }
  try {
    upgrade_node(context);
  } catch (const std::runtime_error& no_jars) {
    throw StepFailure{no_jars.what()};
  }
}

}  // namespace klamm::scenarios
