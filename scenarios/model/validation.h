// The checks that the reader of files and the C++ API share. Each takes typed values and the origin to blame for them,
// and throws BadInput. They are small, so that a caller can check each value as it comes to it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/settings/features.h"
#include "scenarios/model/builder.h"

namespace klamm::scenarios {

// validate_settings.cpp

// One entry of a `config`.
struct StatedSetting {
  Origin name_at;
  Origin value_at;
  std::string name;
  std::function<std::string(bool is_list)> value;  // asked for once the setting is known, with its type
  std::string if_unknown{};                        // said in place of the nearest name
};

using StatedSettings = std::vector<StatedSetting>;

[[nodiscard]] StatedSettings stated_at(const Origin& at, const std::map<std::string, std::string>& config);
// Sets what is stated, and then the builder's overrides for any of these targets. Gives what only real brokers,
// or other releases, take.
OtherSettings configure(ScenarioBuilder& builder, protocol::Settings& settings, const StatedSettings& config,
                        std::initializer_list<std::string_view> targets = {});
[[nodiscard]] protocol::Release release_named(const Origin& at, std::string_view text);
[[nodiscard]] const protocol::Bug& bug_named(const Origin& at, std::string_view id);
void switch_bug(Scenario& scenario, const protocol::Bug& bug, bool present);

// `kind` is "java", "java 2.8" or "librdkafka". Gives the client its rules, and settings with nothing stated.
void choose_client(const ScenarioBuilder& builder, const Origin& at, std::string_view kind, protocol::Scope java_scope,
                   ClientSpec& spec);
// These refuse settings with which the real client would not start.
void check_producer_settings(const ScenarioBuilder& builder, const ClientSpec& client,
                             const protocol::Settings& settings);
void check_consumer_settings(const ScenarioBuilder& builder, const ClientSpec& client);

// validate_clusters.cpp

[[nodiscard]] ClusterSpec blank_cluster(const ScenarioBuilder& builder, const Origin& at, const std::string& name);
void set_brokers(const Origin& at, ClusterSpec& cluster, int64_t count);
// None: they run on the first brokers.
void set_controllers(const Origin& at, ClusterSpec& cluster, std::optional<int64_t> count);
// Once the cluster has its mode and its own settings. `config` is null if `controller_config` is left out.
void configure_controllers(ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster,
                           const StatedSettings* config);
// After `set_features`. `config` is what it was configured with.
void add_cluster(ScenarioBuilder& builder, const Origin& at, ClusterSpec cluster, const StatedSettings& config);

[[nodiscard]] TopicSpec blank_topic(const ScenarioBuilder& builder, const Origin& at, std::string_view name);
void set_partitions(const Origin& at, TopicSpec& topic, int64_t count);
void set_replicas(const Origin& at, TopicSpec& topic, int64_t count);
// Whether the cluster has brokers enough. `at` is the origin of `replicas` if that is stated, else of the name.
void check_replicas(const ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic);
void add_topic(ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic);

// These two are of the cluster as of the step being added.
int32_t checked_broker(const ScenarioBuilder& builder, const Origin& at, const std::string& cluster, int64_t id);
std::string checked_directory(const Origin& at, const ClusterSpec& cluster, std::string directory);

// validate_groups.cpp

[[nodiscard]] bool is_group_setting(std::string_view name);
// A group's `name` is its id, after its cluster where there are several.
void add_group(ScenarioBuilder& builder, const Origin& at, const std::string& name, const StatedSettings& config);
// Those that only the builder's overrides give settings to.
void add_overridden_groups(ScenarioBuilder& builder);
[[nodiscard]] AlterConfig group_change(ScenarioBuilder& builder, const Origin& at, const std::string& name,
                                       const StatedSettings& config);
// Once the clients are added.
void require_group_in_use(const ScenarioBuilder& builder, const Origin& at, const std::string& name);

// validate_features.cpp

// Whether it is a feature that `config` cannot state. Two of them it can.
[[nodiscard]] bool is_only_a_feature(std::string_view name);
// Null for metadata.version. Refuses a name that is no feature's.
[[nodiscard]] const protocol::Feature* feature_named(const StatedSetting& stated);
[[nodiscard]] int16_t level_named(const Origin& at, const protocol::Feature& feature, const std::string& text);
// Once the cluster has its mode and its settings. Adds the builder's overrides, and gives the cluster its rules.
void set_features(ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster, const StatedSettings& features);

// validate_tiering.cpp

// Refuses to turn it on where the release lacks it, or on real brokers.
void check_tiering_switch(const ScenarioBuilder& builder, const Place& place, const protocol::Settings& settings,
                          std::string_view name, std::string_view value);
void check_tiered_cluster(const Origin& at, const ClusterSpec& cluster);
void check_tiered_topic(const ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic);
void check_store_step(const ScenarioBuilder& builder, const Origin& at, const Step& step);

// validate_racks.cpp

// Adds a rack to a cluster's. One that is known already keeps the letter case that it has.
void add_rack(const ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster, std::string_view name);
// One that some cluster has, as it is spelt there.
[[nodiscard]] std::string checked_rack(const ScenarioBuilder& builder, const Origin& at, std::string_view name);

// For `readdress`: refuses a target that can be no broker, and a scenario that is served.
void check_moves(const ScenarioBuilder& builder, const Origin& at, const Targets& targets);
// Once the steps and faults are added: where brokers may move, they advertise addresses unless the cluster says.
void advertise_for_moves(Scenario& scenario);
[[nodiscard]] sim::Duration checked_idle_limit(const Origin& at, sim::Duration limit);

// validate_upgrades.cpp

// Gives an `upgrade` its targets and its release.
void set_upgrade(ScenarioBuilder& builder, const Origin& targets_at, const Origin& release_at, Step& step,
                 const Targets& targets, std::string_view release);
// Gives a `set_features` its arguments.
void set_feature_change(ScenarioBuilder& builder, const Origin& at, Step& step, const ClusterSpec& cluster,
                        const StatedSettings& levels);

// validate_share_groups.cpp

// `config` is what the share consumer was configured with.
void check_share_settings(const ClientSpec& client, const StatedSettings& config);
// Refuses a cluster that has no share groups, unless a step so far turns them on.
void check_share_cluster(const ScenarioBuilder& builder, const ClientSpec& client);
// That, for each share consumer, once all clients and steps are known.
void check_share_groups(const ScenarioBuilder& builder);

// validate_real_kafka.cpp

// Refuses a setting of brokers or topics that must be Klamm's to choose.
void check_real_setting(const Place& place, const std::string& name, const std::string& value);
// Once the cluster has its mode. It may be one of the model.
void check_real_nodes(const Origin& mode_at, const Origin& controllers_at, const ClusterSpec& cluster);
// Of a name that the scenario lacks: refuses a host that only the model has.
void check_real_host(const ScenarioBuilder& builder, const Origin& at, const std::string& name);

// validate_steps.cpp

// With single spaces between its words.
[[nodiscard]] std::string tidy(std::string text);
// The text before and after a word such as " of ", in any letter case.
[[nodiscard]] std::optional<std::pair<std::string, std::string>> split_at(const std::string& text,
                                                                          std::string_view word);

// Klamm's own hosts answer to any letter case.
[[nodiscard]] std::string host_name(const ScenarioBuilder& builder, const std::string& text);
[[nodiscard]] Target target_named(const ScenarioBuilder& builder, const Origin& at, std::string_view name);
[[nodiscard]] Targets targets_named(const ScenarioBuilder& builder, const Origin& at,
                                    const std::vector<std::string>& names);
// `orders` or `orders-0`.
OfTopic topic_or_partition(const ScenarioBuilder& builder, const Origin& at, const std::string& name);
std::string checked_topic(const ScenarioBuilder& builder, const Origin& at, std::string_view name);
void require_group(const ScenarioBuilder& builder, const Origin& at, const std::string& client);
void check_moment(const ScenarioBuilder& builder, const Origin& at, const Quantity& moment);
// One of the log directories of the target's cluster.
std::string checked_directory(const ScenarioBuilder& builder, const Origin& at, const Target& target,
                              std::string_view directory);

void set_other_side(const Origin& at, Step& step, const Targets& others);
void require_undo(const Origin& at, Verb verb);
// For a step that was drawn for some world: refuses what this one lacks, and counts what the step adds.
void add_drawn_step(ScenarioBuilder& builder, const Origin& at, Step& step);

// Those of `faults.kinds`, without repeats.
void add_fault_kind(const Origin& at, std::vector<Verb>& kinds, std::string_view name);
[[nodiscard]] int32_t checked_max_faults(const Origin& at, int64_t count);
[[nodiscard]] int32_t checked_max_down(const Origin& at, int64_t count);

}  // namespace klamm::scenarios
