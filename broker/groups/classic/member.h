// What a coordinator knows about one member of a group.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/coordination/deferred.h"
#include "broker/groups/alarm.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/sync_group.h"

namespace klamm::broker {

using JoinAnswer = Deferred<protocol::JoinGroupResponse>;
using SyncAnswer = Deferred<protocol::SyncGroupResponse>;

protocol::JoinGroupResponse join_error(protocol::ErrorCode error, std::string member_id = {});
protocol::SyncGroupResponse sync_error(protocol::ErrorCode error);

// What a member asks for when it joins.
struct JoinTerms {
  std::vector<protocol::JoinGroupRequest::Protocol> protocols;  // in order of preference
  int32_t session_timeout_ms = 0;
  int32_t rebalance_timeout_ms = 0;
};

JoinTerms terms_of(const protocol::JoinGroupRequest& request);

// From this version of JoinGroup, a new member is first given an id, and must join again with it (KIP-394).
inline constexpr int16_t first_join_needing_id = 4;

// A classic member of a consumer group that turns classic.
struct Heir {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  JoinTerms terms;
  protocol::ConsumerProtocolAssignment assignment;
};

// As the coordinator writes one itself: in the version of the member's subscription.
sim::Bytes encode_assignment(const protocol::ConsumerProtocolAssignment& assignment, const sim::Bytes& subscription);

struct Member {
  Member(sim::Host& host, sim::Signal& bell) : session(host, bell) {}

  // Null if it does not support that protocol.
  const sim::Bytes* metadata_for(std::string_view protocol_name) const;
  bool has_protocols(const std::vector<protocol::JoinGroupRequest::Protocol>& protocols) const;
  void renew_session() { session.arm(sim::millis(terms.session_timeout_ms), sim::TimerKind::timeout); }

  // Each does nothing unless such a request waits.
  void answer_join(protocol::JoinGroupResponse response);
  void answer_sync(protocol::SyncGroupResponse response);

  std::string id;
  std::optional<std::string> instance_id;  // KIP-345
  std::string client_id;
  JoinTerms terms;
  sim::Bytes assignment;
  std::optional<JoinAnswer> waiting_join;
  std::optional<SyncAnswer> waiting_sync;
  bool is_new = false;     // it has not been part of a generation yet
  bool owes_sync = false;  // for the current generation
  Alarm session;
};

}  // namespace klamm::broker
