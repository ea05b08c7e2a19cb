// JoinGroup: who gets into a group, and under which id.
#include <algorithm>

#include "broker/groups/classic/classic_group.h"

namespace klamm::broker {

using namespace protocol;

namespace {

// KAFKA-7610: a client that gave up on its first join never comes back under that id.
constexpr sim::Duration new_member_join_timeout = 5min;
constexpr int16_t first_version_skipping_assignment = 9;

void await_generation(Member& member, const JoinGroupRequest& request, const JoinAnswer& answer) {
  // An earlier request may still wait on a connection that the client has given up.
  member.answer_join(join_error(ErrorCode::rebalance_in_progress, member.id));
  member.terms = terms_of(request);
  member.waiting_join = answer;
}

}  // namespace

void ClassicGroup::join(const JoinGroupRequest& request, const std::string& client_id, int16_t version,
                        const JoinAnswer& answer) {
  Member* member = find_member(request.member_id);
  if (!has_room_for(member)) {
    promised_ids_.erase(request.member_id);
    if (member) remove_member(*member, RemovalReason::left, 0);
    answer.give(join_error(ErrorCode::group_max_size_reached));
  } else if (!supports(request)) {
    answer.give(join_error(ErrorCode::inconsistent_group_protocol, request.member_id));
  } else if (request.member_id.empty()) {
    join_without_id(request, client_id, version, answer);
  } else {
    join_with_id(request, client_id, answer);
  }
  complete_join_if_all_joined();
}

bool ClassicGroup::has_room_for(const Member* member) const {
  if (state_ != GroupState::preparing_rebalance) return member || members_.size() < context_.config.max_size;
  // The places go to those who rejoin first.
  if (member && member->waiting_join) return true;
  const size_t joined = std::count_if(members_.begin(), members_.end(),
                                      [](const auto& entry) { return entry.second.waiting_join.has_value(); });
  return joined < context_.config.max_size;
}

bool ClassicGroup::supports(const JoinGroupRequest& request) const {
  if (state_ == GroupState::empty ? request.protocol_type.empty() : request.protocol_type != protocol_type_) {
    return false;
  }
  return std::any_of(request.protocols.begin(), request.protocols.end(),
                     [&](const auto& offer) { return all_support(offer.name); });
}

bool ClassicGroup::all_support(std::string_view protocol_name) const {
  return std::all_of(members_.begin(), members_.end(),
                     [&](const auto& entry) { return entry.second.metadata_for(protocol_name) != nullptr; });
}

std::string ClassicGroup::new_member_id(std::string_view prefix) {
  const uint64_t high = host().random().next();
  const uint64_t low = host().random().next();
  return fmt::format("{}-{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", prefix, high >> 32, (high >> 16) & 0xffff, high & 0xffff,
                     low >> 48, low & 0xffffffffffff);
}

void ClassicGroup::join_without_id(const JoinGroupRequest& request, const std::string& client_id, int16_t version,
                                   const JoinAnswer& answer) {
  if (request.group_instance_id) {
    if (Member* known = find_static_member(*request.group_instance_id)) {
      replace_static_member(*known, request, version, answer);
    } else {
      add_member(new_member_id(*request.group_instance_id), request, client_id, answer);
    }
  } else if (version >= first_join_needing_id && has(Rule::join_needs_member_id)) {
    const std::string member_id = new_member_id(client_id);
    Alarm& lapse = promised_ids_.try_emplace(member_id, host(), context_.bell).first->second;
    lapse.arm(sim::millis(request.session_timeout_ms));
    answer.give(join_error(ErrorCode::member_id_required, member_id));
  } else {
    add_member(new_member_id(client_id), request, client_id, answer);
  }
}

void ClassicGroup::join_with_id(const JoinGroupRequest& request, const std::string& client_id,
                                const JoinAnswer& answer) {
  if (!request.group_instance_id && promised_ids_.erase(request.member_id) > 0) {
    add_member(request.member_id, request, client_id, answer);
    return;
  }
  if (const ErrorCode error = check_member({request.member_id, request.group_instance_id}); error != ErrorCode::none) {
    answer.give(join_error(error, request.member_id));
    return;
  }
  Member& member = *find_member(request.member_id);
  // An unchanged member has only missed its answer. But a stable group's leader rejoins to assign anew.
  const bool is_repeat =
      state_ == GroupState::completing_rebalance || (state_ == GroupState::stable && member.id != leader_id_);
  if (is_repeat && member.has_protocols(request.protocols)) {
    answer.give(join_response(member));
    return;
  }
  await_generation(member, request, answer);
  prepare_rebalance();
}

void ClassicGroup::add_member(const std::string& member_id, const JoinGroupRequest& request,
                              const std::string& client_id, const JoinAnswer& answer) {
  KLAMM_ASSERT(!members_.contains(member_id));
  if (members_.empty()) {
    protocol_type_ = request.protocol_type;
    leader_id_ = member_id;
  }
  if (initial_delay_left_ && (generation_ == 0 || has(Rule::rewritten_group_coordinator))) {
    member_added_in_delay_ = true;
  }
  Member& member = insert_member(member_id);
  member.instance_id = request.group_instance_id;
  member.client_id = client_id;
  await_generation(member, request, answer);
  if (has(Rule::new_member_join_times_out)) {
    member.is_new = true;
    member.session.arm(new_member_join_timeout);
  }
  prepare_rebalance();
}

// KIP-345: a restarted instance takes over its place under a new id, which fences the old holder.
void ClassicGroup::replace_static_member(Member& member, const JoinGroupRequest& request, int16_t version,
                                         const JoinAnswer& answer) {
  const std::string old_leader_id = leader_id_;
  const std::string old_id = member.id;
  const JoinTerms old_terms = member.terms;
  group_.publish_removal(member.id, member.client_id, RemovalReason::replaced, 0);
  rename(member, new_member_id(*member.instance_id));
  await_generation(member, request, answer);

  // Between join and sync, the leader is assigning to the old id.
  if (state_ != GroupState::stable || select_protocol() != protocol_name_) {
    prepare_rebalance();
    return;
  }
  auto finish = [this, version, old_leader_id, old_id, old_terms, new_id = member.id,
                 generation = generation_](ErrorCode error) {
    Member* returned = find_member(new_id);
    if (!returned || state_ != GroupState::stable || generation_ != generation) return;
    if (error != ErrorCode::none) {
      returned->answer_join(join_error(error));
      returned->terms = old_terms;
      rename(*returned, old_id);
      return;
    }
    // A returning leader must not assign, since a stable group would not pass that on. KIP-814 tells it so; before,
    // it was not told that it leads.
    JoinGroupResponse response = join_response(*returned);
    if (version >= first_version_skipping_assignment) {
      response.skip_assignment = new_id == leader_id_;
    } else {
      response.leader = old_leader_id;
      response.members.clear();
    }
    returned->answer_join(std::move(response));
    returned->renew_session();
  };
  if (has(Rule::static_rejoin_is_stored)) {
    store(nullptr, std::move(finish));
  } else {
    finish(ErrorCode::none);
  }
}

void ClassicGroup::rename(Member& member, const std::string& member_id) {
  member.answer_join(join_error(ErrorCode::fenced_instance_id, member.id));
  member.answer_sync(sync_error(ErrorCode::fenced_instance_id));
  if (leader_id_ == member.id) leader_id_ = member_id;
  KLAMM_ASSERT(!members_.contains(member_id));
  auto node = members_.extract(member.id);
  node.key() = member.id = member_id;
  members_.insert(std::move(node));
  member.renew_session();
}

JoinGroupResponse ClassicGroup::join_response(const Member& member) const {
  JoinGroupResponse response;
  response.generation_id = generation_;
  response.protocol_type = protocol_type_;
  response.protocol_name = protocol_name_;
  response.leader = leader_id_;
  response.member_id = member.id;
  if (member.id == leader_id_) {
    for (const auto& [member_id, other] : members_) {
      response.members.push_back({member_id, other.instance_id, *other.metadata_for(*protocol_name_)});
    }
  }
  return response;
}

}  // namespace klamm::broker
