// ConsumerGroupHeartbeat: answered when the ISR has whatever it changed.
#include <algorithm>

#include "broker/api/handlers.h"
#include "broker/coordination/name_pattern.h"
#include "broker/groups/group_coordinator.h"
#include "broker/groups/migration.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t first_heartbeat_with_own_member_id = 1;

bool is_blank(const std::optional<std::string>& text) { return text && text->find_first_not_of(" \t") == text->npos; }

// Empty if the request is well formed.
std::string_view flaw_of(const ConsumerHeartbeat& request, int16_t version) {
  const int32_t epoch = request.member_epoch;
  const bool needs_id = version >= first_heartbeat_with_own_member_id || epoch > 0 || epoch == ConsumerMember::leaving;
  if (needs_id && is_blank(request.member_id)) return "the member id is empty";
  if (is_blank(request.group_id)) return "the group id is empty";
  if (is_blank(request.instance_id) || is_blank(request.rack_id)) return "the instance id or rack id is empty";
  if (epoch < ConsumerMember::away) return "no member can have that epoch";
  if (epoch == ConsumerMember::away && !request.instance_id) return "only a static member can leave for a while";
  if (epoch != ConsumerMember::joining) return {};
  if (request.rebalance_timeout_ms == -1) return "a join needs a rebalance timeout";
  if (!request.topic_partitions || !request.topic_partitions->empty())
    return "a join needs an empty list of partitions";
  if (!request.subscribed_topic_names && !request.subscribed_topic_regex) return "a join needs a subscription";
  return {};
}

}  // namespace

ConsumerGroupHeartbeatResponse handle(Broker& broker, const RequestContext& context,
                                      const ConsumerGroupHeartbeatRequest& request) {
  if (!broker.groups->speaks_consumer_protocol()) return {.error_code = ErrorCode::unsupported_version};
  if (const std::string_view flaw = flaw_of(request, context.header.version); !flaw.empty()) {
    return {.error_code = ErrorCode::invalid_request, .error_message = std::string{flaw}};
  }
  const std::vector<std::string>& assignors = broker.groups->config().consumer.assignors;
  if (request.server_assignor && std::count(assignors.begin(), assignors.end(), *request.server_assignor) == 0) {
    return {.error_code = ErrorCode::unsupported_assignor, .error_message = "not in group.consumer.assignors"};
  }
  if (const ErrorCode error = broker.groups->find(request.group_id).error; error != ErrorCode::none) {
    return {.error_code = error};
  }
  const bool joins = request.member_epoch == ConsumerMember::joining;
  // Checked this early so that a refused join leaves neither a group nor a member behind.
  if (joins && request.subscribed_topic_regex && !NamePattern::compile(*request.subscribed_topic_regex)) {
    return {.error_code = ErrorCode::invalid_regular_expression};
  }
  Group* group =
      (joins ? broker.groups->find_or_create(request.group_id) : broker.groups->find(request.group_id)).group;
  if (!group || !group->protocol().keeps_offsets()) return {.error_code = ErrorCode::group_id_not_found};

  ConsumerHeartbeat named = request;
  if (joins && named.member_id.empty()) named.member_id = to_string(random_uuid(broker.host.random()));
  const ConsumerAnswer answer{broker.host};
  consumer_group_heartbeat(*group, named, context.header.client_id, answer);
  return answer.wait();
}

}  // namespace klamm::broker
