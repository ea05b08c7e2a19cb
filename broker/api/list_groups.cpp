// ListGroups: the groups that this broker coordinates.
#include "protocol/messages/list_groups.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "sim/text/words.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// An empty filter lets everything through.
bool passes(const std::vector<std::string>& filter, std::string_view name) {
  for (const std::string& wanted : filter) {
    if (equal_ignoring_case(wanted, name)) return true;
  }
  return filter.empty();
}

}  // namespace

ListGroupsResponse handle(Broker& broker, const RequestContext& /*context*/, const ListGroupsRequest& request) {
  ListGroupsResponse response;
  if (broker.groups->topic().is_loading()) response.error_code = ErrorCode::coordinator_load_in_progress;
  for (const auto& [group_id, group] : broker.groups->groups()) {
    const std::string_view state = group->protocol().state_name();
    const std::string_view type = group->protocol().type_name();
    if (passes(request.states_filter, state) && passes(request.types_filter, type)) {
      response.groups.push_back(
          {group_id, std::string{group->protocol().protocol_type()}, std::string{state}, std::string{type}});
    }
  }
  return response;
}

}  // namespace klamm::broker
