// Clusters and topics.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/group_bounds.h"
#include "protocol/settings/replica_selector.h"
#include "protocol/settings/roles.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/limits.h"
#include "scenarios/model/validation.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;

// Where a setting is stated, for a fault that shows only beside other settings.
Origin origin_of(const StatedSettings& config, std::string_view setting, const ClusterSpec& cluster) {
  const auto stated = std::ranges::find(config, folded(setting), [](const auto& each) { return folded(each.name); });
  return Origin{stated != config.end() ? stated->name_at.place : cluster.place}.labelled(setting);
}

void warn_of_other_mode(ScenarioBuilder& builder, const StatedSettings& config, const ClusterSpec& cluster) {
  const bool zookeeper = cluster.rules.has(Rule::zookeeper);
  const std::vector<std::string_view> unused =
      zookeeper ? std::vector<std::string_view>{"broker.session.timeout.ms", "broker.heartbeat.interval.ms",
                                                "unclean.leader.election.interval.ms"}
                : std::vector<std::string_view>{"zookeeper.session.timeout.ms", "controlled.shutdown.max.retries",
                                                "controlled.shutdown.retry.backoff.ms",
                                                "leader.imbalance.per.broker.percentage"};
  for (const std::string_view name : unused) {
    if (!cluster.settings.is_stated(name)) continue;
    builder.warn(origin_of(config, name, cluster).place,
                 fmt::format("'{}' has no effect under {}; see cluster.mode", name, zookeeper ? "ZooKeeper" : "KRaft"));
  }
}

void warn_of_racks(ScenarioBuilder& builder, const StatedSettings& config, const ClusterSpec& cluster) {
  constexpr std::string_view name = "replica.selector.class";
  if (cluster.real || !cluster.settings.is_stated(name) || !cluster.settings.has_value(name)) return;
  const Place place = origin_of(config, name, cluster).place;
  if (cluster.settings.text(name) != protocol::rack_aware_selector) {
    builder.warn(place,
                 fmt::format("Klamm models only {}, so consumers read from leaders", protocol::rack_aware_selector));
  } else if (cluster.racks.empty()) {
    builder.warn(place, fmt::format("'{}' has no effect without the cluster's 'racks'", name));
  }
}

void check_node_settings(const StatedSettings& config, const ClusterSpec& cluster, const protocol::Settings& settings) {
  const auto at_most = [&](std::string_view name, int64_t value, int64_t limit) {
    origin_of(config, name, cluster).within(value, INT64_MIN, limit);
  };
  for (const std::string_view name :
       {"num.partitions", "offsets.topic.num.partitions", "transaction.state.log.num.partitions",
        "share.coordinator.state.topic.num.partitions"}) {
    at_most(name, settings.integer(name), limits::partitions_in_topic);
  }
  for (const std::string_view name :
       {"default.replication.factor", "offsets.topic.replication.factor", "transaction.state.log.replication.factor",
        "share.coordinator.state.topic.replication.factor"}) {
    at_most(name, settings.integer(name), limits::replicas);
  }
  at_most("num.replica.fetchers", settings.integer("num.replica.fetchers"), limits::threads);
  at_most("log.dirs", std::ssize(settings.list("log.dirs")), limits::log_directories);
  // A real broker does not start with these.
  const int64_t fetch_wait = settings.integer("replica.fetch.wait.max.ms");
  for (const std::string_view name : {"replica.lag.time.max.ms", "replica.socket.timeout.ms"}) {
    if (settings.integer(name) >= fetch_wait) continue;
    const Origin at = origin_of(config, settings.is_stated(name) ? name : "replica.fetch.wait.max.ms", cluster);
    at.refuse(fmt::format("a fetch's wait of {} ms must not exceed {}, which is {}", fetch_wait, name,
                          settings.integer(name)));
  }
}

