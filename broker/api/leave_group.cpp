// LeaveGroup: removes members without waiting for their sessions to end.
#include "protocol/messages/leave_group.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t leave_group_batches_since = 3;

ErrorCode leave(Group* group, const MemberClaim& claim) {
  return group ? group->protocol().leave(claim) : ErrorCode::unknown_member_id;
}

}  // namespace

LeaveGroupResponse handle(Broker& broker, const RequestContext& context, const LeaveGroupRequest& request) {
  const auto [group, error] = broker.groups->find(request.group_id);
  LeaveGroupResponse response;
  response.error_code = request.group_id.empty() ? ErrorCode::invalid_group_id : error;
  if (response.error_code != ErrorCode::none) return response;

  if (context.header.version < leave_group_batches_since) response.error_code = leave(group, {request.member_id});
  for (const LeaveGroupRequest::Member& member : request.members) {
    response.members.push_back(
        {member.member_id, member.group_instance_id, leave(group, {member.member_id, member.group_instance_id})});
  }
  return response;
}

}  // namespace klamm::broker
