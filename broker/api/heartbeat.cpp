// Heartbeat: renews a member's session.
#include "protocol/messages/heartbeat.h"

#include "broker/api/handlers.h"
#include "broker/groups/classic/classic_group.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

ErrorCode heartbeat(Broker& broker, const HeartbeatRequest& request) {
  if (request.group_id.empty()) return ErrorCode::invalid_group_id;
  const auto [group, error] = broker.groups->find(request.group_id);
  ClassicGroup* classic = group ? group->as<ClassicGroup>() : nullptr;
  if (classic) return classic->heartbeat({request.member_id, request.group_instance_id, request.generation_id});
  // Loading gives every member a new session anyway.
  if (error == ErrorCode::coordinator_load_in_progress) return ErrorCode::none;
  return error == ErrorCode::none ? ErrorCode::unknown_member_id : error;
}

}  // namespace

HeartbeatResponse handle(Broker& broker, const RequestContext& /*context*/, const HeartbeatRequest& request) {
  return {.error_code = heartbeat(broker, request)};
}

}  // namespace klamm::broker
