#include "check/brokers/member_watch.h"

#include "check/history/partition_for.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/sync_group.h"

namespace klamm::brokers {
namespace {

using events::GroupState;
using events::RemovalReason;

}  // namespace

Replica* MemberWatch::home_of(WatchedNode& node, const std::string& group) {
  const int64_t index = check::java_hash(group) % watched_.settings.integer("offsets.topic.num.partitions");
  return replicas_.led(node, {std::string{offsets_topic}, protocol::PartitionIndex::of(index)});
}

void MemberWatch::set_state(WatchedNode& node, const std::string& group, GroupState state) {
  if (consumer_groups_.has(node, group)) return;
  Group& known = of(node, group);
  known.state = state;
  if (const Replica* home = home_of(node, group)) {
    watched_.emit(node, events::GroupStateChanged{watched_.scoped(group), home->name, state, known.generation,
                                                  std::ssize(known.members)});
  }
}

// Without a reason, the coordinator has dropped it by one of its timeouts.
void MemberWatch::remove(WatchedNode& node, const std::string& group, const std::string& member,
                         std::optional<RemovalReason> reason) {
  const auto gone = of(node, group).members.extract(member);
  if (!gone) return;
  const Member& known = gone.mapped();
  // The coordinator counts in whole milliseconds, and from a moment before its answer leaves.
  constexpr sim::Duration head_start = 50ms;
  const bool is_silent = node.host.now() - known.last_heard + head_start >= sim::millis(known.session_timeout_ms);
  if (!reason) reason = is_silent ? RemovalReason::session_timeout : RemovalReason::rebalance_timeout;
  watched_.emit(node, events::MemberRemoved{watched_.scoped(group), node.host.intern(known.client_id), *reason,
                                            reason == RemovalReason::rebalance_timeout ? known.rebalance_timeout_ms
                                                                                       : known.session_timeout_ms,
                                            events::content_hash(gone.key())});
}

void MemberWatch::keep_only(WatchedNode& node, const std::string& group, const std::set<std::string>& members) {
  for (const auto& [id, member] : std::map{of(node, group).members}) {
    if (!members.contains(id)) remove(node, group, id);
  }
}

void MemberWatch::hear(WatchedNode& node, const Exchange& exchange) {
  if (exchange.header.api == protocol::ApiKey::join_group)
    fresh_joins_[{node.host.id(), exchange.link.connection}] = exchange.request<protocol::JoinGroupRequest>().group_id;
  if (exchange.header.api == protocol::ApiKey::consumer_group_heartbeat) {
    const auto request = exchange.request<protocol::ConsumerGroupHeartbeatRequest>();
    consumer_groups_.note_heartbeat(node, request.group_id, request.member_id);
    if (request.member_epoch == -1) consumer_groups_.note_leave(node, request.group_id, request.member_id);
  }
  if (exchange.header.api != protocol::ApiKey::leave_group) return;
  const auto request = exchange.request<protocol::LeaveGroupRequest>();
  leaving_.insert(request.member_id);
  consumer_groups_.note_leave(node, request.group_id, request.member_id);
  for (const auto& member : request.members) {
    leaving_.insert(member.member_id);
    consumer_groups_.note_leave(node, request.group_id, member.member_id);
  }
}

// A join that is not answered at once waits for a rebalance.
void MemberWatch::idle(WatchedNode& node) {
  std::erase_if(fresh_joins_, [&](const auto& join) {
    if (join.first.first != node.host.id()) return false;
    if (Group& known = of(node, join.second); known.state != GroupState::preparing_rebalance) {
      known.state_before_joins = known.state;
      set_state(node, join.second, GroupState::preparing_rebalance);
    }
    return true;
  });
}

void MemberWatch::answer(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  switch (exchange.header.api) {
    case protocol::ApiKey::join_group: return answer_join(node, exchange, body);
    case protocol::ApiKey::leave_group: return answer_leave(node, exchange, body);
    case protocol::ApiKey::sync_group: {
      const auto request = exchange.request<protocol::SyncGroupRequest>();
      const Group& known = of(node, request.group_id);
      if (exchange.read<protocol::SyncGroupResponse>(body).error_code == ErrorCode::none &&
          known.state == GroupState::completing_rebalance && known.generation == request.generation_id)
        set_state(node, request.group_id, GroupState::stable);
      return;
    }
    case protocol::ApiKey::heartbeat: {
      const auto request = exchange.request<protocol::HeartbeatRequest>();
      const ErrorCode error = exchange.read<protocol::HeartbeatResponse>(body).error_code;
      Group& known = of(node, request.group_id);
      consumer_groups_.note_heartbeat(node, request.group_id, request.member_id);
      if (error == ErrorCode::unknown_member_id) remove(node, request.group_id, request.member_id);
      if (const auto member = known.members.find(request.member_id); member != known.members.end())
        member->second.last_heard = node.host.now();
      if (error == ErrorCode::rebalance_in_progress && known.state == GroupState::stable)
        set_state(node, request.group_id, known.state_before_joins = GroupState::preparing_rebalance);
      return;
    }
    default: return;
  }
}

void MemberWatch::answer_join(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  fresh_joins_.erase({node.host.id(), exchange.link.connection});
  const auto request = exchange.request<protocol::JoinGroupRequest>();
  const auto response = exchange.read<protocol::JoinGroupResponse>(body);
  if (response.error_code != ErrorCode::none) return;
  const std::string& group = request.group_id;
  if (consumer_groups_.has(node, group)) return consumer_groups_.note_heartbeat(node, group, response.member_id);
  Group& known = of(node, group);
  for (const auto& [id, member] : std::map{known.members}) {
    if (member.instance_id && member.instance_id == request.group_instance_id && id != response.member_id)
      remove(node, group, id, RemovalReason::replaced);
  }
  known.members[response.member_id] = {exchange.header.client_id, request.group_instance_id, request.session_timeout_ms,
                                       request.rebalance_timeout_ms, node.host.now()};
  // Only the leader is told who is left.
  std::set<std::string> members;
  for (const auto& member : response.members) members.insert(member.member_id);
  if (!members.empty()) keep_only(node, group, members);
  if (std::exchange(known.generation, response.generation_id) != response.generation_id) {
    set_state(node, group, GroupState::completing_rebalance);
  } else if (known.state == GroupState::preparing_rebalance) {
    // It was only waiting for a write, as a static member does that takes its own place.
    set_state(node, group, known.state_before_joins);
  }
}

void MemberWatch::answer_leave(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
  const auto request = exchange.request<protocol::LeaveGroupRequest>();
  const auto response = exchange.read<protocol::LeaveGroupResponse>(body);
  if (response.error_code != ErrorCode::none) return;
  Group& known = of(node, request.group_id);
  const size_t before = known.members.size();
  remove(node, request.group_id, request.member_id, RemovalReason::left);
  for (const auto& member : response.members) {
    if (member.error_code == ErrorCode::none) remove(node, request.group_id, member.member_id, RemovalReason::left);
  }
  if (known.members.size() < before && known.state == GroupState::stable)
    set_state(node, request.group_id, known.state_before_joins = GroupState::preparing_rebalance);
}

void MemberWatch::load(WatchedNode& node, const std::string& group, const stored::ClassicGroup& stored) {
  Group& known = of(node, group) = {.generation = stored.generation};
  for (const auto& member : stored.members) {
    known.members[member.id] = {member.client_id, member.instance_id, member.session_timeout_ms,
                                member.rebalance_timeout_ms, node.host.now()};
  }
  set_state(node, group, stored.members.empty() ? GroupState::empty : GroupState::stable);
}

void MemberWatch::store(WatchedNode& node, const std::string& group, const stored::ClassicGroup* stored) {
  // In a change of protocol, the members go over to the other kind of group.
  if (consumer_groups_.has(node, group)) {
    if (!std::exchange(of(node, group), {}).members.empty())
      watched_.emit(node, events::GroupConverted{watched_.scoped(group), events::ConvertedTo::consumer});
    return;
  }
  if (stored != nullptr && consumer_groups_.hand_over(node, group, *stored)) {
    if (!stored->members.empty())
      watched_.emit(node, events::GroupConverted{watched_.scoped(group), events::ConvertedTo::classic});
    return load(node, group, *stored);
  }
  if (stored != nullptr && (!stored->members.empty() || stored->generation == 0)) return;
  Group& known = of(node, group);
  // The last one to leave is answered only after this.
  for (const auto& [id, member] : std::map{known.members})
    remove(node, group, id, leaving_.contains(id) ? std::optional{RemovalReason::left} : std::nullopt);
  known.generation = stored != nullptr ? stored->generation : 0;
  set_state(node, group, stored != nullptr ? GroupState::empty : GroupState::dead);
}

}  // namespace klamm::brokers
