// DescribeGroups: a group's state and members. Subscriptions show only while it is stable.
#include "protocol/messages/describe_groups.h"

#include "broker/api/handlers.h"
#include "broker/groups/classic/classic_group.h"
#include "broker/groups/group_coordinator.h"
#include "protocol/security/acl.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t describe_groups_not_found_since = 6;

DescribeGroupsResponse::Group describe_group(Broker& broker, int16_t version, const std::string& group_id) {
  const auto [group, error] = broker.groups->find(group_id);
  DescribeGroupsResponse::Group described;
  described.group_id = group_id;
  described.error_code = error;
  if (error != ErrorCode::none) return described;

  const ClassicGroup* classic = group ? group->as<ClassicGroup>() : nullptr;
  if (!classic) {
    described.group_state = "Dead";
    if (version >= describe_groups_not_found_since) described.error_code = ErrorCode::group_id_not_found;
    return described;
  }
  described.group_state = classic->state_name();
  const bool is_stable = classic->state() == GroupState::stable;
  described.protocol_type = classic->protocol_type();
  if (is_stable) described.protocol_data = classic->protocol_name().value_or("");
  for (const auto& [member_id, member] : classic->members()) {
    DescribeGroupsResponse::Member& entry = described.members.emplace_back();
    entry.member_id = member_id;
    entry.group_instance_id = member.instance_id;
    entry.client_id = member.client_id;
    if (is_stable) entry.member_metadata = *member.metadata_for(described.protocol_data);
    if (is_stable || broker.has(Rule::rewritten_group_coordinator)) entry.member_assignment = member.assignment;
  }
  return described;
}

}  // namespace

DescribeGroupsResponse handle(Broker& broker, const RequestContext& context, const DescribeGroupsRequest& request) {
  DescribeGroupsResponse response;
  for (const std::string& group_id : request.groups) {
    auto& described = response.groups.emplace_back(describe_group(broker, context.header.version, group_id));
    if (request.include_authorized_operations && described.error_code == ErrorCode::none) {
      described.authorized_operations = operations_of(AclResource::group);
    }
  }
  return response;
}

}  // namespace klamm::broker
