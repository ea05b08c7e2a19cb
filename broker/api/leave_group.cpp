// LeaveGroup: removes members without waiting for their sessions to end.
#include "protocol/messages/leave_group.h"

#include "broker/api/handlers.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t leave_group_batches_since = 3;

ErrorCode leave(Group* group, const MemberClaim& claim) {
  return group ? group->protocol().leave(claim) : ErrorCode::unknown_member_id;
}

std::vector<ErrorCode> leave_all(Group* group, std::span<const MemberClaim> claims) {
  if (auto* consumer = group ? group->as<ConsumerGroup>() : nullptr) return consumer->leave_together(claims);
  std::vector<ErrorCode> errors;
  errors.reserve(claims.size());
  for (const MemberClaim& claim : claims) errors.push_back(leave(group, claim));
  return errors;
}

}  // namespace

LeaveGroupResponse handle(Broker& broker, const RequestContext& context, const LeaveGroupRequest& request) {
  const auto [group, error] = broker.groups->find(request.group_id);
  LeaveGroupResponse response;
  response.error_code = request.group_id.empty() ? ErrorCode::invalid_group_id : error;
  if (response.error_code != ErrorCode::none) return response;

  if (context.header.version < leave_group_batches_since) response.error_code = leave(group, {request.member_id});
  std::vector<MemberClaim> claims;
  claims.reserve(request.members.size());
  for (const auto& member : request.members) claims.push_back({member.member_id, member.group_instance_id});
  for (const ErrorCode outcome : leave_all(group, claims)) {
    const LeaveGroupRequest::Member& member = request.members[response.members.size()];
    response.members.push_back({member.member_id, member.group_instance_id, outcome});
  }
  return response;
}

}  // namespace klamm::broker
