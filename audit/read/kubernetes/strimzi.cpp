// Strimzi's resources: Kafka, KafkaNodePool and KafkaTopic.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/kubernetes/manifests.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

std::string kind_of(const Node& resource) { return text_at(resource, {"kind"}); }

Line value_line(const std::string& name, const Node& value) {
  const std::string text = text_at(value, {});
  if (text.find("{{") != std::string::npos) value.fail("this is a template; render it first, as with 'helm template'");
  return filled_in({name, text, value.place()}, {});
}

Lines settings_under(const Node* config) {
  Lines lines;
  if (config == nullptr) return lines;
  for (const auto& [key, value] : config->entries()) lines.push_back(value_line(key.scalar, value));
  return lines;
}

std::optional<int32_t> count_under(Statements& statements, const Node* spec, const std::string& key, int32_t least) {
  const Node* value = spec != nullptr ? find_path(*spec, {key}) : nullptr;
  return value != nullptr ? count_in(statements, value_line(key, *value), least) : std::nullopt;
}

bool is_ephemeral(const Node& spec) {
  const Node* volumes = find_path(spec, {"storage", "volumes"});
  if (volumes == nullptr) return text_at(spec, {"storage", "type"}) == "ephemeral";
  return std::ranges::any_of(volumes->list(),
                             [](const Node& volume) { return text_at(volume, {"type"}) == "ephemeral"; });
}

// A cluster has only the features of its metadata version, whatever its brokers' release.
void read_metadata_version(Statements& statements, const Node& version, ClusterStatement& cluster) {
  constexpr protocol::Release first_with_elr{4, 1, 0};
  constexpr protocol::Release first_with_broker_epochs{3, 5, 0};  // KIP-903
  const Line line = value_line("metadataVersion", version);
  if (!line.unknown.empty()) return warn_of_placeholder(statements, line);
  const std::optional<protocol::Release> release = release_in(statements, line.place, line.value);
  if (!release) return;
  if (*release < first_with_elr) cluster.implied["eligible.leader.replicas.version"] = {"0", line.place};
  if (*release < first_with_broker_epochs &&
      cluster.kafka.value_or(protocol::default_release) >= first_with_broker_epochs)
    statements.doubt(line.place, "Klamm does not model a metadataVersion this far behind the brokers' release");
}

ClusterStatement read_kafka(Statements& statements, const Node& resource) {
  const Node* spec = find_path(resource, {"spec", "kafka"});
  if (spec == nullptr) resource.fail("this Kafka has no spec.kafka");
  ClusterStatement cluster =
      broker_of(statements, {resource.place(), "", settings_under(find_path(*spec, {"config"}))});
  if (const Node* version = find_path(*spec, {"version"}))
    cluster.kafka = release_in(statements, version->place(), value_line("version", *version).value);
  cluster.zookeeper = find_path(resource, {"spec", "zookeeper"}) != nullptr &&
                      text_at(resource, {"metadata", "annotations", "strimzi.io/kraft"}) != "enabled";
  if (const Node* version = find_path(*spec, {"metadataVersion"})) read_metadata_version(statements, *version, cluster);
  return cluster;
}

// The pools with brokers, or without any pool the Kafka itself, say how many there are and on what storage.
void count_brokers(Statements& statements, const std::vector<const Node*>& specs, ClusterStatement& cluster) {
  int64_t brokers = 0;
  for (const Node* spec : specs) {
    const std::optional<int32_t> replicas = count_under(statements, spec, "replicas", 0);
    brokers = std::min<int64_t>(brokers + replicas.value_or(0), INT32_MAX);
    cluster.has_more_brokers = cluster.has_more_brokers || !replicas;
    cluster.ephemeral = cluster.ephemeral || (replicas != 0 && is_ephemeral(*spec));
  }
  if (brokers > 0) cluster.brokers = static_cast<int32_t>(brokers);
}

