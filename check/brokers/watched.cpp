#include "check/brokers/watched.h"

namespace klamm::brokers {
namespace {

protocol::Settings with_stated(protocol::Settings settings, const Watched& watched, std::string_view owner) {
  const auto stated = watched.configs.find(owner);
  if (stated == watched.configs.end()) return settings;
  for (const auto& [name, value] : stated->second) {
    try {
      settings.set(name, value);
    } catch (const protocol::BadSetting&) {
      continue;  // one that Klamm does not know bears on no verdict
    }
  }
  return settings;
}

}  // namespace

std::string Watched::topic_of(const std::string& name, const protocol::Uuid& id) const {
  const auto found = topic_names.find(id);
  return name.empty() && found != topic_names.end() ? found->second : name;
}

WatchedNode* Watched::broker(NodeId id) {
  for (auto& [host, node] : nodes) {
    if (node.layout.id == id && !node.layout.log_disks.empty()) return &node;
  }
  return nullptr;
}

const DecidedPartition* Watched::decided(const TopicPartition& partition) const {
  const auto topic = topics.find(partition.topic);
  if (topic == topics.end()) return nullptr;
  const auto found = topic->second.partitions.find(partition.partition);
  return found == topic->second.partitions.end() ? nullptr : &found->second;
}

protocol::Settings Watched::settings_of(std::string_view topic) const {
  return with_stated(protocol::Settings::topic_defaults(with_stated(settings, *this, "")), *this, topic);
}

}  // namespace klamm::brokers