// The model runs with them all the same.
void check_group_defaults(ScenarioBuilder& builder, const StatedSettings& config, const ClusterSpec& cluster,
                          const protocol::Settings& settings) {
  const std::optional<protocol::SettingFlaw> flaw = flaw_of_group_defaults(settings);
  if (!flaw) return;
  const Origin at = origin_of(config, flaw->name, cluster);
  if (cluster.real) at.fail("Kafka would not start: " + flaw->why);
  builder.warn(at.place, "a real Kafka would not start: " + flaw->why);
}

void check_controllers_are_apart(const Origin& at, const ClusterSpec& cluster) {
  if (cluster.rules.has(Rule::zookeeper))
    at.refuse("under ZooKeeper the controller is one of the brokers, so it goes by their 'config'; see cluster.mode");
  if (cluster.combined)
    at.refuse("with 'controllers: combined' a controller is also a broker, so it goes by their 'config'");
}

// What is set for the whole cluster is set for its controllers too.
void override_controllers(const ScenarioBuilder& builder, const ClusterSpec& cluster, protocol::Settings& settings) {
  for (const SettingOverride& override : builder.overrides) {
    const bool is_of_cluster = override.target == "cluster" || override.target == cluster.name;
    const bool is_theirs =
        override.target == "controllers" || override.target == in_cluster(cluster.name, "controllers");
    if ((is_of_cluster || is_theirs) && protocol::is_read_by_controllers(override.key))
      settings.set(override.key, override.value);
  }
}

}  // namespace

ClusterSpec blank_cluster(const ScenarioBuilder& builder, const Origin& at, const std::string& name) {
  const protocol::Release release = builder.scenario.kafka;
  return {.place = at.place,
          .name = name,
          .settings = protocol::Settings{protocol::Scope::broker, release},
          .rules = protocol::Rules{release},
          .real = builder.real};
}

void set_brokers(const Origin& at, ClusterSpec& cluster, int64_t count) {
  cluster.brokers = at.within(count, 1, limits::brokers);
}

void set_controllers(const Origin& at, ClusterSpec& cluster, std::optional<int64_t> count) {
  constexpr int32_t combined_voters = 3;
  cluster.combined = !count;
  if (!count) count = cluster.brokers >= combined_voters ? combined_voters : 1;
  cluster.controllers = at.within(at.within(*count, 0, INT32_MAX), 0, 5);
  if (cluster.controllers % 2 == 0) at.refuse("expected 1, 3, 5 or combined");
}

void configure_controllers(ScenarioBuilder& builder, const Origin& at, ClusterSpec& cluster,
                           const StatedSettings* config) {
  const std::string own_target = in_cluster(cluster.name, "controllers");
  const auto override = std::ranges::find_if(builder.overrides, [&](const SettingOverride& each) {
    return each.target == "controllers" || each.target == own_target;
  });
  if (config == nullptr && override == builder.overrides.end()) return;
  check_controllers_are_apart(config != nullptr ? at : Origin{override->place}, cluster);
  protocol::Settings& settings = cluster.controller_settings.emplace(protocol::Scope::broker, builder.scenario.kafka);
  for (const auto& [name, value] : cluster.settings.stated()) {
    if (config == nullptr && protocol::is_read_by_controllers(name)) settings.set(name, value);
  }
  const StatedSettings stated = config != nullptr ? *config : StatedSettings{};
  cluster.other_controller_settings = configure(builder, settings, stated, {"controllers", own_target});
  override_controllers(builder, cluster, settings);
  check_node_settings(stated, cluster, settings);
  if (config != nullptr) check_group_defaults(builder, stated, cluster, settings);
  for (const auto& [name, value] : settings.stated()) {
    const Origin origin = origin_of(stated, name, cluster);
    if (protocol::find_feature(name) != nullptr)
      origin.refuse("this is no setting, but a feature; state it in the cluster's 'features'");
    if (!cluster.real && !protocol::is_read_by_controllers(name))
      builder.warn(origin.place, fmt::format("'{}' has no effect on controllers; brokers go by 'config'", name));
  }
}

