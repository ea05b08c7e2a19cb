// Kafka, KafkaNodePool and KafkaTopic.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/kubernetes/strimzi.h"
#include "protocol/settings/definitions.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

// KafkaClusterSpec.FORBIDDEN_PREFIXES, as far as they bear on a run.
bool is_forbidden_to_brokers(const std::string& name, std::optional<protocol::Release> kafka) {
  // Allowed from Strimzi 0.48, which runs no Kafka before 4.0.
  if (is_listed(name, "broker.session.timeout.ms broker.heartbeat.interval.ms"))
    return kafka && *kafka < protocol::Release{4, 0, 0};
  if (name == "zookeeper.connection.timeout.ms" ||
      starts_with_any(name, {"controller.quorum.election.", "controller.quorum.fetch.timeout", "controller.socket."}))
    return false;
  return starts_with_any(name, {"broker.", "controller.", "node.id", "process.roles", "zookeeper.connect", "log.dir"});
}

bool has_zookeeper(const Resource& kafka) {
  return find_path(*kafka.node, {"spec", "zookeeper"}) != nullptr && kafka.annotation("strimzi.io/kraft") != "enabled";
}

bool needs_pools(const Resource& kafka) {
  return kafka.annotation("strimzi.io/node-pools") == "enabled" ||
         find_path(*kafka.node, {"spec", "kafka", "replicas"}) == nullptr;
}

bool has_brokers(const Resource& pool) { return contains_any(text_at(*pool.node, {"spec", "roles"}), {"broker"}); }

class StrimziClusters {
 public:
  explicit StrimziClusters(Manifests& manifests) : manifests_(manifests), statements_(manifests.reading.statements) {}

  void read() {
    const Resources kafkas = manifests_.of_kind("Kafka");
    has_kafkas_ = !kafkas.empty();
    for (const Resource* pool : manifests_.of_kind("KafkaNodePool")) assign(*pool);
    for (const Resource* kafka : kafkas) {
      if (manifests_.attempt(*kafka, [&] { return read_kafka(*kafka); })) {
        const ClusterStatement& cluster = statements_.clusters.back();
        room_[kafka->number] = cluster.has_more_brokers ? INT32_MAX : cluster.brokers.value_or(0);
      }
    }
    for (const Resource* topic : manifests_.of_kind("KafkaTopic"))
      manifests_.attempt(*topic, [&] { return read_topic(*topic); });
  }

 private:
  void assign(const Resource& pool) {
    const Resources& kafkas = manifests_.nearest(pool, "Kafka", pool.owner());
    if (!kafkas.empty() && kafkas.size() <= most_variants) {
      for (const Resource* kafka : kafkas) pools_[kafka->number].push_back(&pool);
      return;
    }
    manifests_.attempt(pool, [&] {
      if (has_kafkas_ && kafkas.empty()) {
        statements_.warn(pool.node->place(),
                         "the strimzi.io/cluster label of this KafkaNodePool names no Kafka that is given, so it is "
                         "left out");
      } else {
        statements_.doubt(pool.node->place(), "a KafkaNodePool has the settings of its Kafka; name that one file too");
      }
      return true;
    });
  }

  // What the spec asks for, or else what `kubectl get` shows to be running.
  std::optional<Line> version_of(const Resource& kafka, std::string_view asked, std::string_view running) {
    std::optional<Line> line = manifests_.value_at(*kafka.node, {"spec", "kafka", asked});
    if (!line) line = manifests_.value_at(*kafka.node, {"status", running});
    if (!line || line->unknown.empty()) return line;
    warn_of_placeholder(statements_, *line);
    return std::nullopt;
  }

  Lines allowed_settings(const Resource& kafka, std::optional<protocol::Release> release) {
    Lines allowed;
    for (Line& line : manifests_.values_under(*kafka.node, {"spec", "kafka", "config"})) {
      if (!is_forbidden_to_brokers(line.name, release)) {
        allowed.push_back(std::move(line));
      } else if (protocol::find_definition(protocol::Scope::broker, line.name) != nullptr) {
        statements_.warn(line.place, fmt::format("Strimzi ignores this: it does not let {} be set", line.name));
      }
    }
    return allowed;
  }

