#include "broker/groups/group_coordinator.h"

#include "broker/groups/group_replay.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using protocol::PartitionIndex;

GroupCoordinator::GroupCoordinator(Broker& broker) : context_(broker, *this) {
  broker.cluster->on_change([this](const MetadataImage& image, const MetadataDelta& delta) {
    const size_t known = std::exchange(topic_count_, image.topics().size());
    if (topic_count_ + delta.deleted_topics.size() > known)
      context_.newest_topic_offset = context_.broker.cluster->image_offset();
    for (const MetadataDelta::DeletedTopic& topic : delta.deleted_topics) {
      for (const auto& [group_id, group] : groups_) group->forget_topic(topic.name);
      drop_dead_groups();
    }
  });
}

GroupCoordinator::Lookup GroupCoordinator::find(std::string_view group_id) const {
  if (const auto found = groups_.find(group_id); found != groups_.end()) return {.group = found->second.get()};
  return {.error = topic().status(topic().partition_for(group_id))};
}

GroupCoordinator::Lookup GroupCoordinator::find_or_create(const std::string& group_id) {
  const Lookup found = find(group_id);
  if (found.group || found.error != ErrorCode::none) return found;
  return {.group = &create(group_id, topic().partition_for(group_id))};
}

Deferred<ErrorCode> GroupCoordinator::remove(std::string_view group_id) {
  Deferred<ErrorCode> answer{context_.broker.host};
  if (const auto [group, error] = find(group_id); group) {
    group->remove(answer);
    drop_dead_groups();
  } else {
    answer.give(error == ErrorCode::none ? ErrorCode::group_id_not_found : error);
  }
  return answer;
}

bool GroupCoordinator::speaks_consumer_protocol() const {
  return context_.config.consumer.is_listed && context_.broker.has(protocol::Rule::consumer_group_protocol);
}

void GroupCoordinator::load(PartitionIndex partition, std::span<const sim::Bytes> log) {
  for (auto& [group_id, stored] : replay_groups(log)) {
    // After partitions are added to the topic, a group can be in two.
    if (!groups_.contains(group_id)) create(group_id, partition).restore(std::move(stored));
  }
  sim::Host& host = context_.broker.host;
  const std::string name =
      protocol::events::partition_name(context_.broker.config.cluster_id, topic().name(), partition);
  host.emit(protocol::events::GroupsLoaded{host.intern(name)});
}

void GroupCoordinator::unload(PartitionIndex partition) {
  for (const auto& [group_id, group] : groups_) {
    if (group->partition() == partition) group->unload();
  }
  drop_dead_groups();
}

void GroupCoordinator::apply_marker(PartitionIndex partition, ProducerId producer, bool commit, Offset offset) {
  for (const auto& [group_id, group] : groups_) {
    if (group->partition() == partition) group->end_transaction(producer, commit, offset);
  }
}

Group& GroupCoordinator::create(const std::string& group_id, PartitionIndex partition) {
  if (!alarms_.running()) {
    alarms_ = context_.broker.host.spawn([this] { run_alarms(); });
    expiry_ = context_.broker.host.spawn([this] { run_expiry(); });
  }
  return *groups_.emplace(group_id, std::make_shared<Group>(context_, group_id, partition)).first->second;
}

void GroupCoordinator::drop_dead_groups() {
  std::erase_if(groups_, [](const auto& entry) { return entry.second->state() == GroupState::dead; });
}

void GroupCoordinator::run_alarms() {
  while (true) {
    for (const auto& [group_id, group] : groups_) group->protocol().hear_alarms();
    context_.bell.wait();
  }
}

void GroupCoordinator::run_expiry() {
  while (true) {
    context_.expiry.wait();
    for (const auto& [group_id, group] : groups_) group->expire_offsets();
    drop_dead_groups();
  }
}

}  // namespace klamm::broker
