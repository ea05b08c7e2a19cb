// A share group's list of the partitions that have a state with the share coordinator.
#include "broker/groups/share/share_group.h"
#include "broker/groups/share/simple_assignor.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/shares.h"

namespace klamm::broker {

using namespace protocol;

namespace {

PartitionSet take_topic(PartitionSet& partitions, const Uuid& topic_id) {
  const auto first = partitions.lower_bound({topic_id, INT32_MIN});
  const auto end = partitions.upper_bound({topic_id, INT32_MAX});
  PartitionSet taken(first, end);
  partitions.erase(first, end);
  return taken;
}

}  // namespace

// They get no start offset: their leader takes it from share.auto.offset.reset.
ShareGroup::Initialization ShareGroup::missing_states() const {
  Initialization request{group_.id()};
  const sim::Duration patience = broker_.config.settings.duration("group.share.initialize.retry.interval.ms");
  for (const std::string& name : subscribed_names(stored_)) {
    const TopicImage* topic = broker_.cluster->image().topic(name);
    if (!topic) continue;
    const auto since = initializing_since_.find(topic->id);
    const bool is_under_way = since != initializing_since_.end() && broker_.host.now() < since->second + patience;
    Initialization::Topic missing{topic->id};
    for (PartitionIndex index = 0; index < std::ssize(topic->partitions); ++index) {
      const PartitionById partition{topic->id, index};
      const bool is_seen_to =
          stored_.partitions && (stored_.partitions->initialized.contains(partition) ||
                                 (is_under_way && stored_.partitions->initializing.contains(partition)));
      if (!is_seen_to) missing.partitions.push_back({index, stored_.epoch, no_offset});
    }
    if (!missing.partitions.empty()) request.topics.push_back(std::move(missing));
  }
  return request;
}

// The heartbeat does not wait for this. A later one finds the partitions, and assigns them.
void ShareGroup::initialize(Broker& broker, const Initialization& request, ErrorCode store_error) {
  if (store_error != ErrorCode::none) {
    // The next heartbeat begins again, and stores the group.
    if (ShareGroup* group = find(broker, request.group_id).group) group->end_initializing(request, false);
    return;
  }
  broker.shares->persister.initializations.send(request, [&broker, request](const Initialization::Response& response) {
    ShareGroup* group = find(broker, request.group_id).group;
    if (!group) return;
    group->end_initializing(request, first_error(response.results) == ErrorCode::none);
    group->store();
  });
}

void ShareGroup::begin_initializing(const Initialization& request) {
  for (const auto& [topic_id, partitions] : request.topics) {
    SharedPartitions& shared = stored_.partitions ? *stored_.partitions : stored_.partitions.emplace();
    shared.topic_names[topic_id] = broker_.cluster->image().topic(topic_id)->name;
    shared.deleting.erase(topic_id);
    for (const Initialization::Partition& asked : partitions) shared.initializing.insert({topic_id, asked.partition});
    initializing_since_[topic_id] = broker_.host.now();
  }
}

void ShareGroup::end_initializing(const Initialization& request, bool succeeded) {
  if (!stored_.partitions) return;
  for (const auto& [topic_id, partitions] : request.topics) {
    // The topic or the group may have been deleted meanwhile.
    if (!stored_.partitions->topic_names.contains(topic_id)) continue;
    for (const Initialization::Partition& asked : partitions) {
      stored_.partitions->initializing.erase({topic_id, asked.partition});
      if (succeeded) stored_.partitions->initialized.insert({topic_id, asked.partition});
    }
  }
}

PartitionSet ShareGroup::begin_deleting(const Uuid& topic_id) {
  if (!stored_.partitions) return {};
  SharedPartitions& shared = *stored_.partitions;
  PartitionSet doomed = take_topic(shared.initialized, topic_id);
  doomed.merge(take_topic(shared.initializing, topic_id));
  // An earlier attempt failed, and it is no longer known which partitions that was about.
  const TopicImage* topic = shared.deleting.contains(topic_id) ? broker_.cluster->image().topic(topic_id) : nullptr;
  for (PartitionIndex index = 0; topic && index < std::ssize(topic->partitions); ++index)
    doomed.insert({topic_id, index});
  if (!doomed.empty()) shared.deleting.insert(topic_id);
  return doomed;
}

void ShareGroup::end_deleting(const Uuid& topic_id) {
  if (stored_.partitions) stored_.partitions->deleting.erase(topic_id);
}

void ShareGroup::forget_topic(const Uuid& topic_id) {
  if (!stored_.partitions || stored_.partitions->topic_names.erase(topic_id) == 0) return;
  take_topic(stored_.partitions->initializing, topic_id);
  take_topic(stored_.partitions->initialized, topic_id);
  stored_.partitions->deleting.erase(topic_id);
  initializing_since_.erase(topic_id);
  store();
}

Deferred<ErrorCode> ShareGroup::store() {
  Deferred<ErrorCode> answer{broker_.host};
  group_.store_records([answer](ErrorCode error) { answer.give(error); });
  return answer;
}

}  // namespace klamm::broker
