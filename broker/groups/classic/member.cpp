#include "broker/groups/classic/member.h"

#include <algorithm>

#include "protocol/codec.h"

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

JoinTerms terms_of(const JoinGroupRequest& request) {
  // Version 0 has one timeout for both.
  const int32_t rebalance_timeout_ms =
      request.rebalance_timeout_ms < 0 ? request.session_timeout_ms : request.rebalance_timeout_ms;
  return {request.protocols, request.session_timeout_ms, rebalance_timeout_ms};
}

sim::Bytes encode_assignment(const ConsumerProtocolAssignment& assignment, const sim::Bytes& subscription) {
  const int16_t asked = subscription.size() < sizeof(int16_t) ? int16_t{0} : Reader{subscription}.int16();
  const int16_t version = std::clamp<int16_t>(asked, 0, ConsumerProtocolAssignment::max_version);
  sim::ByteBuffer buffer;
  Writer writer{buffer};
  writer.int16(version);
  encode(writer, assignment, version);
  // Its user data is null, where the codec has written that it is empty.
  store_big_endian(buffer.data() + buffer.size() - sizeof(int32_t), int32_t{-1});
  return buffer.freeze();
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
