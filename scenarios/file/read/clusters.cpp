// Reads `cluster`, `clusters` and `topics`.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Rule;

std::string brokers_text(int32_t count) { return fmt::format("{} broker{}", count, count == 1 ? "" : "s"); }

// Where the file states a setting, for a fault that shows only beside other settings.
Place place_of(const Node* config, std::string_view setting, const Place& otherwise) {
  for (const auto& [key, value] : config != nullptr ? config->entries() : std::vector<Node::Entry>{}) {
    if (key.is(setting)) return key.place();
  }
  return otherwise;
}

void read_controllers(const Node& node, ClusterSpec& cluster) {
  constexpr int32_t combined_voters = 3;
  constexpr std::string_view choices[] = {"1", "3", "5", "combined"};
  if (!has_unit(node.word())) {
    cluster.controllers = node.small_integer(0);
    if (cluster.controllers > 5) node.refuse(fmt::format("{} is above the limit of 5", cluster.controllers));
    if (cluster.controllers % 2 == 0) node.refuse("expected " + alternatives(choices));
    return;
  }
  cluster.combined = choices[node.index_among(choices)] == "combined";
  cluster.controllers = cluster.brokers >= combined_voters ? combined_voters : 1;
}

protocol::Rules cluster_rules(const Context& context, const Node* mode, const protocol::Settings& settings) {
  const protocol::Release release = context.scenario.kafka;
  protocol::Rules rules{release};
  if (mode != nullptr) {
    constexpr std::string_view modes[] = {"zookeeper", "kraft"};
    const bool zookeeper = mode->index_among(modes) == 0;
    if (!settings.exists(zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms")) {
      mode->refuse(
          fmt::format("Kafka {} has no such mode; KRaft came in 2.8, and ZooKeeper went in 4.0", release.name()));
    }
    rules.set(Rule::zookeeper, zookeeper);
  }
  if (rules.has(Rule::zookeeper)) rules.set(Rule::isr_checks_broker_epoch, false);
  if (settings.is_stated("eligible.leader.replicas.version")) {
    rules.set(Rule::eligible_leader_replicas, settings.integer("eligible.leader.replicas.version") >= 1);
  }
  if (settings.is_stated("transaction.version")) {
    rules.set(Rule::epoch_bump_per_transaction, settings.integer("transaction.version") >= 2);
  }
  return context.with_bugs(rules);
}

void warn_of_other_mode(Context& context, const Node* config, const ClusterSpec& cluster) {
  const bool zookeeper = cluster.rules.has(Rule::zookeeper);
  const std::vector<std::string_view> unused =
      zookeeper ? std::vector<std::string_view>{"broker.session.timeout.ms", "broker.heartbeat.interval.ms",
                                                "unclean.leader.election.interval.ms"}
                : std::vector<std::string_view>{"zookeeper.session.timeout.ms", "controlled.shutdown.max.retries",
                                                "controlled.shutdown.retry.backoff.ms",
                                                "leader.imbalance.per.broker.percentage"};
  for (const std::string_view name : unused) {
    if (!cluster.settings.is_stated(name)) continue;
    context.warn(place_of(config, name, cluster.place),
                 fmt::format("'{}' has no effect under {}; see cluster.mode", name, zookeeper ? "ZooKeeper" : "KRaft"));
  }
}

void check_broker_settings(const Node* config, const ClusterSpec& cluster) {
  const protocol::Settings& settings = cluster.settings;
  const auto refuse = [&](std::string_view name, const std::string& cause) {
    throw BadInput(place_of(config, name, cluster.place), fmt::format("{}: {}", name, cause));
  };
  const auto at_most = [&](std::string_view name, int64_t value, int64_t limit) {
    if (value > limit) refuse(name, fmt::format("{} is above the limit of {}", value, limit));
  };
  for (const std::string_view name :
       {"num.partitions", "offsets.topic.num.partitions", "transaction.state.log.num.partitions"}) {
    at_most(name, settings.integer(name), limits::partitions_in_topic);
  }
  for (const std::string_view name :
       {"default.replication.factor", "offsets.topic.replication.factor", "transaction.state.log.replication.factor"}) {
    at_most(name, settings.integer(name), limits::replicas);
  }
  at_most("num.replica.fetchers", settings.integer("num.replica.fetchers"), limits::threads);
  at_most("log.dirs", std::ssize(settings.list("log.dirs")), limits::log_directories);
  // A real broker does not start with these.
  const int64_t fetch_wait = settings.integer("replica.fetch.wait.max.ms");
  for (const std::string_view name : {"replica.lag.time.max.ms", "replica.socket.timeout.ms"}) {
    if (settings.integer(name) >= fetch_wait) continue;
    refuse(settings.is_stated(name) ? name : "replica.fetch.wait.max.ms",
           fmt::format("a fetch's wait of {} ms must not exceed {}, which is {}", fetch_wait, name,
                       settings.integer(name)));
  }
}

void read_assignment(const Context& context, const Node& node, const std::string& cluster, TopicSpec& topic) {
  for (const Node& replicas : node.list()) {
    if (!replicas.is_list()) replicas.refuse("expected a list of brokers for each partition, as in [[1, 2], [2, 3]]");
    topic.assignment.push_back(read_replicas(context, replicas, cluster));
    if (topic.assignment.back().size() != topic.assignment.front().size()) {
      replicas.refuse("every partition must have the same number of replicas");
    }
  }
  if (topic.assignment.empty()) node.refuse("the list is empty");
  if (topic.partitions.value_or(std::ssize(topic.assignment)) != std::ssize(topic.assignment)) {
    node.refuse(
        fmt::format("it lists {} partitions, but 'partitions' is {}", topic.assignment.size(), *topic.partitions));
  }
  if (const auto listed = std::ssize(topic.assignment.front()); topic.replicas.value_or(listed) != listed) {
    node.refuse(fmt::format("it lists {} replicas, but 'replicas' is {}", listed, *topic.replicas));
  }
}

}  // namespace

