#include "scenarios/model/group_protocol.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "scenarios/model/builder.h"
#include "scenarios/model/in_effect.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

bool speaks_consumer_protocol(const ClientSpec& client) { return clients::asks_for_consumer_protocol(client.settings); }

const GroupSpec* group_of(const Scenario& scenario, const ClientSpec& client) {
  return scenario.find_group(in_cluster(client.cluster, client.group_id()));
}

protocol::Settings settings_of_group(const protocol::Settings& brokers, const GroupSpec* group) {
  protocol::Settings settings = protocol::Settings::group_defaults(brokers);
  if (group != nullptr) settings.merge(group->settings);
  return settings;
}

sim::Duration session_timeout_of(const Scenario& scenario, const ClientSpec& client) {
  if (!speaks_consumer_protocol(client)) return client.settings.duration("session.timeout.ms");
  return settings_of_group(scenario.find_cluster(client.cluster)->settings, group_of(scenario, client))
      .duration("consumer.session.timeout.ms");
}

std::string lack_of_consumer_protocol(const ClusterSpec& cluster) {
  const protocol::Feature& feature = *protocol::feature_behind(protocol::Rule::consumer_group_protocol);
  if (level_of(cluster, feature) == feature.top_level) {
    constexpr std::string_view protocols = "group.coordinator.rebalance.protocols";
    if (std::ranges::count(cluster.settings.list(protocols), "consumer") > 0) return {};
    return fmt::format("group.protocol=consumer needs 'consumer' among the brokers' {}", protocols);
  }
  const std::string start = fmt::format("group.protocol=consumer (KIP-848) came in Kafka {}.{}",
                                        feature.added_in.major_number, feature.added_in.minor_number);
  if (!has_feature(cluster, feature))
    return fmt::format("{}, and the brokers run {}", start, cluster.settings.release().name());
  return fmt::format("{} with {} {}, and the cluster has level {}", start, feature.name, feature.top_level,
                     level_of(cluster, feature));
}

void check_group_protocol(const ScenarioBuilder& builder, const ClientSpec& client) {
  if (!speaks_consumer_protocol(client) ||
      builder.rules_turned_on.contains({client.cluster, protocol::Rule::consumer_group_protocol}))
    return;
  if (const std::string lack = lack_of_consumer_protocol(*builder.scenario.find_cluster(client.cluster)); !lack.empty())
    throw BadInput(client.place, fmt::format("the consumer of {} could not join: {}", in_quotes(client.name), lack));
}

}  // namespace klamm::scenarios
