// The settings that brokers keep for groups.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "protocol/settings/group_bounds.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/validation.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

[[noreturn]] void refuse_group_setting(const Origin& at, const StatedSettings& config,
                                       const protocol::SettingFlaw& flaw, const ClusterSpec& cluster) {
  const auto stated = std::ranges::find(config, folded(flaw.name), [](const auto& each) { return folded(each.name); });
  const bool is_bound = flaw.why.find(", but group.") != std::string::npos;
  (stated != config.end() ? stated->value_at : at)
      .fail(fmt::format("Kafka refuses this for a group: {}{}", flaw.why,
                        !is_bound                     ? ""
                        : cluster.controller_settings ? "; that bound can be moved in the cluster's 'controller_config'"
                                                      : "; that bound can be moved in the cluster's 'config'"));
}

const ClusterSpec& cluster_of_group(const ScenarioBuilder& builder, const Origin& at, const std::string& group) {
  const ClusterSpec& cluster = builder.cluster_of_name(at, group);
  if (without_cluster(group).empty()) at.refuse("the group's id is empty");
  if (!cluster.rules.has(protocol::Rule::rewritten_group_coordinator))
    at.refuse(fmt::format("settings for one group need Kafka 4.0, and this is {}", builder.scenario.kafka.name()));
  return cluster;
}

}  // namespace

bool is_group_setting(std::string_view name) {
  return protocol::find_definition(protocol::Scope::group, name) != nullptr;
}

void add_group(ScenarioBuilder& builder, const Origin& at, const std::string& name, const StatedSettings& config) {
  const ClusterSpec& cluster = cluster_of_group(builder, at, name);
  GroupSpec group{at.place, name, protocol::Settings{protocol::Scope::group, builder.scenario.kafka}};
  configure(builder, group.settings, config, {name});
  const auto flaw = flaw_of_group_settings(group.settings, settings_of_controllers(cluster), cluster.rules);
  if (flaw && !group.settings.stated().empty()) refuse_group_setting(at, config, *flaw, cluster);
  builder.scenario.groups.push_back(std::move(group));
}

void add_overridden_groups(ScenarioBuilder& builder) {
  for (const SettingOverride& override : builder.overrides) {
    if (!override.found_target && is_group_setting(override.key))
      add_group(builder, Origin{override.place}, override.target, {});
  }
}

AlterConfig group_change(ScenarioBuilder& builder, const Origin& at, const std::string& name,
                         const StatedSettings& config) {
  const ClusterSpec& cluster = cluster_of_group(builder, at, name);
  AlterConfig change{.cluster = cluster.name,
                     .settings = protocol::Settings{protocol::Scope::group, builder.scenario.kafka},
                     .group = name};
  configure(builder, change.settings, config);
  // How they go with the group's others depends on the steps that came before.
  if (const auto flaw = value_out_of_bounds(change.settings, settings_of_controllers(cluster)))
    refuse_group_setting(at, config, *flaw, cluster);
  return change;
}

void require_group_in_use(const ScenarioBuilder& builder, const Origin& at, const std::string& name) {
  if (builder.served || builder.scenario.may_use_group(name)) return;
  const std::vector<std::string> ids = builder.scenario.group_ids();
  const std::string_view id = without_cluster(name);
  const ConsumerSpec* namesake = builder.scenario.find_consumer(id);
  at.fail(fmt::format("no consumer is in group {}{}", in_quotes(id),
                      namesake != nullptr
                          ? fmt::format("; that consumer's group.id is {}", in_quotes(namesake->group_id()))
                      : ids.empty() ? ""
                                    : suggestion(id, std::vector<std::string_view>(ids.begin(), ids.end()))));
}

}  // namespace klamm::scenarios
