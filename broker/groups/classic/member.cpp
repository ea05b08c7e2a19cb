#include "broker/groups/classic/member.h"

#include <algorithm>

namespace klamm::broker {

using namespace protocol;

JoinGroupResponse join_error(ErrorCode error, std::string member_id) {
  JoinGroupResponse response;
  response.error_code = error;
  response.member_id = std::move(member_id);
  return response;
}

SyncGroupResponse sync_error(ErrorCode error) {
  SyncGroupResponse response;
  response.error_code = error;
  return response;
}

const sim::Bytes* Member::metadata_for(std::string_view protocol_name) const {
  for (const auto& offer : terms.protocols) {
    if (offer.name == protocol_name) return &offer.metadata;
  }
  return nullptr;
}

bool Member::has_protocols(const std::vector<JoinGroupRequest::Protocol>& protocols) const {
  return std::equal(
      protocols.begin(), protocols.end(), terms.protocols.begin(), terms.protocols.end(),
      [](const auto& left, const auto& right) { return left.name == right.name && left.metadata == right.metadata; });
}

void Member::answer_join(JoinGroupResponse response) {
  if (waiting_join) waiting_join->give(std::move(response));
  waiting_join.reset();
}

void Member::answer_sync(SyncGroupResponse response) {
  if (waiting_sync) waiting_sync->give(std::move(response));
  waiting_sync.reset();
}

}  // namespace klamm::broker
