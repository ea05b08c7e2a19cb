#include "broker/groups/group.h"

#include "broker/metadata/image.h"
#include "protocol/codec.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

using namespace protocol;

std::string_view Group::state_name() const {
  switch (state_) {
    case GroupState::empty: return "Empty";
    case GroupState::preparing_rebalance: return consumers_ ? "Assigning" : "PreparingRebalance";
    case GroupState::completing_rebalance: return consumers_ ? "Reconciling" : "CompletingRebalance";
    case GroupState::stable: return "Stable";
    case GroupState::dead: break;
  }
  return "Dead";
}

GroupContext::GroupContext(Broker& running_broker, StateTopic::Owner& coordinator)
    : broker(running_broker),
      config(broker.config),
      topic(broker, {.name = offsets_topic, .partitions_until_created = config.topic_partitions}, coordinator),
      bell(broker.host),
      expiry(broker.host, config.retention_check_interval, config.retention_check_interval) {}

Group::Group(GroupContext& context, std::string id, PartitionIndex partition)
    : context_(context),
      id_(std::move(id)),
      partition_(partition),
      name_(host().intern(events::scoped_name(context.broker.config.cluster_id, id_))),
      partition_name_(
          host().intern(events::partition_name(context.broker.config.cluster_id, context.topic.name(), partition))),
      state_timestamp_(host().calendar_ms()),
      join_wait_(host(), context.bell),
      sync_wait_(host(), context.bell) {
  schedule_expiry();
}

void Group::restore(StoredGroup stored_group) {
  offsets_ = std::move(stored_group.offsets);
  if (!stored_group.consumer_records.empty()) {
    restore_consumers(std::move(stored_group.consumer_records));
  } else if (const std::optional<GroupMetadataValue>& metadata = stored_group.metadata) {
    state_ = metadata->members.empty() ? GroupState::empty : GroupState::stable;
    state_timestamp_ = metadata->current_state_timestamp;
    generation_ = metadata->generation;
    protocol_type_ = metadata->protocol_type;
    protocol_name_ = metadata->protocol_name;
    leader_id_ = metadata->leader.value_or("");
    for (const GroupMetadataValue::Member& stored : metadata->members) {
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
  publish_state();
  GroupOffsets::Changes all;
  for (auto& entry : offsets_.committed()) all.push_back(&entry);
  publish_offsets(all, events::CommitSource::log);
  schedule_expiry();
  if (members_.size() > context_.config.max_size) prepare_rebalance();
}

void Group::unload() {
  state_ = GroupState::dead;
  for (auto& [member_id, member] : members_) {
    member.answer_join(join_error(ErrorCode::not_coordinator, member_id));
    member.answer_sync(sync_error(ErrorCode::not_coordinator));
  }
  members_.clear();
  promised_ids_.clear();
  consumers_.reset();
  consumer_alarms_.clear();
  join_wait_.cancel();
  sync_wait_.cancel();
}

ErrorCode Group::heartbeat(const MemberClaim& claim) {
  if (const ErrorCode error = check_generation(claim); error != ErrorCode::none) return error;
  if (state_ == GroupState::completing_rebalance && !has(Rule::heartbeat_accepted_before_sync)) {
    return ErrorCode::rebalance_in_progress;
  }
  find_member(claim.member_id)->renew_session();
  return state_ == GroupState::preparing_rebalance ? ErrorCode::rebalance_in_progress : ErrorCode::none;
}

ErrorCode Group::leave(const MemberClaim& claim) {
  if (consumers_) return expel_consumer(claim);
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

void Group::hear_alarms() {
  if (consumers_) {
    hear_consumer_alarms();
    return;
  }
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

void Group::end_session(Member& member) {
  // A member that waits for an answer cannot heartbeat. Its session starts again with that answer.
  const bool is_waiting = member.waiting_join || member.waiting_sync;
  if (is_waiting && !member.is_new) return;
  remove_member(member, RemovalReason::session_timeout, member.terms.session_timeout_ms);
  prepare_rebalance();
}

Member* Group::find_member(std::string_view member_id) {
  const auto found = members_.find(member_id);
  return found == members_.end() ? nullptr : &found->second;
}

Member* Group::find_static_member(std::string_view instance_id) {
  for (auto& [member_id, member] : members_) {
    if (member.instance_id == instance_id) return &member;
  }
  return nullptr;
}

Member& Group::insert_member(const std::string& member_id) {
  Member& member = members_.try_emplace(member_id, host(), context_.bell).first->second;
  member.id = member_id;
  return member;
}

ErrorCode Group::check_member(const MemberClaim& claim) {
  const Member* member = claim.instance_id ? find_static_member(*claim.instance_id) : find_member(claim.member_id);
  if (!member) return ErrorCode::unknown_member_id;
  return member->id == claim.member_id ? ErrorCode::none : ErrorCode::fenced_instance_id;
}

ErrorCode Group::check_generation(const MemberClaim& claim) {
  if (const ErrorCode error = check_member(claim); error != ErrorCode::none) return error;
  return claim.generation == generation_ ? ErrorCode::none : ErrorCode::illegal_generation;
}

void Group::remove_member(Member& member, RemovalReason reason, int64_t timeout_ms) {
  publish_removal(member, reason, timeout_ms);
  member.answer_join(join_error(ErrorCode::unknown_member_id));
  member.answer_sync(sync_error(ErrorCode::unknown_member_id));
  const bool was_leader = member.id == leader_id_;
  members_.erase(members_.find(member.id));
  if (was_leader) leader_id_ = members_.empty() ? "" : members_.begin()->first;
}

void Group::publish_removal(const Member& member, RemovalReason reason, int64_t timeout_ms) {
  host().emit(events::MemberRemoved{name_, host().intern(member.client_id), reason, timeout_ms,
                                    events::content_hash(member.id)});
}

void Group::enter(GroupState state) {
  state_ = state;
  state_timestamp_ = host().calendar_ms();
  publish_state();
  schedule_expiry();
}

void Group::publish_state() {
  host().emit(
      events::GroupStateChanged{name_, partition_name_, state_, generation_, static_cast<int64_t>(members_.size())});
}

// Without `assignments`, the members keep theirs. `done` is not called once the group is dead.
void Group::store(const Assignments* assignments, std::function<void(ErrorCode)> done) {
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

  BatchBuilder batch;
  batch.append(host().calendar_ms(), group_metadata_key(id_).text(), encode_versioned(value, version).text());
  context_.topic.write(partition_, batch.finish(), context_.config.commit_timeout,
                       [self = shared_from_this(), done = std::move(done)](ErrorCode error, Offset /*offset*/) {
                         if (self->state_ == GroupState::dead) return;
                         error = self->translate_write_error(error);
                         if (error == ErrorCode::request_timed_out) error = ErrorCode::rebalance_in_progress;
                         if (error == ErrorCode::invalid_commit_offset_size) error = ErrorCode::unknown_server_error;
                         done(error);
                       });
}

ErrorCode Group::translate_write_error(ErrorCode error) const {
  switch (error) {
    case ErrorCode::request_timed_out:
      return has(Rule::rewritten_group_coordinator) ? ErrorCode::coordinator_not_available : error;
    case ErrorCode::message_too_large:
    case ErrorCode::record_list_too_large: return ErrorCode::invalid_commit_offset_size;
    default: return as_coordinator_error(error);
  }
}

}  // namespace klamm::broker
