// OffsetCommit: answered when the ISR of the group's partition has the offsets.
#include "protocol/messages/offset_commit.h"

#include "broker/api/commit_screen.h"
#include "broker/api/handlers.h"
#include "broker/groups/consumer/consumer_group.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t offset_commit_not_found_since = 9;
constexpr int16_t offset_commit_member_epoch_since = 9;
constexpr int16_t offset_commit_topic_ids_since = 10;

ErrorCode commit_offsets(Broker& broker, int16_t version, const OffsetCommitRequest& request,
                         std::vector<PartitionCommit> commits) {
  const MemberClaim claim{request.member_id, request.group_instance_id, request.generation_id_or_member_epoch};
  const auto [group, error] =
      claim.generation < 0 ? broker.groups->find_or_create(request.group_id) : broker.groups->find(request.group_id);
  if (error != ErrorCode::none) return error;
  if (!group) {
    return version >= offset_commit_not_found_since ? ErrorCode::group_id_not_found : ErrorCode::illegal_generation;
  }
  if (const auto* consumer = group->as<ConsumerGroup>(); consumer && version < offset_commit_member_epoch_since) {
    const ConsumerGroupState::Members& members = consumer->consumers().members;
    const auto member = members.find(request.member_id);
    if (member != members.end() && !member->second.profile.classic) return ErrorCode::unsupported_version;
  }
  const Deferred<ErrorCode> answer{broker.host};
  group->commit(claim, {}, std::move(commits), answer);
  return answer.wait();
}

}  // namespace

OffsetCommitResponse handle(Broker& broker, const RequestContext& context, const OffsetCommitRequest& request) {
  const MetadataImage& image = broker.cluster->image();
  CommitScreen<OffsetCommitResponse> screen{broker, request.retention_time_ms};
  for (const OffsetCommitRequest::Topic& topic : request.topics) {
    if (context.header.version >= offset_commit_topic_ids_since) {
      screen.add(topic, image.topic(topic.topic_id), ErrorCode::unknown_topic_id).topic_id = topic.topic_id;
    } else {
      screen.add(topic, image.topic(topic.name), ErrorCode::unknown_topic_or_partition);
    }
  }
  if (screen.names_no_known_partition()) return screen.finish(ErrorCode::none);
  return screen.finish(commit_offsets(broker, context.header.version, request, screen.take_commits()));
}

}  // namespace klamm::broker
