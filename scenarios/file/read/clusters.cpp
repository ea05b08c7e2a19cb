// Reads `cluster`, `clusters`, `topics` and `groups`.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

void read_controllers(const Node& node, ClusterSpec& cluster) {
  constexpr std::string_view choices[] = {"1", "3", "5", "combined"};
  const bool is_combined = has_unit(node.word()) && choices[node.index_among(choices)] == "combined";
  set_controllers(node, cluster, is_combined ? std::nullopt : std::optional{node.any_integer()});
}

void read_mode(const Node& node, ClusterSpec& cluster) {
  constexpr std::string_view modes[] = {"zookeeper", "kraft"};
  const bool zookeeper = node.index_among(modes) == 0;
  if (!cluster.settings.exists(zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms")) {
    node.refuse(fmt::format("Kafka {} has no such mode; KRaft came in 2.8, and ZooKeeper went in 4.0",
                            cluster.settings.release().name()));
  }
  cluster.rules.set(protocol::Rule::zookeeper, zookeeper);
}

void read_assignment(const ScenarioBuilder& builder, const Node& node, const std::string& cluster, TopicSpec& topic) {
  for (const Node& replicas : node.list()) {
    if (!replicas.is_list()) replicas.refuse("expected a list of brokers for each partition, as in [[1, 2], [2, 3]]");
    topic.assignment.push_back(read_replicas(builder, replicas, cluster));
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

void read_cluster(ScenarioBuilder& builder, const Node& node, const std::string& name) {
  const Fields fields{node, keys::cluster};
  ClusterSpec cluster = blank_cluster(builder, node, name);
  if (const Node* brokers = fields.find("brokers")) set_brokers(*brokers, cluster, brokers->any_integer());
  const Node* controllers = fields.find("controllers");
  if (controllers != nullptr) read_controllers(*controllers, cluster);
  if (const Node* racks = fields.find("racks")) {
    for (const Node& rack : racks->list()) add_rack(builder, rack, cluster, rack.text());
  }
  if (const Node* advertise = fields.find("advertise")) {
    cluster.advertised = advertise->choice(spellings::advertised);
    if (builder.served && cluster.advertised == Advertised::addresses)
      advertise->refuse("under 'serve' brokers advertise their real ports");
  }
  if (const Node* disk = fields.find("disk")) {
    const Fields disk_fields{*disk, keys::disk};
    if (const Node* size = disk_fields.find("size")) cluster.disk_size = size->size(1);
    if (const Node* latency = disk_fields.find("latency")) cluster.disk_latency = latency->duration();
  }
  const StatedSettings config = read_config(fields.find("config"));
  cluster.other_settings = configure(builder, cluster.settings, config, {"cluster", name});
  const Node* mode = fields.find("mode");
  if (mode != nullptr) read_mode(*mode, cluster);
  check_real_nodes(mode != nullptr ? *mode : node, controllers != nullptr ? *controllers : node, cluster);
  const Node* controller_config = fields.find("controller_config");
  const StatedSettings of_controllers = read_config(controller_config);
  configure_controllers(builder, controller_config != nullptr ? *controller_config : node, cluster,
                        controller_config != nullptr ? &of_controllers : nullptr);
  set_features(builder, node, cluster, read_config(fields.find("features")));
  read_security(builder, node, fields, cluster);
  add_cluster(builder, node, std::move(cluster), config);
}

TopicSpec read_topic(ScenarioBuilder& builder, const Node& name, const Fields& fields) {
  TopicSpec topic = blank_topic(builder, name, name.text());
  if (const Node* partitions = fields.find("partitions")) set_partitions(*partitions, topic, partitions->any_integer());
  const Node* replicas = fields.find("replicas");
  if (replicas != nullptr) set_replicas(*replicas, topic, replicas->any_integer());
  if (const Node* assignment = fields.find("assignment"))
    read_assignment(builder, *assignment, std::string{cluster_of(topic.name)}, topic);
  check_replicas(builder, replicas != nullptr ? *replicas : name, topic);
  topic.other_settings = configure(builder, topic.settings, read_config(fields.find("config")), {topic.name});
  return topic;
}

void read_group(ScenarioBuilder& builder, const Node::Entry& entry) {
  const Fields fields{entry.value, keys::group};
  add_group(builder, entry.key, entry.key.word(), read_config(&fields.need("config")));
}

int32_t read_broker_id(const ScenarioBuilder& builder, const Node& node, const std::string& cluster) {
  const auto host = split_number(lower_case(without_cluster(node.word())));
  return checked_broker(builder, node, cluster, host && host->first == "broker" ? host->second : node.integer(0));
}

std::vector<int32_t> read_replicas(const ScenarioBuilder& builder, const Node& node, const std::string& cluster) {
  std::vector<int32_t> replicas;
  for (const Node& item : node.list()) {
    const int32_t id = read_broker_id(builder, item, cluster);
    if (std::count(replicas.begin(), replicas.end(), id) > 0) item.refuse(fmt::format("broker {} is listed twice", id));
    replicas.push_back(id);
  }
  if (replicas.empty()) node.refuse("a partition needs at least one replica");
  node.check_limit(replicas.size(), limits::replicas, "replicas");
  return replicas;
}

}  // namespace klamm::scenarios
