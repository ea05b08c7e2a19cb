// A group under the consumer protocol: its members' timers, and storing what their heartbeats change.
#include <algorithm>

#include "broker/groups/consumer/subscriptions.h"
#include "broker/groups/group.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

void Group::restore_consumers(ConsumerRecords records) {
  consumers_ = from_records(records);
  stored_records_ = std::move(records);
  for (const auto& [member_id, member] : consumers_->members) {
    ConsumerAlarms& alarms = alarms_of(member_id);
    alarms.session.arm(context_.config.consumer.session_timeout, sim::TimerKind::timeout);
    if (!member.revoking.empty()) alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  follow_consumers();
}

void Group::consumer_heartbeat(const ConsumerHeartbeat& request, const std::string& client_id,
                               const Deferred<ConsumerGroupHeartbeatResponse>& answer) {
  if (!consumers_) {
    if (request.member_epoch != ConsumerMember::joining || state_ != GroupState::empty) {
      answer.give({.error_code = ErrorCode::group_id_not_found,
                   .error_message = fmt::format("group {} uses the classic protocol; mixing is not supported", id_)});
      return;
    }
    if (generation_ > 0) stored_records_.emplace(group_metadata_key(id_).text(), "");
    promised_ids_.clear();
    consumers_.emplace();
  }
  const ConsumerGroupHeartbeatResponse response =
      request.member_epoch < 0 ? take_farewell(request) : keep_consumer(request, client_id);
  if (response.error_code != ErrorCode::none) {
    answer.give(response);
    return;
  }
  follow_consumers();
  store_consumers([answer, response](ErrorCode error) {
    answer.give(error == ErrorCode::none ? response : ConsumerGroupHeartbeatResponse{.error_code = error});
  });
}

ConsumerGroupHeartbeatResponse Group::keep_consumer(const ConsumerHeartbeat& request, const std::string& client_id) {
  const auto known = consumers_->members.find(request.member_id);
  const PartitionSet was_revoking = known == consumers_->members.end() ? PartitionSet{} : known->second.revoking;
  ConsumerGroupHeartbeatResponse response =
      take_heartbeat(*consumers_, request, client_id, context_.config, context_.broker.cluster->image());
  if (response.error_code != ErrorCode::none) return response;

  const ConsumerMember& member = consumers_->members.at(request.member_id);
  ConsumerAlarms& alarms = alarms_of(request.member_id);
  alarms.session.arm(context_.config.consumer.session_timeout, sim::TimerKind::timeout);
  if (member.revoking.empty()) {
    alarms.revocation.cancel();
  } else if (member.revoking != was_revoking) {
    alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  return response;
}

ConsumerGroupHeartbeatResponse Group::take_farewell(const ConsumerHeartbeat& request) {
  const FoundConsumer found = find_consumer(*consumers_, request.member_id, request.instance_id);
  if (found.error != ErrorCode::none) return {.error_code = found.error};
  if (request.member_epoch == ConsumerMember::away) {
    // It keeps its partitions until its session ends.
    found.entry->second.epoch = ConsumerMember::away;
    found.entry->second.revoking.clear();
    alarms_of(found.entry->first).revocation.cancel();
  } else {
    remove_consumer(found.entry, RemovalReason::left, 0);
  }
  return {.member_id = request.member_id, .member_epoch = request.member_epoch};
}

ErrorCode Group::expel_consumer(const MemberClaim& claim) {
  const FoundConsumer found = find_consumer(*consumers_, claim.member_id, claim.instance_id);
  if (found.error != ErrorCode::none) return found.error;
  remove_consumer(found.entry, RemovalReason::left, 0);
  follow_consumers();
  store_consumers([](ErrorCode /*error*/) {});
  return ErrorCode::none;
}

void Group::hear_consumer_alarms() {
  const int32_t epoch = consumers_->epoch;
  for (auto next = consumers_->members.begin(); next != consumers_->members.end();) {
    const auto member = next++;
    ConsumerAlarms& alarms = alarms_of(member->first);
    if (alarms.session.hear()) {
      remove_consumer(member, RemovalReason::session_timeout, sim::to_millis(context_.config.consumer.session_timeout));
    } else if (alarms.revocation.hear()) {
      remove_consumer(member, RemovalReason::rebalance_timeout, member->second.profile.rebalance_timeout_ms);
    }
  }
  if (consumers_->epoch == epoch) return;
  follow_consumers();
  store_consumers([](ErrorCode /*error*/) {});
}

void Group::remove_consumer(ConsumerGroupState::Members::iterator member, RemovalReason reason, int64_t timeout_ms) {
  host().emit(events::MemberRemoved{name_, host().intern(member->second.profile.client_id), reason, timeout_ms,
                                    events::content_hash(member->first)});
  consumers_->members.erase(member);
  ++consumers_->epoch;
}

Group::ConsumerAlarms& Group::alarms_of(const std::string& member_id) {
  return consumer_alarms_.try_emplace(member_id, host(), context_.bell).first->second;
}

// Events know the classic states only. Assigning and Reconciling go by the names of the two phases of a rebalance.
void Group::follow_consumers() {
  const ConsumerGroupState& group = *consumers_;
  std::erase_if(consumer_alarms_, [&](const auto& entry) { return !group.members.contains(entry.first); });
  GroupState state = GroupState::stable;
  if (group.members.empty()) {
    state = GroupState::empty;
  } else if (group.epoch > group.assignment_epoch) {
    state = GroupState::preparing_rebalance;
  } else if (std::any_of(group.members.begin(), group.members.end(),
                         [&](const auto& entry) { return !is_reconciled(group, entry.second); })) {
    state = GroupState::completing_rebalance;
  }
  protocol_type_ = "consumer";
  if (std::exchange(generation_, group.epoch) != group.epoch || state != state_) enter(state);
}

// An empty group passes to whichever protocol the next member speaks.
void Group::turn_classic() {
  consumers_.reset();
  generation_ = 0;
  protocol_type_.clear();
  store_consumers([](ErrorCode /*error*/) {});
}

// `done` is called once the ISR has the group as it is now. One write is out at a time, and takes all changes so far.
void Group::store_consumers(std::function<void(ErrorCode)> done) {
  awaiting_store_.push_back(std::move(done));
  if (!is_storing_) write_consumers();
}

void Group::write_consumers() {
  auto tell = [waiting = std::exchange(awaiting_store_, {})](ErrorCode error) {
    for (const auto& done : waiting) done(error);
  };
  if (state_ == GroupState::dead) {
    tell(ErrorCode::not_coordinator);
    return;
  }
  ConsumerRecords wanted = consumers_ ? to_records(id_, *consumers_) : ConsumerRecords{};
  BatchBuilder batch;
  append_changes(stored_records_, wanted, host().calendar_ms(), batch);
  if (batch.record_count() == 0) {
    tell(ErrorCode::none);
    return;
  }
  is_storing_ = true;
  auto done = [self = shared_from_this(), wanted = std::move(wanted), tell](ErrorCode error, Offset /*offset*/) {
    if (error == ErrorCode::none) self->stored_records_ = wanted;
    self->is_storing_ = false;
    error = self->translate_write_error(error);
    tell(error == ErrorCode::invalid_commit_offset_size ? ErrorCode::unknown_server_error : error);
    if (!self->awaiting_store_.empty()) self->write_consumers();
  };
  context_.topic.write(partition_, batch.finish(), context_.config.commit_timeout, std::move(done));
}

bool Group::subscribes_to(const std::string& topic) const {
  if (!consumers_) return subscribed_topics_ ? subscribed_topics_->contains(topic) : protocol_type_ == "consumer";
  return std::any_of(consumers_->members.begin(), consumers_->members.end(),
                     [&](const auto& entry) { return is_subscribed(entry.second.profile, topic); });
}

}  // namespace klamm::broker
