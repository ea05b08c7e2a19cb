// Heartbeat: renews a member's session.
#include "protocol/messages/heartbeat.h"

#include "broker/api/handlers.h"
#include "broker/groups/classic/classic_group.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

ErrorCode heartbeat(Broker& broker, const HeartbeatRequest& request) {
  if (request.group_id.empty()) return ErrorCode::invalid_group_id;
  const auto [group, error] = broker.groups->find(request.group_id);
  const MemberClaim claim{request.member_id, request.group_instance_id, request.generation_id};
  if (auto* classic = group ? group->as<ClassicGroup>() : nullptr) return classic->heartbeat(claim);
  if (auto* consumer = group ? group->as<ConsumerGroup>() : nullptr) return consumer->heartbeat(claim);
  // Loading gives every member a new session anyway.
  if (error == ErrorCode::coordinator_load_in_progress) return ErrorCode::none;
  return error == ErrorCode::none ? ErrorCode::unknown_member_id : error;
}

}  // namespace

HeartbeatResponse handle(Broker& broker, const RequestContext& /*context*/, const HeartbeatRequest& request) {
  return {.error_code = heartbeat(broker, request)};
}

}  // namespace klamm::broker
