// JoinGroup: answered when the rebalance has collected its members.
#include "protocol/messages/join_group.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/groups/migration.h"

namespace klamm::broker {

using namespace protocol;

JoinGroupResponse handle(Broker& broker, const RequestContext& context, const JoinGroupRequest& request) {
  if (request.group_id.empty()) return join_error(ErrorCode::invalid_group_id, request.member_id);
  const GroupConfig& config = broker.groups->config();
  const bool is_rewritten = broker.has(Rule::rewritten_group_coordinator);
  const bool has_valid_timeout = config.min_session_timeout_ms <= request.session_timeout_ms &&
                                 request.session_timeout_ms <= config.max_session_timeout_ms;
  auto [group, error] = broker.groups->find(request.group_id);
  if (!has_valid_timeout && (error == ErrorCode::none || is_rewritten)) {
    return join_error(ErrorCode::invalid_session_timeout, request.member_id);
  }
  if (error != ErrorCode::none) return join_error(error, is_rewritten ? "" : request.member_id);
  if (group && !group->protocol().keeps_offsets()) return join_error(ErrorCode::inconsistent_group_protocol);
  if (!group && !request.member_id.empty()) return join_error(ErrorCode::unknown_member_id, request.member_id);
  if (!group) group = broker.groups->find_or_create(request.group_id).group;

  const JoinAnswer answer{broker.host};
  join_group(*group, request, context.header.client_id, context.header.version, answer);
  return answer.wait();
}

}  // namespace klamm::broker
