#include "audit/clusters.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Parts = std::vector<const ClusterStatement*>;

// Where two files disagree, the first counts, if it does not matter.
void merge_config(Statements& statements, Config& into, const Config& other) {
  for (const auto& [name, value] : other) {
    const auto [first, is_new] = into.emplace(name, value);
    if (is_new || first->second.text == value.text) continue;
    if (value.is_in_effect != first->second.is_in_effect) {
      const Value beaten = value.is_in_effect ? std::exchange(first->second, value) : value;
      statements.warn(beaten.place, fmt::format("{} shows that {}={} is in effect", first->second.place.file, name,
                                                first->second.text));
      continue;
    }
    const std::string cause = fmt::format("{} has {}={}", first->second.place.file, name, first->second.text);
    if (matters(name)) {
      statements.doubt(value.place, cause + ", and Klamm cannot tell which is in effect");
    } else {
      statements.warn(value.place, cause + ", which Klamm takes");
    }
  }
}

Cluster merged_cluster(Statements& statements, const Parts& parts) {
  Cluster merged{{.place = {statements.files.front(), 1, 1}, .has_more_brokers = true}};
  for (const ClusterStatement* part : parts) {
    merge_config(statements, merged.config, part->config);
    merge_config(statements, merged.features, part->features);
    if (part->brokers && merged.has_more_brokers && (!part->has_more_brokers || part->brokers > merged.brokers)) {
      merged.brokers = part->brokers;
      merged.has_more_brokers = part->has_more_brokers;
    }
    merged.implied.insert(part->implied.begin(), part->implied.end());
    merged.keys.insert(part->keys.begin(), part->keys.end());
    merged.nodes.insert(merged.nodes.end(), part->nodes.begin(), part->nodes.end());
    if (part->controller)
      merge_config(statements, merged.controller ? *merged.controller : merged.controller.emplace(), *part->controller);
    if (part == parts.front() || !part->config.empty()) merged.place = part->place;
    if (merged.name.empty()) merged.name = part->name;
    if (!merged.kafka) merged.kafka = part->kafka;
    if (!merged.zookeeper) merged.zookeeper = part->zookeeper;
    merged.ephemeral = merged.ephemeral || part->ephemeral;
  }
  return merged;
}

bool is_of_a_broker(const ClusterStatement& part) { return std::ranges::any_of(part.nodes, &NodeStatement::is_broker); }

// In a folder that was searched, brokers' files are of one cluster only if they lie together and agree. What else lies
// there, such as a controller's file, goes with each.
void group_by_folder(const Parts& unnamed, std::vector<Parts>& groups) {
  const auto folder_of = [](const ClusterStatement* part) {
    return std::filesystem::path{part->place.file}.parent_path().string();
  };
  std::map<std::string, std::map<std::string, Parts>> folders;
  for (const ClusterStatement* part : unnamed) {
    if (!is_of_a_broker(*part)) continue;
    std::string key = part->nodes.front().is_controller ? "combined" : part->zookeeper == true ? "zookeeper" : "";
    for (const auto& [name, value] : part->config) key += matters(name) ? fmt::format("|{}={}", name, value.text) : "";
    folders[folder_of(part)][key].push_back(part);
  }
  for (const ClusterStatement* part : unnamed) {
    if (is_of_a_broker(*part)) continue;
    auto& kinds = folders[folder_of(part)];
    if (kinds.empty()) kinds[""];
    for (auto& [key, parts] : kinds) {
      if (!part->controller || !key.starts_with("combined")) parts.push_back(part);
    }
  }
  for (auto& [folder, kinds] : folders) {
    for (auto& [key, parts] : kinds) groups.push_back(std::move(parts));
  }
}

std::vector<Parts> grouped(const Statements& statements) {
  std::vector<Parts> groups;
  std::map<std::string, size_t> positions;
  Parts unnamed;
  for (const ClusterStatement& part : statements.clusters) {
    if (part.name.empty()) {
      unnamed.push_back(&part);
    } else {
      const auto [position, is_new] = positions.emplace(part.name, groups.size());
      (is_new ? groups.emplace_back() : groups[position->second]).push_back(&part);
    }
  }
  if (statements.is_search) {
    group_by_folder(unnamed, groups);
  } else if (!unnamed.empty()) {
    Parts& joined = groups.size() == 1 ? groups.front() : groups.emplace_back();
    joined.insert(joined.end(), unnamed.begin(), unnamed.end());
  }
  if (groups.empty()) groups.emplace_back();
  return groups;
}

