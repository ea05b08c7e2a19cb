// SyncGroup: answered when the leader's assignment is stored.
#include "protocol/messages/sync_group.h"

#include "broker/api/handlers.h"
#include "broker/groups/classic/classic_group.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

SyncGroupResponse handle(Broker& broker, const RequestContext& /*context*/, const SyncGroupRequest& request) {
  if (request.group_id.empty()) return sync_error(ErrorCode::invalid_group_id);
  const auto [group, error] = broker.groups->find(request.group_id);
  // The generation that was never stored is gone with the old coordinator.
  if (error == ErrorCode::coordinator_load_in_progress) return sync_error(ErrorCode::rebalance_in_progress);
  if (error != ErrorCode::none) return sync_error(error);

  const SyncAnswer answer{broker.host};
  if (auto* classic = group ? group->as<ClassicGroup>() : nullptr) {
    classic->sync(request, answer);
  } else if (auto* consumer = group ? group->as<ConsumerGroup>() : nullptr) {
    consumer->sync(request, answer);
  } else {
    return sync_error(ErrorCode::unknown_member_id);
  }
  return answer.wait();
}

}  // namespace klamm::broker