  bool read_kafka(const Resource& kafka) {
    const Node* spec = find_path(*kafka.node, {"spec", "kafka"});
    if (spec == nullptr) kafka.node->fail("this Kafka has no spec.kafka");
    const std::optional<Line> version = version_of(kafka, "version", "kafkaVersion");
    const auto release = version ? release_in(statements_, version->place, version->value) : std::nullopt;
    ClusterStatement cluster = broker_of(statements_, {kafka.node->place(), "", allowed_settings(kafka, release),
                                                       notation_under(*kafka.node, {"spec", "kafka", "config"})});
    cluster.name = manifests_.unique_name(kafka);
    cluster.kafka = release;
    cluster.zookeeper = has_zookeeper(kafka);
    // Every pool gets all of the config, be it one of brokers or of controllers.
    cluster.nodes.front().is_controller = true;
    if (has_zookeeper(kafka)) {
      read_protocol_version(kafka, release);
    } else if (const std::optional<Line> level = version_of(kafka, "metadataVersion", "kafkaMetadataVersion")) {
      cluster.features["metadata.version"] = {level->value, level->place, level->frame};
    }
    count_brokers(kafka, broker_specs(kafka), cluster);
    statements_.clusters.push_back(std::move(cluster));
    return true;
  }

  // It counts only with ZooKeeper. From 2.1 on, followers truncate by leader epochs and are fenced by them.
  void read_protocol_version(const Resource& kafka, std::optional<protocol::Release> release) {
    const auto line = manifests_.value_at(*kafka.node, {"spec", "kafka", "config", "inter.broker.protocol.version"});
    if (!line || (release && release->name().starts_with(line->value.substr(0, line->value.find('-'))))) return;
    if (line->value.starts_with("0.") || starts_with_any(line->value, {"1.", "2.0"})) {
      statements_.doubt(line->place,
                        "Klamm does not model an inter.broker.protocol.version before 2.1 on later brokers");
    } else {
      statements_.assume(
          fmt::format("The brokers of {} replicate as their release does, whatever their "
                      "inter.broker.protocol.version.",
                      in_quotes(kafka.name)));
    }
  }

  // A pool in the Kafka's own file or folder hides one of the same name that is further off.
  Resources pools_of(const Resource& kafka) {
    Resources pools;
    if (has_zookeeper(kafka) && !needs_pools(kafka)) return pools;
    for (const Resource* pool : pools_[kafka.number]) {
      const Resources& alike = manifests_.nearest(kafka, pool->kind, pool->name);
      const auto is_rival = [&](const Resource* other) {
        return other->text != pool->text && other->owner() == pool->owner();
      };
      const auto some = std::span{alike}.first(std::min(alike.size(), most_variants));
      if (std::ranges::none_of(some, is_rival)) {
        pools.push_back(pool);
      } else if (std::ranges::count(some, pool) > 0) {
        statements_.doubt(pool->node->place(), "another file has this KafkaNodePool too; name only one of them");
      }
    }
    return pools;
  }

  std::vector<const Node*> broker_specs(const Resource& kafka) {
    const Resources pools = pools_of(kafka);
    if (pools.empty() && !needs_pools(kafka)) return {find_path(*kafka.node, {"spec", "kafka"})};
    std::vector<const Node*> specs;
    for (const Resource* pool : pools) {
      manifests_.reading.use(*pool->text);
      if (has_brokers(*pool)) specs.push_back(find_path(*pool->node, {"spec"}));
    }
    return specs;
  }

  void count_brokers(const Resource& kafka, const std::vector<const Node*>& specs, ClusterStatement& cluster) {
    int64_t brokers = 0;
    for (const Node* spec : specs) {
      const std::optional<Line> line = manifests_.value_at(*spec, {"replicas"});
      const std::optional<int32_t> replicas = line ? count_in(statements_, *line, 0) : std::nullopt;
      if (replicas == 0) continue;
      brokers = std::min<int64_t>(brokers + replicas.value_or(0), INT32_MAX);
      cluster.has_more_brokers = cluster.has_more_brokers || !replicas;
      // Advice states the number of all brokers, which is not that of one pool among several.
      if (line && replicas)
        cluster.keys["brokers"] = {line->value, line->place, specs.size() == 1 ? line->frame : Frame{}};
      if (const Node* storage = find_path(*spec, {"storage"})) read_storage(*storage, cluster);
    }
    if (brokers > 0) cluster.brokers = static_cast<int32_t>(brokers);
    cluster.has_more_brokers = cluster.has_more_brokers || brokers == 0;
    // No storage is worse than the loss of a disk, which every audit plays.
    if (specs.empty()) {
      statements_.assume(fmt::format("The brokers of {} have persistent storage; no KafkaNodePool of theirs is given.",
                                     in_quotes(kafka.name)));
    }
  }

