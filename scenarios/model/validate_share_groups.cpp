// Share consumers (KIP-932), and the clusters that can serve them.
#include <fmt/core.h>

#include "clients/share/share_config.h"
#include "protocol/api_key.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {

void check_share_settings(const ClientSpec& client, const StatedSettings& config) {
  // Some of these are not modelled, and so are not among the client's settings.
  for (const StatedSetting& stated : config) {
    if (const auto why = clients::why_not_for_share_group(lower_case(trim(stated.name)))) stated.name_at.fail(*why);
  }
  if (const std::optional<std::string> conflict = clients::share_config_conflict({client.settings, client.rules}))
    throw BadInput(client.place,
                   fmt::format("the consumer of {} would not start: {}", in_quotes(client.name), *conflict));
}

void check_share_cluster(const ScenarioBuilder& builder, const ClientSpec& client) {
  const ClusterSpec& cluster = *builder.scenario.find_cluster(client.cluster);
  const auto refuse = [&](const std::string& why) {
    throw BadInput(client.place, fmt::format("{} is a share consumer, and {}", in_quotes(client.name), why));
  };
  const std::string release = builder.newest_release().name();
  const int16_t version = protocol::Rules{builder.newest_release()}.max_version(protocol::ApiKey::share_fetch);
  if (version < 1)
    refuse(fmt::format("Kafka {} has no share groups; they came in 4.2, and as a preview in 4.1", release));
  if (!cluster.rules.has(protocol::Rule::share_groups) &&
      !builder.rules_turned_on.contains({cluster.name, protocol::Rule::share_groups}))
    refuse("share groups are off; they are on by default from Kafka 4.2, and need `features: {share.version: 1}`");
  if (version < 2 && client.settings.exists("share.acquire.mode") &&
      client.settings.text("share.acquire.mode") == "record_limit")
    refuse(fmt::format("Kafka {} has no share.acquire.mode; it came in 4.2", release));
}

void check_share_groups(const ScenarioBuilder& builder) {
  const Scenario& scenario = builder.scenario;
  for (const ConsumerSpec& consumer : scenario.consumers) {
    if (!consumer.shares) continue;
    check_share_cluster(builder, consumer);
    const auto check_apart_from = [&](const ClientSpec& other) {
      if (other.cluster != consumer.cluster || other.group_id() != consumer.group_id()) return;
      throw BadInput(consumer.place, fmt::format("{} and {} have one group.id, but only the first is a share consumer",
                                                 in_quotes(consumer.name), in_quotes(other.name)));
    };
    for (const ConsumerSpec& other : scenario.consumers) {
      if (!other.shares) check_apart_from(other);
    }
    for (const MirrorSpec& mirror : scenario.mirrors) check_apart_from(mirror);
  }
}

}  // namespace klamm::scenarios
