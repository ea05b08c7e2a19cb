// From one generation to the next: collecting joins, then handing out the leader's assignment.
#include <algorithm>

#include "broker/groups/classic/classic_group.h"
#include "protocol/codec.h"
#include "protocol/messages/consumer_protocol.h"

namespace klamm::broker {

using namespace protocol;

// Starts a rebalance unless one is collecting joins already. Either way, it may be complete at once.
void ClassicGroup::prepare_rebalance() {
  if (state_ != GroupState::preparing_rebalance) {
    if (state_ == GroupState::completing_rebalance) {
      for (auto& [member_id, member] : members_) {
        member.assignment = {};
        if (member.waiting_sync) member.renew_session();
        member.answer_sync(sync_error(ErrorCode::rebalance_in_progress));
      }
    }
    sync_wait_.cancel();
    if (state_ == GroupState::empty) {
      const sim::Duration delay = context_.config.initial_rebalance_delay;
      initial_delay_left_ = std::max(rebalance_timeout() - delay, 0us);
      join_wait_.arm(delay);
    } else {
      join_wait_.arm(rebalance_timeout());
    }
    enter(GroupState::preparing_rebalance);
  }
  complete_join_if_all_joined();
}

sim::Duration ClassicGroup::rebalance_timeout() const {
  int32_t longest = 0;
  for (const auto& [member_id, member] : members_) longest = std::max(longest, member.terms.rebalance_timeout_ms);
  return sim::millis(longest);
}

void ClassicGroup::complete_join_if_all_joined() {
  if (state_ != GroupState::preparing_rebalance || initial_delay_left_ || !promised_ids_.empty()) return;
  for (const auto& [member_id, member] : members_) {
    if (!member.waiting_join) return;
  }
  complete_join();
}

void ClassicGroup::end_join_wait() {
  if (std::exchange(member_added_in_delay_, false) && initial_delay_left_ > 0us) {
    const sim::Duration delay = std::min(context_.config.initial_rebalance_delay, *initial_delay_left_);
    *initial_delay_left_ -= delay;
    join_wait_.arm(delay);
    return;
  }
  initial_delay_left_.reset();
  // A static member keeps its place until its session ends.
  const int64_t timeout_ms = sim::to_millis(rebalance_timeout());
  for (auto next = members_.begin(); next != members_.end();) {
    Member& member = (next++)->second;
    if (!member.waiting_join && !member.instance_id) {
      remove_member(member, RemovalReason::rebalance_timeout, timeout_ms);
    }
  }
  complete_join();
}

void ClassicGroup::complete_join() {
  join_wait_.cancel();
  // A group that was loaded from a damaged file may name a leader that is no member.
  const Member* leader = find_member(leader_id_);
  if (!members_.empty() && (leader == nullptr || !leader->waiting_join)) {
    const auto joined = std::find_if(members_.begin(), members_.end(),
                                     [](const auto& entry) { return entry.second.waiting_join.has_value(); });
    if (joined == members_.end()) {
      join_wait_.arm(std::max<sim::Duration>(rebalance_timeout(), 1ms));
      return;
    }
    leader_id_ = joined->first;
  }

  KLAMM_ASSERT(state_ == GroupState::preparing_rebalance && !initial_delay_left_);
  KLAMM_ASSERT(members_.empty() || members_.contains(leader_id_));
  ++generation_;
  protocol_name_ = members_.empty() ? std::nullopt : std::optional{select_protocol()};
  note_subscriptions();
  if (members_.empty()) {
    enter(GroupState::empty);
    // If this is lost, the next coordinator finds the last members and times them out.
    store(nullptr, [](ErrorCode /*error*/) {});
    return;
  }
  enter(GroupState::completing_rebalance);
  for (auto& [member_id, member] : members_) {
    member.answer_join(join_response(member));
    member.renew_session();
    member.is_new = false;
    member.owes_sync = true;
  }
  if (has(Rule::sync_times_out)) sync_wait_.arm(rebalance_timeout());
}

// Each member votes for its favourite among the protocols that all support.
std::string ClassicGroup::select_protocol() const {
  std::map<std::string_view, int> votes;
  for (const auto& [member_id, member] : members_) {
    const auto& offers = member.terms.protocols;
    const auto favourite =
        std::find_if(offers.begin(), offers.end(), [&](const auto& offer) { return all_support(offer.name); });
    KLAMM_ASSERT(favourite != offers.end());
    ++votes[favourite->name];
  }
  const auto fewer = [](const auto& left, const auto& right) { return left.second < right.second; };
  return std::string{std::max_element(votes.begin(), votes.end(), fewer)->first};
}

void ClassicGroup::note_subscriptions() {
  subscribed_topics_.reset();
  if (protocol_type_ != "consumer") return;
  try {
    std::set<std::string> topics;
    for (const auto& [member_id, member] : members_) {
      // Every version starts as version 0 does.
      Reader reader{*member.metadata_for(protocol_name_.value_or(""))};
      reader.int16();
      for (std::string& topic : decode<ConsumerProtocolSubscription>(reader, 0).topics) topics.insert(std::move(topic));
    }
    subscribed_topics_ = std::move(topics);
  } catch (const MalformedMessage&) {
    host().log(sim::LogLevel::warn, "group {} has a subscription that cannot be read, so it keeps all offsets",
               group_.id());
  }
}

void ClassicGroup::sync(const SyncGroupRequest& request, const SyncAnswer& answer) {
  ErrorCode error = check_generation({request.member_id, request.group_instance_id, request.generation_id});
  if (error == ErrorCode::none) {
    if ((request.protocol_type && request.protocol_type != protocol_type_) ||
        (request.protocol_name && request.protocol_name != protocol_name_)) {
      error = ErrorCode::inconsistent_group_protocol;
    } else if (state_ == GroupState::preparing_rebalance) {
      error = ErrorCode::rebalance_in_progress;
    }
  }
  if (error != ErrorCode::none) {
    answer.give(sync_error(error));
    return;
  }

  Member& member = *find_member(request.member_id);
  member.owes_sync = false;
  if (std::none_of(members_.begin(), members_.end(), [](const auto& entry) { return entry.second.owes_sync; })) {
    sync_wait_.cancel();
  }
  if (state_ == GroupState::stable) {
    answer.give(sync_response(member));
    member.renew_session();
    return;
  }
  KLAMM_ASSERT(state_ == GroupState::completing_rebalance);
  member.answer_sync(sync_error(ErrorCode::rebalance_in_progress));
  member.waiting_sync = answer;
  if (member.id == leader_id_) distribute(request.assignments);
}

sim::Bytes ClassicGroup::assignment_of(std::string_view member_id, const Assignments& assignments) {
  for (const auto& given : assignments) {
    if (given.member_id == member_id) return given.assignment;
  }
  return {};
}

// Nobody hears of the assignment until the ISR has it.
void ClassicGroup::distribute(const Assignments& assignments) {
  store(&assignments, [this, assignments, generation = generation_](ErrorCode error) {
    if (state_ != GroupState::completing_rebalance || generation_ != generation) return;
    for (auto& [member_id, member] : members_) {
      if (error == ErrorCode::none) member.assignment = assignment_of(member_id, assignments);
      if (member.waiting_sync) member.renew_session();
      member.answer_sync(error == ErrorCode::none ? sync_response(member) : sync_error(error));
    }
    if (error == ErrorCode::none) {
      enter(GroupState::stable);
    } else {
      prepare_rebalance();
    }
  });
}

SyncGroupResponse ClassicGroup::sync_response(const Member& member) const {
  SyncGroupResponse response;
  response.protocol_type = protocol_type_;
  response.protocol_name = protocol_name_;
  response.assignment = member.assignment;
  return response;
}

// KAFKA-12890: heartbeats alone do not keep a member that never asks for its assignment.
void ClassicGroup::end_sync_wait() {
  KLAMM_ASSERT(state_ == GroupState::completing_rebalance || state_ == GroupState::stable);
  const int64_t timeout_ms = sim::to_millis(rebalance_timeout());
  for (auto next = members_.begin(); next != members_.end();) {
    Member& member = (next++)->second;
    if (member.owes_sync) remove_member(member, RemovalReason::rebalance_timeout, timeout_ms);
  }
  prepare_rebalance();
}

}  // namespace klamm::broker
