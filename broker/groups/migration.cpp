#include "broker/groups/migration.h"

namespace klamm::broker {

void join_group(Group& group, const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
                const JoinAnswer& answer) {
  auto* classic = group.as<ClassicGroup>();
  if (!classic) {
    if (group.state() != GroupState::empty) return answer.give(join_error(ErrorCode::inconsistent_group_protocol));
    if (!request.member_id.empty()) return answer.give(join_error(ErrorCode::unknown_member_id, request.member_id));
    classic = &group.switch_to<ClassicGroup>();
    group.store_records();
  }
  classic->join(request, client_id, version, answer);
}

void consumer_group_heartbeat(Group& group, const ConsumerHeartbeat& request, const std::string& client_id,
                              const ConsumerAnswer& answer) {
  auto* consumer = group.as<ConsumerGroup>();
  if (!consumer) {
    if (request.member_epoch != ConsumerMember::joining || group.state() != GroupState::empty) {
      return answer.give(
          {.error_code = ErrorCode::group_id_not_found,
           .error_message = fmt::format("group {} uses the classic protocol; mixing is not supported", group.id())});
    }
    consumer = &group.switch_to<ConsumerGroup>();
  }
  consumer->heartbeat(request, client_id, answer);
}

}  // namespace klamm::broker
