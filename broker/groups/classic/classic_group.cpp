#include "broker/groups/classic/classic_group.h"

#include "protocol/codec.h"

namespace klamm::broker {

using namespace protocol;

namespace {

bool may_follow(GroupState before, GroupState after) {
  switch (after) {
    case GroupState::preparing_rebalance: return before != GroupState::preparing_rebalance;
    case GroupState::empty:
    case GroupState::completing_rebalance: return before == GroupState::preparing_rebalance;
    case GroupState::stable: return before == GroupState::completing_rebalance;
    case GroupState::dead: break;
  }
  return false;
}

}  // namespace

ClassicGroup::ClassicGroup(Group& group)
    : GroupProtocol(group),
      context_(group.context()),
      state_timestamp_(host().calendar_ms()),
      join_wait_(host(), context_.bell),
      sync_wait_(host(), context_.bell) {}

void ClassicGroup::restore(const GroupMetadataValue& metadata) {
  state_ = metadata.members.empty() ? GroupState::empty : GroupState::stable;
  state_timestamp_ = metadata.current_state_timestamp;
  generation_ = metadata.generation;
  protocol_type_ = metadata.protocol_type;
  protocol_name_ = metadata.protocol_name;
  leader_id_ = metadata.leader.value_or("");
  for (const GroupMetadataValue::Member& stored : metadata.members) {
    Member& member = insert_member(stored.member_id);
    member.instance_id = stored.group_instance_id;
    member.client_id = stored.client_id;
    member.terms.protocols.push_back({protocol_name_.value_or(""), stored.subscription});
    member.terms.session_timeout_ms = stored.session_timeout;
    member.terms.rebalance_timeout_ms = stored.rebalance_timeout;
    member.assignment = stored.assignment;
    member.renew_session();
  }
  note_subscriptions();
}

void ClassicGroup::rebalance_if_too_large() {
  if (members_.size() > context_.config.max_size) prepare_rebalance();
}

void ClassicGroup::interrupt() {
  for (auto& [member_id, member] : members_) {
    if (!member.is_new && (member.waiting_join || member.waiting_sync)) member.renew_session();
    member.answer_join(join_error(ErrorCode::rebalance_in_progress, member_id));
    member.answer_sync(sync_error(ErrorCode::rebalance_in_progress));
  }
}

void ClassicGroup::inherit(int32_t generation, const std::vector<Heir>& heirs, bool must_rebalance,
                           std::function<void(ErrorCode)> stored) {
  KLAMM_ASSERT(members_.empty() && !heirs.empty());
  for (const Heir& heir : heirs) {
    Member& member = insert_member(heir.id);
    member.instance_id = heir.instance_id;
    member.client_id = heir.client_id;
    member.terms = heir.terms;
    member.renew_session();
  }
  state_ = GroupState::stable;
  generation_ = generation;
  protocol_type_ = "consumer";
  protocol_name_ = select_protocol();
  leader_id_ = heirs.front().id;
  for (const Heir& heir : heirs) {
    Member& member = *find_member(heir.id);
    member.assignment = encode_assignment(heir.assignment, *member.metadata_for(*protocol_name_));
  }
  note_subscriptions();
  group_.write_own_record(group_metadata_key(group_.id()), stored_value(nullptr), std::move(stored));
  group_.on_state_changed();
  if (must_rebalance) prepare_rebalance();
}

void ClassicGroup::unload() {
  for (auto& [member_id, member] : members_) {
    member.answer_join(join_error(ErrorCode::not_coordinator, member_id));
    member.answer_sync(sync_error(ErrorCode::not_coordinator));
  }
}

std::string_view ClassicGroup::state_name() const {
  switch (state_) {
    case GroupState::preparing_rebalance: return "PreparingRebalance";
    case GroupState::completing_rebalance: return "CompletingRebalance";
    case GroupState::stable: return "Stable";
    default: return "Empty";
  }
}

bool ClassicGroup::subscribes_to(const std::string& topic) const {
  return subscribed_topics_ ? subscribed_topics_->contains(topic) : protocol_type_ == "consumer";
}

ErrorCode ClassicGroup::check_commit(const MemberClaim& claim, bool is_transactional,
                                     std::span<const PartitionCommit> /*commits*/) {
  if (is_transactional) {
    return !claim.is_outsider() && has(Rule::generation_fences_transactional_commit) ? check_generation(claim)
                                                                                     : ErrorCode::none;
  }
  if (const ErrorCode error = check_generation(claim); error != ErrorCode::none) return error;
  if (state_ == GroupState::completing_rebalance) return ErrorCode::rebalance_in_progress;
  find_member(claim.member_id)->renew_session();
  return ErrorCode::none;
}

std::optional<Timestamp> ClassicGroup::ages_from(const std::string& topic, Timestamp committed_at) const {
  if (!has(Rule::offsets_age_from_empty_group) || protocol_type_.empty()) return committed_at;
  if (state_ == GroupState::empty) return state_timestamp_ == no_timestamp ? committed_at : state_timestamp_;
  const bool is_unread = state_ == GroupState::stable && subscribed_topics_ && !subscribed_topics_->contains(topic);
  return is_unread && has(Rule::unsubscribed_offsets_expire) ? std::optional{committed_at} : std::nullopt;
}

ErrorCode ClassicGroup::heartbeat(const MemberClaim& claim) {
  if (const ErrorCode error = check_generation(claim); error != ErrorCode::none) return error;
  if (state_ == GroupState::completing_rebalance && !has(Rule::heartbeat_accepted_before_sync)) {
    return ErrorCode::rebalance_in_progress;
  }
  find_member(claim.member_id)->renew_session();
  return state_ == GroupState::preparing_rebalance ? ErrorCode::rebalance_in_progress : ErrorCode::none;
}

ErrorCode ClassicGroup::leave(const MemberClaim& claim) {
  if (const auto promised = promised_ids_.find(claim.member_id); promised != promised_ids_.end()) {
    promised_ids_.erase(promised);
    complete_join_if_all_joined();
    return ErrorCode::none;
  }
  // An administrator names a static member by its instance id alone.
  Member* member = claim.member_id.empty() && claim.instance_id ? find_static_member(*claim.instance_id) : nullptr;
  if (!member) {
    if (const ErrorCode error = check_member(claim); error != ErrorCode::none) return error;
    member = find_member(claim.member_id);
  }
  remove_member(*member, RemovalReason::left, 0);
  prepare_rebalance();
  return ErrorCode::none;
}

void ClassicGroup::hear_alarms() {
  for (auto next = promised_ids_.begin(); next != promised_ids_.end();) {
    next = next->second.hear() ? promised_ids_.erase(next) : std::next(next);
  }
  complete_join_if_all_joined();
  // The end of one session can remove other members, or renew theirs.
  for (auto next = members_.begin(); next != members_.end();) {
    if (next->second.session.hear()) {
      end_session(next->second);
      next = members_.begin();
    } else {
      ++next;
    }
  }
  if (join_wait_.hear()) end_join_wait();
  if (sync_wait_.hear()) end_sync_wait();
}

void ClassicGroup::end_session(Member& member) {
  // A member that waits for an answer cannot heartbeat. Its session starts again with that answer.
  const bool is_waiting = member.waiting_join || member.waiting_sync;
  if (is_waiting && !member.is_new) return;
  remove_member(member, RemovalReason::session_timeout, member.terms.session_timeout_ms);
  prepare_rebalance();
}

Member* ClassicGroup::find_member(std::string_view member_id) {
  const auto found = members_.find(member_id);
  return found == members_.end() ? nullptr : &found->second;
}

Member* ClassicGroup::find_static_member(std::string_view instance_id) {
  for (auto& [member_id, member] : members_) {
    if (member.instance_id == instance_id) return &member;
  }
  return nullptr;
}

Member& ClassicGroup::insert_member(const std::string& member_id) {
  Member& member = members_.try_emplace(member_id, host(), context_.bell).first->second;
  member.id = member_id;
  return member;
}

ErrorCode ClassicGroup::check_member(const MemberClaim& claim) {
  const Member* member = claim.instance_id ? find_static_member(*claim.instance_id) : find_member(claim.member_id);
  if (!member) return ErrorCode::unknown_member_id;
  return member->id == claim.member_id ? ErrorCode::none : ErrorCode::fenced_instance_id;
}

ErrorCode ClassicGroup::check_generation(const MemberClaim& claim) {
  if (const ErrorCode error = check_member(claim); error != ErrorCode::none) return error;
  return claim.generation == generation_ ? ErrorCode::none : ErrorCode::illegal_generation;
}

void ClassicGroup::remove_member(Member& member, RemovalReason reason, int64_t timeout_ms) {
  group_.publish_removal(member.id, member.client_id, reason, timeout_ms);
  member.answer_join(join_error(ErrorCode::unknown_member_id));
  member.answer_sync(sync_error(ErrorCode::unknown_member_id));
  const bool was_leader = member.id == leader_id_;
  members_.erase(members_.find(member.id));
  if (was_leader) leader_id_ = members_.empty() ? "" : members_.begin()->first;
}

void ClassicGroup::enter(GroupState state) {
  KLAMM_ASSERT(may_follow(state_, state));
  KLAMM_ASSERT(state == GroupState::preparing_rebalance || (state == GroupState::empty) == members_.empty());
  state_ = state;
  state_timestamp_ = host().calendar_ms();
  group_.on_state_changed();
}

// Without `assignments`, the members keep theirs.
sim::Bytes ClassicGroup::stored_value(const Assignments* assignments) const {
  GroupMetadataValue value;
  value.protocol_type = protocol_type_;
  value.generation = generation_;
  value.protocol_name = protocol_name_;
  if (!leader_id_.empty()) value.leader = leader_id_;
  value.current_state_timestamp = state_timestamp_;
  for (const auto& [member_id, member] : members_) {
    GroupMetadataValue::Member& stored = value.members.emplace_back();
    stored.member_id = member_id;
    stored.group_instance_id = member.instance_id;
    stored.client_id = member.client_id;
    stored.rebalance_timeout = member.terms.rebalance_timeout_ms;
    stored.session_timeout = member.terms.session_timeout_ms;
    stored.subscription = *member.metadata_for(*protocol_name_);
    stored.assignment = assignments ? assignment_of(member_id, *assignments) : member.assignment;
  }
  const int16_t version = has(Rule::static_membership) ? 3 : has(Rule::offsets_age_from_empty_group) ? 2 : 1;
  return encode_versioned(value, version);
}

// `done` is not called once this object is gone.
void ClassicGroup::store(const Assignments* assignments, std::function<void(ErrorCode)> done) {
  group_.write_own_record(group_metadata_key(group_.id()), stored_value(assignments),
                          [self = weak_from_this(), done = std::move(done)](ErrorCode error) {
                            if (!self.expired())
                              done(error == ErrorCode::request_timed_out ? ErrorCode::rebalance_in_progress : error);
                          });
}

std::optional<std::string> ClassicGroup::written_key() const {
  if (generation_ <= 0) return std::nullopt;
  return std::string{group_metadata_key(group_.id()).text()};
}

}  // namespace klamm::broker
