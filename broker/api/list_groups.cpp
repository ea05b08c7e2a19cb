// ListGroups: the groups that this broker coordinates.
#include "protocol/messages/list_groups.h"

#include <algorithm>

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// An empty filter lets everything through. Names are letters only, and their case does not matter.
bool passes(const std::vector<std::string>& filter, std::string_view name) {
  const auto same_letter = [](char left, char right) { return (left | 0x20) == (right | 0x20); };
  for (const std::string& wanted : filter) {
    if (std::equal(wanted.begin(), wanted.end(), name.begin(), name.end(), same_letter)) return true;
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