protocol::Release read_release(const Node& at, std::string_view text) {
  if (const std::optional<protocol::Release> release = protocol::find_release(text)) return *release;
  // The line that the text begins with, as 2.8 for "2.8.7" and 2.1 for "2.10", may be the one that was meant.
  std::string near;
  for (const protocol::Release& line : protocol::release_lines()) {
    if (text.find(line.name()) <= 1 || line.name() == std::string{text} + ".0")
      near = "; did you mean '" + line.name() + "'?";
  }
  at.refuse(fmt::format("unknown Kafka release {} (Klamm knows {} to {}){}", in_quotes(text),
                        protocol::release_lines().front().name(), protocol::release_lines().back().name(), near));
}

void read_cluster(Context& context, const Node& node, const std::string& name) {
  const Fields fields{node, keys::cluster};
  ClusterSpec cluster{.place = node.place(),
                      .name = name,
                      .settings = protocol::Settings{protocol::Scope::broker, context.scenario.kafka}};
  if (const Node* brokers = fields.find("brokers")) cluster.brokers = brokers->small_integer(1, limits::brokers);
  if (const Node* controllers = fields.find("controllers")) read_controllers(*controllers, cluster);
  if (const Node* disk = fields.find("disk")) {
    const Fields disk_fields{*disk, keys::disk};
    if (const Node* size = disk_fields.find("size")) cluster.disk_size = size->size(1);
    if (const Node* latency = disk_fields.find("latency")) cluster.disk_latency = latency->duration();
  }
  context.read_settings(fields.find("config"), cluster.settings, {"cluster", name});
  cluster.rules = cluster_rules(context, fields.find("mode"), cluster.settings);
  check_broker_settings(fields.find("config"), cluster);
  warn_of_other_mode(context, fields.find("config"), cluster);

  for (int32_t id = 1; id <= cluster.brokers; ++id) context.add_broker(node, name);
  for (int32_t id = 1; id <= cluster.controllers && !cluster.combined; ++id) {
    context.add_host(node, in_cluster(name, fmt::format("controller-{}", id)), Context::Kind::controller);
  }
  context.add_topic(node, in_cluster(name, "__consumer_offsets"),
                    cluster.settings.integer("offsets.topic.num.partitions"));
  context.add_topic(node, in_cluster(name, "__transaction_state"),
                    cluster.settings.integer("transaction.state.log.num.partitions"));
  context.scenario.clusters.push_back(std::move(cluster));
}