class TopicList {
 public:
  explicit TopicList(Cluster& cluster) : cluster_(&cluster) {}

  [[nodiscard]] bool has_room_for(const TopicStatement& topic) const {
    return cluster_->has_more_brokers || topic.replicas <= cluster_->brokers;
  }

  // Kafka's own topics are not audited, but where they are listed they show how many copies they really have.
  void add(Statements& statements, const TopicStatement& topic) {
    if (topic.name == "__consumer_offsets" || topic.name == "__transaction_state") {
      const char* setting = topic.name == "__consumer_offsets" ? "offsets.topic.replication.factor"
                                                               : "transaction.state.log.replication.factor";
      if (topic.replicas) cluster_->config[setting] = {std::to_string(*topic.replicas), topic.place};
      return;
    }
    // Two applications of a repository may each have their own topic of one name.
    const std::string owner = statements.is_search ? std::filesystem::path{topic.place.file}.parent_path() : "";
    const auto [position, is_new] = positions_.emplace(std::pair{owner, topic.name}, cluster_->topics.size());
    if (is_new) return cluster_->topics.push_back(topic);
    TopicStatement& first = cluster_->topics[position->second];
    if (first.replicas && topic.replicas && first.replicas != topic.replicas) {
      if (statements.is_search) return cluster_->topics.push_back(topic);
      statements.doubt(topic.place, fmt::format("{} gives this topic other replicas", first.place.file));
    }
    merge_config(statements, first.config, topic.config);
    if (first.replicas) return;
    first.replicas = topic.replicas;
    first.keys = topic.keys;
  }

 private:
  Cluster* cluster_;
  std::map<std::pair<std::string, std::string>, size_t> positions_;
};

void give_titles(std::vector<Cluster>& clusters) {
  std::map<std::string, int> uses;
  for (const Cluster& cluster : clusters) ++uses[cluster.place.file];
  for (Cluster& cluster : clusters) {
    const Place& place = cluster.place;
    cluster.title = uses[place.file] > 1 ? fmt::format("{}:{}", place.file, place.line) : place.file;
  }
}

}  // namespace

std::vector<Cluster> clusters_of(Statements& statements) {
  std::vector<Cluster> clusters;
  for (const Parts& parts : grouped(statements)) clusters.push_back(merged_cluster(statements, parts));
  std::vector<TopicList> lists(clusters.begin(), clusters.end());
  std::map<std::string, TopicList*> named;
  for (size_t i = 0; i < clusters.size(); ++i) named.emplace(clusters[i].name, &lists[i]);

  Cluster elsewhere = merged_cluster(statements, {});
  TopicList homeless{elsewhere};
  for (const TopicStatement& topic : statements.topics) {
    if (const auto own = named.find(topic.cluster); own != named.end() && !topic.cluster.empty()) {
      own->second->add(statements, topic);
      continue;
    }
    const bool fits = std::ranges::any_of(lists, [&](const TopicList& list) { return list.has_room_for(topic); });
    for (TopicList& list : lists) {
      if (list.has_room_for(topic)) list.add(statements, topic);
    }
    if (fits) continue;
    // The files' only cluster may be a small one for development, and not the one that a framework is aimed at.
    const bool may_be_elsewhere = statements.is_search || topic.is_internal;
    if (may_be_elsewhere) {
      statements.warn(
          topic.place,
          fmt::format("topic {} has more replicas than any cluster here has brokers, so Klamm gives it another",
                      in_quotes(topic.name)));
    }
    (may_be_elsewhere ? homeless : lists.front()).add(statements, topic);
  }
  if (!elsewhere.topics.empty()) {
    elsewhere.place = elsewhere.topics.front().place;
    clusters.push_back(std::move(elsewhere));
  }
  give_titles(clusters);
  return clusters;
}

}  // namespace klamm::audit
