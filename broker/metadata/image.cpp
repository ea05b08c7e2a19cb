#include "broker/metadata/image.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace klamm::broker {
namespace {

MetadataDelta::ChangedTopic& entry_for(MetadataDelta& delta, const TopicImage& topic) {
  const auto found = std::find_if(delta.topics.rbegin(), delta.topics.rend(),
                                  [&](const MetadataDelta::ChangedTopic& changed) { return changed.topic == &topic; });
  if (found != delta.topics.rend()) return *found;
  delta.topics.emplace_back().topic = &topic;
  return delta.topics.back();
}

void set_or_erase(ConfigMap& config, ConfigRecord& record) {
  if (record.value) {
    config.insert_or_assign(std::move(record.name), std::move(*record.value));
  } else {
    config.erase(record.name);
  }
}

}  // namespace

bool is_valid_topic_name(std::string_view name) {
  constexpr size_t max_length = 249;
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !name.empty() && name.size() <= max_length && name != "." && name != ".." &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

void MetadataImage::apply(MetadataRecord record, MetadataDelta* delta) {
  std::visit([&](auto& alternative) { replay(alternative, delta); }, record);
}

void MetadataImage::replay(FeatureLevelRecord& record, MetadataDelta* delta) {
  protocol::set_level(features_, record.name, record.level);
  if (delta) delta->features_changed = true;
}

void MetadataImage::replay(SupportedFeaturesRecord& record, MetadataDelta* /*delta*/) {
  supported_features_.insert_or_assign(record.node, std::move(record.ranges));
}

void MetadataImage::replay(UnregisterBrokerRecord& record, MetadataDelta* delta) {
  brokers_.erase(record.id);
  if (delta) delta->brokers_changed = true;
}

void MetadataImage::replay(BrokerRecord& record, MetadataDelta* delta) {
  const NodeId id = record.broker.id;
  brokers_.insert_or_assign(id, std::move(record.broker));
  if (delta) delta->brokers_changed = true;
}

void MetadataImage::replay(TopicRecord& record, MetadataDelta* delta) {
  TopicImage& topic = topics_[record.name];
  topic.name = std::move(record.name);
  topic.id = record.id;
  topics_by_id_[topic.id] = &topic;
  if (delta) entry_for(*delta, topic).config_changed = true;
}

void MetadataImage::replay(RemoveTopicRecord& record, MetadataDelta* delta) {
  const TopicImage* topic = topics_by_id_.at(record.id);
  if (delta) {
    std::erase_if(delta->topics, [&](const MetadataDelta::ChangedTopic& changed) { return changed.topic == topic; });
    delta->deleted_topics.push_back({topic->name, topic->id, static_cast<int32_t>(topic->partitions.size())});
  }
  topics_by_id_.erase(record.id);
  topics_.erase(topics_.find(topic->name));
}

void MetadataImage::replay(PartitionRecord& record, MetadataDelta* delta) {
  TopicImage& topic = *topics_by_id_.at(record.topic_id);
  if (std::cmp_equal(record.index.value(), topic.partitions.size())) {
    topic.partitions.push_back(std::move(record.state));
  } else {
    topic.partitions.at(record.index) = std::move(record.state);
  }
  if (!delta) return;
  std::vector<PartitionIndex>& changed = entry_for(*delta, topic).partitions;
  const auto place = std::lower_bound(changed.begin(), changed.end(), record.index);
  if (place == changed.end() || *place != record.index) changed.insert(place, record.index);
}

void MetadataImage::replay(ConfigRecord& record, MetadataDelta* delta) {
  if (record.resource == ConfigResource::topic) {
    TopicImage& topic = topics_.at(record.resource_name);
    set_or_erase(topic.config, record);
    if (delta) entry_for(*delta, topic).config_changed = true;
  } else if (record.resource == ConfigResource::group) {
    ConfigMap& config = group_configs_[record.resource_name];
    set_or_erase(config, record);
    if (config.empty()) group_configs_.erase(record.resource_name);
  } else {
    set_or_erase(broker_configs_[record.resource_name], record);
    if (delta) delta->broker_config_changed = true;
  }
}

void MetadataImage::replay(AclRecord& record, MetadataDelta* /*delta*/) {
  if (record.exists) {
    acls_.insert(std::move(record.acl));
  } else {
    acls_.erase(record.acl);
  }
}

void MetadataImage::replay(ScramRecord& record, MetadataDelta* /*delta*/) {
  scram_records_[{record.user, record.mechanism}] = record;
}

void MetadataImage::replay(ProducerIdsRecord& record, MetadataDelta* /*delta*/) {
  next_producer_id_ = record.next_producer_id;
}

MetadataDelta MetadataImage::everything() const {
  MetadataDelta delta;
  delta.is_first = true;
  delta.brokers_changed = true;
  delta.features_changed = true;
  delta.broker_config_changed = !broker_configs_.empty();
  for (const auto& [name, topic] : topics_) {
    std::vector<PartitionIndex> partitions(topic.partitions.size());
    std::iota(partitions.begin(), partitions.end(), PartitionIndex{0});
    delta.topics.push_back({&topic, std::move(partitions), true});
  }
  return delta;
}

void MetadataImage::replace_with(MetadataImage later, MetadataDelta& delta) {
  MetadataDelta both = later.everything();
  both.is_first = false;
  both.broker_config_changed = true;
  both.deleted_topics = std::move(delta.deleted_topics);
  for (const auto& [name, old] : topics_) {
    if (!later.topic(old.id))
      both.deleted_topics.push_back({name, old.id, static_cast<int32_t>(old.partitions.size())});
  }
  for (MetadataDelta::ChangedTopic& changed : both.topics) {
    const TopicImage* old = topic(changed.topic->id);
    if (!old) continue;
    const std::vector<PartitionIndex>& named = entry_for(delta, *old).partitions;
    std::erase_if(changed.partitions, [&](PartitionIndex index) {
      const PartitionState* before = old->partition(index);
      return before && *before == changed.topic->partitions[index] && !std::ranges::binary_search(named, index);
    });
  }
  delta = std::move(both);
  // Moving a map leaves its entries where they are.
  *this = std::move(later);
}

const TopicImage* MetadataImage::topic(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

const TopicImage* MetadataImage::topic(const Uuid& id) const {
  const auto found = topics_by_id_.find(id);
  return found == topics_by_id_.end() ? nullptr : found->second;
}

const PartitionState* MetadataImage::partition(std::string_view topic_name, PartitionIndex index) const {
  const TopicImage* found = topic(topic_name);
  return found ? found->partition(index) : nullptr;
}

const BrokerRegistration* MetadataImage::broker(NodeId id) const {
  const auto found = brokers_.find(id);
  return found == brokers_.end() ? nullptr : &found->second;
}

const BrokerRegistration* MetadataImage::alive_broker(NodeId id) const {
  const BrokerRegistration* found = broker(id);
  return found && !found->fenced ? found : nullptr;
}

Replicas MetadataImage::offline_replicas(const PartitionState& partition) const {
  Replicas offline;
  for (const NodeId id : partition.replicas) {
    const BrokerRegistration* alive = alive_broker(id);
    if (!alive || !alive->has_online_directory(partition.directory_of(id))) offline.push_back(id);
  }
  return offline;
}

bool MetadataImage::is_active(NodeId id) const {
  const BrokerRegistration* found = broker(id);
  return found && found->is_active();
}

ConfigMap MetadataImage::broker_config(NodeId id) const {
  ConfigMap merged;
  if (const ConfigMap* own = broker_resource_config(std::to_string(id))) merged = *own;
  if (const ConfigMap* shared = broker_resource_config("")) merged.insert(shared->begin(), shared->end());
  return merged;
}

protocol::Settings MetadataImage::group_settings(std::string_view group_id, const protocol::Settings& broker) const {
  protocol::Settings settings = protocol::Settings::group_defaults(broker);
  if (const auto own = group_configs_.find(group_id); own != group_configs_.end()) {
    for (const auto& [name, value] : own->second) settings.set(name, value);
  }
  return settings;
}

const ConfigMap* MetadataImage::broker_resource_config(std::string_view resource_name) const {
  const auto found = broker_configs_.find(resource_name);
  return found == broker_configs_.end() ? nullptr : &found->second;
}

}  // namespace klamm::broker