void add_cluster(ScenarioBuilder& builder, const Origin& at, ClusterSpec cluster, const StatedSettings& config) {
  const protocol::Settings& settings = cluster.settings;
  if (cluster.rules.has(Rule::zookeeper)) cluster.rules.set(Rule::isr_checks_broker_epoch, false);
  cluster.rules = builder.with_bugs(cluster.rules);
  check_node_settings(config, cluster, settings);
  check_tiered_cluster(origin_of(config, "log.dirs", cluster), cluster);
  check_group_defaults(builder, config, cluster, settings);
  warn_of_other_mode(builder, config, cluster);
  warn_of_racks(builder, config, cluster);
  builder.add_nodes(at, cluster, cluster.brokers);
  builder.add_topic(at, in_cluster(cluster.name, "__consumer_offsets"),
                    settings.integer("offsets.topic.num.partitions"));
  builder.add_topic(at, in_cluster(cluster.name, "__transaction_state"),
                    settings.integer("transaction.state.log.num.partitions"));
  if (settings.exists("share.coordinator.state.topic.num.partitions")) {
    builder.add_topic(at, in_cluster(cluster.name, "__share_group_state"),
                      settings.integer("share.coordinator.state.topic.num.partitions"));
  }
  builder.scenario.clusters.push_back(std::move(cluster));
}

TopicSpec blank_topic(const ScenarioBuilder& builder, const Origin& at, std::string_view name) {
  TopicSpec topic{.place = at.place,
                  .name = at.word(name),
                  .settings = protocol::Settings{protocol::Scope::topic, builder.scenario.kafka}};
  static_cast<void>(builder.cluster_of_name(at, topic.name));
  check_name(at, without_cluster(topic.name), "topic");
  return topic;
}

void set_partitions(const Origin& at, TopicSpec& topic, int64_t count) {
  topic.partitions = at.within(count, 1, limits::partitions_in_topic);
}

void set_replicas(const Origin& at, TopicSpec& topic, int64_t count) {
  topic.replicas = at.within(count, 1, INT32_MAX);
}

void check_replicas(const ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic) {
  const ClusterSpec& cluster = builder.cluster_of_name(at, topic.name);
  const int64_t by_default = settings_of_controllers(cluster).integer("default.replication.factor");
  const int64_t wanted = topic.replicas.value_or(topic.assignment.empty() ? by_default : 1);
  if (const int32_t brokers = builder.broker_count(cluster.name); wanted > brokers) {
    at.fail(fmt::format("topic {} asks for {} replicas{}, but the cluster has only {}", in_quotes(topic.name), wanted,
                        topic.replicas ? "" : " (default.replication.factor)", counted(brokers, "broker")));
  }
  if (topic.replicas) at.within(*topic.replicas, 1, limits::replicas);
}

void add_topic(ScenarioBuilder& builder, const Origin& at, const TopicSpec& topic) {
  check_tiered_topic(builder, at, topic);
  builder.add_topic(at, topic.name, builder.scenario.partition_count(topic));
  builder.scenario.topics.push_back(topic);
}

int32_t checked_broker(const ScenarioBuilder& builder, const Origin& at, const std::string& cluster, int64_t id) {
  if (const int32_t brokers = builder.broker_count(cluster); id < 1 || id > brokers)
    at.refuse(
        fmt::format("there is no broker {}; the cluster has {}, numbered from 1", id, counted(brokers, "broker")));
  return static_cast<int32_t>(id);
}

std::string checked_directory(const Origin& at, const ClusterSpec& cluster, std::string directory) {
  const std::vector<std::string> directories = cluster.log_directories();
  if (std::ranges::count(directories, directory) > 0) return directory;
  const std::vector<std::string_view> names(directories.begin(), directories.end());
  at.refuse(fmt::format("{} is not in log.dirs{}", in_quotes(directory), suggestion(directory, names)));
}

}  // namespace klamm::scenarios
