// AlterShareGroupOffsets, DeleteShareGroupOffsets and the first half of deleting a share group. Each needs an empty
// group, notes in it what it is about to do, and then asks the share coordinators.
#include <algorithm>

#include "broker/api/share/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/groups/share/share_group.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/shares.h"
#include "protocol/messages/alter_share_group_offsets.h"
#include "protocol/messages/delete_share_group_offsets.h"

namespace klamm::broker {

using namespace protocol;

namespace {

ShareGroup::Lookup find_empty_share_group(Broker& broker, const std::string& group_id, bool may_create = false) {
  if (!broker.has(Rule::share_groups)) return {.error = ErrorCode::unsupported_version};
  if (group_id.empty()) return {.error = ErrorCode::invalid_group_id};
  const ShareGroup::Lookup found = ShareGroup::find(broker, group_id, may_create);
  if (found.group && found.group->state() != GroupState::empty) return {.error = ErrorCode::non_empty_group};
  return found;
}

// False if the group has no state in that topic.
bool add_doomed_topic(ShareGroup& group, const Uuid& topic_id, DeleteShareGroupStateRequest& request) {
  if (std::ranges::count(request.topics, topic_id, &DeleteShareGroupStateRequest::Topic::topic_id) > 0) return true;
  DeleteShareGroupStateRequest::Topic topic{topic_id};
  for (const PartitionById& partition : group.begin_deleting(topic_id)) topic.partitions.push_back({partition.index});
  if (topic.partitions.empty()) return false;
  request.topics.push_back(std::move(topic));
  return true;
}

// Answers for the partitions that do not exist, and returns the request for the others.
ShareGroup::Initialization plan_new_starts(const MetadataImage& image, const AlterShareGroupOffsetsRequest& request,
                                           AlterShareGroupOffsetsResponse& response) {
  ShareGroup::Initialization starts{request.group_id};
  for (const auto& [name, partitions] : request.topics) {
    if (partitions.empty()) continue;
    const TopicImage* topic = image.topic(name);
    response.responses.push_back({name, topic ? topic->id : Uuid{}});
    for (const auto& [index, start] : partitions) {
      const bool exists = topic && index < std::ssize(topic->partitions);
      response.responses.back().partitions.push_back(
          {index, exists ? ErrorCode::none : ErrorCode::unknown_topic_or_partition});
      if (!exists) continue;
      if (index < 0) response.error_code = ErrorCode::unknown_server_error;
      if (starts.topics.empty() || starts.topics.back().topic_id != topic->id) starts.topics.push_back({topic->id});
      starts.topics.back().partitions.push_back({index, 0, start});
    }
  }
  return starts;
}

}  // namespace

// The group need not exist yet. The new state's epoch fences leaders that still have the old.
AlterShareGroupOffsetsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                      const AlterShareGroupOffsetsRequest& request) {
  AlterShareGroupOffsetsResponse response;
  ShareGroup::Initialization starts = plan_new_starts(broker.cluster->image(), request, response);
  const bool has_work = !starts.topics.empty() && response.error_code == ErrorCode::none;
  const auto [group, error] = find_empty_share_group(broker, request.group_id, has_work);
  const bool is_missing = error == ErrorCode::group_id_not_found && !broker.groups->find(request.group_id).group;
  if (!group && !is_missing) return {.error_code = error};
  if (response.error_code != ErrorCode::none) return {.error_code = response.error_code};
  if (!has_work) return response;

  for (auto& topic : starts.topics) {
    for (auto& partition : topic.partitions) partition.state_epoch = group->stored().epoch;
  }
  group->begin_initializing(starts);
  if (const ErrorCode failure = group->store().wait(); failure != ErrorCode::none) return {.error_code = failure};
  const InitializeShareGroupStateResponse started = broker.shares->persister.initializations.call(starts);
  if (ShareGroup* still = ShareGroup::find(broker, request.group_id).group) {
    still->end_initializing(starts, first_error(started.results) == ErrorCode::none);
    still->store();
  }
  std::map<PartitionById, ErrorCode> outcomes;
  for (const auto& [topic_id, partitions] : started.results) {
    for (const auto& partition : partitions) outcomes[{topic_id, partition.partition}] = partition.error_code;
  }
  for (auto& topic : response.responses) {
    for (auto& partition : topic.partitions) {
      const auto outcome = outcomes.find({topic.topic_id, partition.partition_index});
      if (outcome != outcomes.end()) partition.error_code = outcome->second;
    }
  }
  return response;
}

DeleteShareGroupOffsetsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                       const DeleteShareGroupOffsetsRequest& request) {
  const auto [group, error] = find_empty_share_group(broker, request.group_id);
  if (!group || !group->stored().partitions) return {.error_code = error};
  DeleteShareGroupOffsetsResponse response;
  DeleteShareGroupStateRequest doomed{request.group_id};
  for (const auto& [name] : request.topics) {
    const TopicImage* topic = broker.cluster->image().topic(name);
    if (!topic || !add_doomed_topic(*group, topic->id, doomed)) {
      response.responses.push_back({name, {}, ErrorCode::unknown_topic_or_partition, "the group has no offsets in it"});
    } else if (std::ranges::count(response.responses, name, &DeleteShareGroupOffsetsResponse::Topic::topic_name) == 0) {
      response.responses.push_back({name, topic->id});
    }
  }
  if (doomed.topics.empty()) return response;
  if (const ErrorCode failure = group->store().wait(); failure != ErrorCode::none) return {.error_code = failure};

  const DeleteShareGroupStateResponse deleted = broker.shares->persister.deletions.call(std::move(doomed));
  const auto [still, moved] = ShareGroup::find(broker, request.group_id);
  if (!still) return {.error_code = moved};
  for (const DeleteShareGroupStateResponse::Topic& topic : deleted.results) {
    const ErrorCode failure = first_error(topic);
    std::ranges::find(response.responses, topic.topic_id, &DeleteShareGroupOffsetsResponse::Topic::topic_id)
        ->error_code = failure;
    if (failure == ErrorCode::none) still->end_deleting(topic.topic_id);
  }
  const ErrorCode failure = still->store().wait();
  return failure == ErrorCode::none ? response : DeleteShareGroupOffsetsResponse{.error_code = failure};
}

ErrorCode delete_share_states(Broker& broker, const std::string& group_id) {
  ShareGroup* group = ShareGroup::find(broker, group_id).group;
  if (!group || group->state() != GroupState::empty || !group->stored().partitions) return ErrorCode::none;
  DeleteShareGroupStateRequest doomed{group_id};
  for (const auto& [topic_id, name] : group->stored().partitions->topic_names) {
    // The share coordinators have dropped those of a deleted topic by themselves.
    if (broker.cluster->image().topic(topic_id)) add_doomed_topic(*group, topic_id, doomed);
  }
  if (doomed.topics.empty()) return ErrorCode::none;
  if (const ErrorCode failure = group->store().wait(); failure != ErrorCode::none) return failure;
  return first_error(broker.shares->persister.deletions.call(std::move(doomed)).results);
}

}  // namespace klamm::broker
