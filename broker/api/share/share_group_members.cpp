// ShareGroupHeartbeat, which is answered when the ISR has whatever it changed, and ShareGroupDescribe.
#include "broker/api/share/handlers.h"
#include "broker/groups/share/share_group.h"
#include "broker/groups/share/simple_assignor.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/error_reply.h"
#include "protocol/messages/share_group_describe.h"
#include "protocol/security/acl.h"
#include "sim/text/words.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// Empty if the request is well formed.
std::string_view share_heartbeat_flaw(const ShareGroupHeartbeatRequest& request) {
  if (!is_share_member_id(request.member_id) || trim(request.member_id).empty())
    return "a member id has from 1 to 36 characters";
  if (trim(request.group_id).empty()) return "the group id is empty";
  if (request.rack_id && trim(*request.rack_id).empty()) return "the rack id is empty";
  if (request.member_epoch < ShareMember::leaving) return "no member can have that epoch";
  const bool names_topics = request.subscribed_topic_names && !request.subscribed_topic_names->empty();
  return request.member_epoch == ShareMember::joining && !names_topics ? "a join needs a subscription" : "";
}

std::optional<std::string> explain_share_lookup(ErrorCode error, const std::string& group_id) {
  if (error != ErrorCode::group_id_not_found) return std::nullopt;
  return fmt::format("{} is not a share group: there is none, or the id belongs to a group of another kind", group_id);
}

ShareGroupDescribeResponse::Group describe_share_group(Broker& broker, const std::string& group_id) {
  if (group_id.empty()) return {.error_code = ErrorCode::invalid_group_id};
  const auto [group, error] = ShareGroup::find(broker, group_id);
  ShareGroupDescribeResponse::Group described{error, explain_share_lookup(error, group_id), group_id};
  if (!group) return described;
  described.group_state = group->state_name();
  described.group_epoch = group->stored().epoch;
  described.assignment_epoch = group->stored().assignment_epoch;
  described.assignor_name = simple_assignor_name;
  for (const auto& [member_id, member] : group->stored().members) {
    const ShareProfile& profile = member.profile;
    described.members.push_back(
        {member_id, profile.rack_id, member.epoch, profile.client_id, profile.client_host, profile.topics});
    for (auto& topic : by_topic<ShareGroupDescribeResponse::TopicPartitions>(member.assigned)) {
      const TopicImage* known = broker.cluster->image().topic(topic.topic_id);
      if (!known) continue;
      topic.topic_name = known->name;
      described.members.back().assignment.topic_partitions.push_back(std::move(topic));
    }
  }
  return described;
}

}  // namespace

ShareGroupHeartbeatResponse handle(Broker& broker, const RequestContext& context,
                                   const ShareGroupHeartbeatRequest& request) {
  if (!broker.has(Rule::share_groups)) return {.error_code = ErrorCode::unsupported_version};
  if (const std::string_view flaw = share_heartbeat_flaw(request); !flaw.empty())
    return {.error_code = ErrorCode::invalid_request, .error_message = std::string{flaw}};
  const auto [group, error] = ShareGroup::find(broker, request.group_id, request.member_epoch == ShareMember::joining);
  if (!group) return {.error_code = error, .error_message = explain_share_lookup(error, request.group_id)};
  return group->heartbeat(request, context.header.client_id).wait();
}

ShareGroupDescribeResponse handle(Broker& broker, const RequestContext& /*context*/,
                                  const ShareGroupDescribeRequest& request) {
  if (!broker.has(Rule::share_groups)) return error_response(request, ErrorCode::unsupported_version);
  ShareGroupDescribeResponse response;
  for (const std::string& group_id : request.group_ids) {
    auto& described = response.groups.emplace_back(describe_share_group(broker, group_id));
    if (request.include_authorized_operations && described.error_code == ErrorCode::none)
      described.authorized_operations = operations_of(protocol::AclResource::group);
  }
  return response;
}

}  // namespace klamm::broker