TopicSpec read_topic(Context& context, const Node& name, const Fields& fields) {
  TopicSpec topic{.place = name.place(),
                  .name = name.word(),
                  .settings = protocol::Settings{protocol::Scope::topic, context.scenario.kafka}};
  const ClusterSpec& cluster = context.cluster_of_name(name, topic.name);
  check_name(name, without_cluster(topic.name), "topic");
  if (const Node* partitions = fields.find("partitions"))
    topic.partitions = partitions->small_integer(1, limits::partitions_in_topic);
  const Node* replicas = fields.find("replicas");
  if (replicas != nullptr) topic.replicas = replicas->small_integer(1);
  if (const Node* assignment = fields.find("assignment")) read_assignment(context, *assignment, cluster.name, topic);

  const int64_t wanted =
      topic.replicas.value_or(topic.assignment.empty() ? cluster.settings.integer("default.replication.factor") : 1);
  if (const int32_t brokers = context.broker_count(cluster.name); wanted > brokers) {
    (replicas != nullptr ? *replicas : name)
        .fail(fmt::format("topic {} asks for {} replicas{}, but the cluster has only {}", in_quotes(topic.name), wanted,
                          replicas != nullptr ? "" : " (default.replication.factor)", brokers_text(brokers)));
  }
  if (replicas != nullptr) topic.replicas = replicas->small_integer(1, limits::replicas);
  context.read_settings(fields.find("config"), topic.settings, {topic.name});
  return topic;
}

int32_t partition_count(const Context& context, const TopicSpec& topic) {
  if (!topic.assignment.empty()) return static_cast<int32_t>(topic.assignment.size());
  return topic.partitions.value_or(
      context.scenario.find_cluster(cluster_of(topic.name))->settings.integer("num.partitions"));
}

int32_t read_broker_id(const Context& context, const Node& node, const std::string& cluster) {
  const auto host = split_number(lower_case(without_cluster(node.word())));
  const int64_t id = host && host->first == "broker" ? host->second : node.integer(0);
  if (const int32_t brokers = context.broker_count(cluster); id < 1 || id > brokers) {
    node.refuse(fmt::format("there is no broker {}; the cluster has {}, numbered from 1", id, brokers_text(brokers)));
  }
  return static_cast<int32_t>(id);
}

std::vector<int32_t> read_replicas(const Context& context, const Node& node, const std::string& cluster) {
  std::vector<int32_t> replicas;
  for (const Node& item : node.list()) {
    const int32_t id = read_broker_id(context, item, cluster);
    if (std::count(replicas.begin(), replicas.end(), id) > 0) item.refuse(fmt::format("broker {} is listed twice", id));
    replicas.push_back(id);
  }
  if (replicas.empty()) node.refuse("a partition needs at least one replica");
  if (std::ssize(replicas) > limits::replicas)
    node.refuse(fmt::format("this is past the limit of {} replicas", limits::replicas));
  return replicas;
}

std::string read_directory(const Node& node, const ClusterSpec& cluster) {
  const std::vector<std::string> directories =
      cluster.settings.list(cluster.settings.has_value("log.dirs") ? "log.dirs" : "log.dir");
  std::string directory = node.word();
  if (std::count(directories.begin(), directories.end(), directory) == 0) {
    const std::vector<std::string_view> names(directories.begin(), directories.end());
    node.refuse(fmt::format("{} is not in log.dirs{}", in_quotes(directory), suggestion(directory, names)));
  }
  return directory;
}

}  // namespace klamm::scenarios
