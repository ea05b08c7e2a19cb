// DeleteGroups: answered when the ISR has the tombstones.
#include "protocol/messages/delete_groups.h"

#include <set>

#include "broker/api/handlers.h"
#include "broker/api/share/handlers.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

protocol::DeleteGroupsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                      const protocol::DeleteGroupsRequest& request) {
  protocol::DeleteGroupsResponse response;
  for (const std::string& group_id : std::set(request.groups_names.begin(), request.groups_names.end())) {
    const ErrorCode error = delete_share_states(broker, group_id);
    response.results.push_back({group_id, error == ErrorCode::none ? broker.groups->remove(group_id).wait() : error});
  }
  return response;
}

}  // namespace klamm::broker
