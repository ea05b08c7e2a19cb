// SyncGroup: answered when the leader's assignment is stored.
#include "protocol/messages/sync_group.h"

#include "broker/api/handlers.h"
#include "broker/groups/classic/classic_group.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

SyncGroupResponse handle(Broker& broker, const RequestContext& /*context*/, const SyncGroupRequest& request) {
  if (request.group_id.empty()) return sync_error(ErrorCode::invalid_group_id);
  const auto [group, error] = broker.groups->find(request.group_id);
  // The generation that was never stored is gone with the old coordinator.
  if (error == ErrorCode::coordinator_load_in_progress) return sync_error(ErrorCode::rebalance_in_progress);
  if (error != ErrorCode::none) return sync_error(error);
  ClassicGroup* classic = group ? group->as<ClassicGroup>() : nullptr;
  if (!classic) return sync_error(ErrorCode::unknown_member_id);

  const SyncAnswer answer{broker.host};
  classic->sync(request, answer);
  return answer.wait();
}

}  // namespace klamm::broker