TopicStatement read_kafka_topic(Statements& statements, const Node& resource) {
  const Node* spec = find_path(resource, {"spec"});
  TopicStatement topic{.place = resource.place(), .name = text_at(resource, {"spec", "topicName"})};
  if (topic.name.empty()) topic.name = text_at(resource, {"metadata", "name"});
  if (topic.name.empty()) resource.fail("this KafkaTopic has no name");
  topic.partitions = count_under(statements, spec, "partitions", 1);
  topic.replicas = count_under(statements, spec, "replicas", 1);
  topic.config = config_of(statements, protocol::Scope::topic, settings_under(find_path(resource, {"spec", "config"})));
  return topic;
}

void check_other_document(const Node& document) {
  refuse_form(document.place(), "a Kubernetes resource", give_the_log);
}

bool collect_strimzi(const Node& document, std::vector<Node>& resources) {
  const std::string kind = kind_of(document);
  if (const Node* items = find_path(document, {"items"}); items != nullptr && kind.ends_with("List")) {
    bool found = false;
    for (const Node& item : items->list()) {
      const bool is_read = collect_strimzi(item, resources);
      if (!is_read) check_other_document(item);
      found = found || is_read;
    }
    return found;
  }
  if (!text_at(document, {"apiVersion"}).starts_with("kafka.strimzi.io/")) return false;
  if (kind != "Kafka" && kind != "KafkaNodePool" && kind != "KafkaTopic") return false;
  resources.push_back(document);
  return true;
}

void read_strimzi(Statements& statements, const std::vector<Node>& resources) {
  const Node* kafka = nullptr;
  for (const Node& resource : resources) {
    if (kind_of(resource) != "Kafka") continue;
    if (kafka != nullptr) resource.fail("this is a second Kafka; audit one cluster at a time");
    kafka = &resource;
  }
  std::optional<ClusterStatement> cluster;
  if (kafka != nullptr) cluster = read_kafka(statements, *kafka);

  std::vector<const Node*> broker_specs;
  bool has_pools = false;
  for (const Node& resource : resources) {
    if (&resource == kafka) continue;
    const bool is_pool = kind_of(resource) == "KafkaNodePool";
    const std::string owner = text_at(resource, {"metadata", "labels", "strimzi.io/cluster"});
    if (kafka != nullptr && owner != text_at(*kafka, {"metadata", "name"}) && (is_pool || !owner.empty())) {
      statements.warn(resource.place(), fmt::format("the strimzi.io/cluster label of this {} does not name the Kafka, "
                                                    "so it is left out",
                                                    kind_of(resource)));
    } else if (is_pool) {
      has_pools = true;
      if (kafka == nullptr)
        statements.doubt(resource.place(), "a KafkaNodePool has the settings of its Kafka; name that file too");
      if (!cluster) cluster = ClusterStatement{.place = resource.place()};
      if (text_at(resource, {"spec", "roles"}).find("broker") != std::string::npos)
        broker_specs.push_back(find_path(resource, {"spec"}));
    } else {
      statements.topics.push_back(read_kafka_topic(statements, resource));
    }
  }
  if (!cluster) return;
  if (!has_pools) {
    broker_specs.push_back(find_path(*kafka, {"spec", "kafka"}));
    if (text_at(*kafka, {"metadata", "annotations", "strimzi.io/node-pools"}) == "enabled" ||
        find_path(*kafka, {"spec", "kafka", "replicas"}) == nullptr) {
      statements.doubt(kafka->place(),
                       "the brokers of this Kafka and their storage are in KafkaNodePools; name those files too");
    }
  }
  count_brokers(statements, broker_specs, *cluster);
  statements.clusters.push_back(std::move(*cluster));
}

}  // namespace

bool is_manifest(const Text& text) {
  return std::ranges::any_of(text.nodes(), [](const Node& document) {
    return find_path(document, {"apiVersion"}) != nullptr && find_path(document, {"kind"}) != nullptr;
  });
}

void read_manifests(Reading& reading, const std::vector<const Text*>& texts) {
  std::vector<Node> resources;
  for (const Text* text : texts) {
    for (const Node& document : text->nodes()) {
      if (!collect_strimzi(document, resources)) check_other_document(document);
    }
    reading.use(*text);
  }
  read_strimzi(reading.statements, resources);
}

}  // namespace klamm::audit