  // Partitions go to every volume of a JBOD.
  void read_storage(const Node& storage, ClusterStatement& cluster) {
    for (const Node& volume : items_at(storage, {"volumes"})) read_storage(volume, cluster);
    const std::optional<Line> type = manifests_.value_at(storage, {"type"});
    if (!type || cluster.ephemeral || type->value == "jbod") return;
    if (!type->unknown.empty()) return warn_of_placeholder(statements_, type->as("storage.type"));
    if (!is_listed(type->value, "ephemeral persistent-claim"))
      throw BadInput(type->place, "the type of storage is ephemeral, persistent-claim or jbod");
    cluster.ephemeral = type->value == "ephemeral";
    Frame frame = type->frame;
    // A claim must have a size.
    if (cluster.ephemeral && find_path(storage, {"size"}) == nullptr) {
      frame.after += storage.is_flow ? (frame.before.starts_with('"') ? R"(, "size": "100Gi")" : ", size: 100Gi")
                                     : fmt::format("\n{:{}}size: 100Gi", "", type->place.column - 1);
    }
    cluster.keys["storage"] = {type->value, type->place, frame};
  }

  // The names of the clusters that it is in.
  std::vector<std::string> homes_of(const Resource& topic, int32_t replicas) {
    const std::string owner = topic.owner();
    const Resources& kafkas = manifests_.nearest(topic, "Kafka", owner);
    if (!has_kafkas_ || owner.empty() || kafkas.size() > most_variants) return {""};
    if (kafkas.empty()) {
      const std::string name = fmt::format("{} (not given)", owner);
      statements_.warn(topic.node->place(),
                       "the strimzi.io/cluster label of this KafkaTopic names no Kafka that is given");
      statements_.clusters.push_back({.place = topic.node->place(), .name = name, .has_more_brokers = true});
      return {name};
    }
    std::vector<std::string> names;
    std::optional<int32_t> too_few;
    for (const Resource* kafka : kafkas) {
      const auto room = room_.find(kafka->number);
      if (room == room_.end()) continue;
      if (replicas <= room->second) {
        names.push_back(manifests_.unique_name(*kafka));
      } else {
        too_few = room->second;
      }
    }
    if (names.empty() && too_few) {
      topic.node->fail(fmt::format("topic {} has {} replicas, but the cluster has {}", in_quotes(topic.name), replicas,
                                   counted(*too_few, "broker")));
    }
    if (names.empty()) manifests_.reading.leave(*topic.text, "it belongs to " + kafkas.front()->file());
    return names;
  }

  bool read_topic(const Resource& resource) {
    const Node& node = *resource.node;
    if (resource.annotation("strimzi.io/managed") == "false") {
      statements_.warn(node.place(), "Strimzi does not manage this KafkaTopic, so it is left out");
      return true;
    }
    TopicStatement topic{.place = node.place(), .name = text_at(node, {"spec", "topicName"})};
    if (topic.name.empty()) topic.name = resource.name;
    if (topic.name.empty()) node.fail("this KafkaTopic has no name");
    topic.is_internal = starts_with_any(topic.name, {"__strimzi", "strimzi.cruisecontrol."});
    if (const auto line = manifests_.value_at(node, {"spec", "partitions"}))
      topic.partitions = count_in(statements_, *line, 1);
    if (const auto line = manifests_.value_at(node, {"spec", "replicas"})) state_replicas(statements_, *line, topic);
    topic.config = config_of(statements_, protocol::Scope::topic, manifests_.values_under(node, {"spec", "config"}));
    topic.add = [&node](std::string_view setting, std::string_view value) {
      return (setting == "replicas" ? notation_under(node, {"spec"}) : notation_under(node, {"spec", "config"}))(
          setting, value);
    };
    const std::vector<std::string> clusters = homes_of(resource, topic.replicas.value_or(1));
    for (const std::string& cluster : clusters) statements_.topics.emplace_back(topic).cluster = cluster;
    return !clusters.empty();
  }

  Manifests& manifests_;
  Statements& statements_;
  bool has_kafkas_ = false;
  std::map<size_t, Resources> pools_;  // by the number of their Kafka
  std::map<size_t, int32_t> room_;     // the most replicas in each Kafka that is part of the verdict
};

}  // namespace

void read_strimzi_clusters(Manifests& manifests) { StrimziClusters{manifests}.read(); }

}  // namespace klamm::audit
