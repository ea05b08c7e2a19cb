// OffsetDelete: removes a group's offsets for topics that it no longer reads.
#include "protocol/messages/offset_delete.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

OffsetDeleteResponse handle(Broker& broker, const RequestContext& /*context*/, const OffsetDeleteRequest& request) {
  if (request.group_id.empty()) return {ErrorCode::invalid_group_id};
  const auto [group, error] = broker.groups->find(request.group_id);
  if (!group) return {error == ErrorCode::none ? ErrorCode::group_id_not_found : error};
  if (!group->protocol().keeps_offsets()) return {ErrorCode::group_id_not_found};
  // Only consumers say which topics they read.
  if (group->state() != GroupState::empty && group->protocol().protocol_type() != "consumer") {
    return {ErrorCode::non_empty_group};
  }

  OffsetDeleteResponse response;
  std::set<TopicPartition> doomed;
  for (const auto& [name, partitions] : request.topics) {
    auto& answers = response.topics.emplace_back(OffsetDeleteResponse::Topic{name}).partitions;
    for (const auto& [index] : partitions) {
      ErrorCode& outcome = answers.emplace_back(OffsetDeleteResponse::Partition{index}).error_code;
      if (!broker.cluster->image().partition(name, index)) {
        outcome = ErrorCode::unknown_topic_or_partition;
      } else if (group->protocol().subscribes_to(name)) {
        outcome = ErrorCode::group_subscribed_to_topic;
      } else {
        doomed.insert({name, index});
      }
    }
  }
  const Deferred<ErrorCode> answer{broker.host};
  group->delete_offsets(doomed, answer);
  const ErrorCode outcome = answer.wait();
  return outcome == ErrorCode::none ? response : OffsetDeleteResponse{outcome};
}

}  // namespace klamm::broker
