#include "scenarios/model/group_protocol.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "scenarios/model/in_effect.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

bool speaks_consumer_protocol(const ClientSpec& client) { return clients::asks_for_consumer_protocol(client.settings); }

const GroupSpec* group_of(const Scenario& scenario, const ClientSpec& client) {
  const auto found =
      std::ranges::find(scenario.groups, in_cluster(client.cluster, client.group_id()), &GroupSpec::name);
  return found == scenario.groups.end() ? nullptr : &*found;
}

sim::Duration session_timeout_of(const Scenario& scenario, const ClientSpec& client) {
  if (!speaks_consumer_protocol(client)) return client.settings.duration("session.timeout.ms");
  protocol::Settings settings = protocol::Settings::group_defaults(scenario.find_cluster(client.cluster)->settings);
  if (const GroupSpec* group = group_of(scenario, client)) settings.merge(group->settings);
  return settings.duration("consumer.session.timeout.ms");
}

std::string lack_of_consumer_protocol(const ClusterSpec& cluster) {
  const protocol::Feature& feature = *protocol::feature_behind(protocol::Rule::consumer_group_protocol);
  if (level_of(cluster, feature) == feature.top_level) return {};
  const std::string start = fmt::format("group.protocol=consumer (KIP-848) came in Kafka {}.{}",
                                        feature.added_in.major_number, feature.added_in.minor_number);
  if (!has_feature(cluster, feature))
    return fmt::format("{}, and the brokers run {}", start, cluster.settings.release().name());
  return fmt::format("{} with {} {}, and the cluster has level {}", start, feature.name, feature.top_level,
                     level_of(cluster, feature));
}

void check_group_protocol(const Scenario& scenario, const ClientSpec& client) {
  if (!speaks_consumer_protocol(client)) return;
  const auto sets_features = [](const Step& step) { return step.verb->name == "set_features"; };
  if (std::ranges::any_of(scenario.steps, sets_features) || std::ranges::any_of(scenario.meanwhile, sets_features))
    return;
  if (const std::string lack = lack_of_consumer_protocol(*scenario.find_cluster(client.cluster)); !lack.empty())
    throw BadInput(client.place, fmt::format("the consumer of {} could not join: {}", in_quotes(client.name), lack));
}

}  // namespace klamm::scenarios
