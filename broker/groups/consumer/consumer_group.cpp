#include "broker/groups/consumer/consumer_group.h"

#include <algorithm>

#include "broker/groups/consumer/consumer_records.h"
#include "broker/groups/consumer/subscriptions.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

void ConsumerGroup::restore(const GroupRecords& records) {
  consumers_ = from_records(records);
  for (const auto& [member_id, member] : consumers_.members) {
    Alarms& alarms = alarms_of(member_id);
    alarms.session.arm(context_.config.consumer.session_timeout, sim::TimerKind::timeout);
    if (!member.revoking.empty()) alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  update_state();
}

void ConsumerGroup::heartbeat(const ConsumerHeartbeat& request, const std::string& client_id,
                              const ConsumerAnswer& answer) {
  const ConsumerGroupHeartbeatResponse response =
      request.member_epoch < 0 ? take_farewell(request) : keep_member(request, client_id);
  if (response.error_code != ErrorCode::none) {
    answer.give(response);
    return;
  }
  update_state();
  group_.store_records([answer, response](ErrorCode error) {
    answer.give(error == ErrorCode::none ? response : ConsumerGroupHeartbeatResponse{.error_code = error});
  });
}

ConsumerGroupHeartbeatResponse ConsumerGroup::keep_member(const ConsumerHeartbeat& request,
                                                          const std::string& client_id) {
  const auto known = consumers_.members.find(request.member_id);
  const PartitionSet was_revoking = known == consumers_.members.end() ? PartitionSet{} : known->second.revoking;
  const Broker& broker = context_.broker;
  ConsumerGroupHeartbeatResponse response =
      take_heartbeat(consumers_, request, client_id,
                     {context_.config, broker.config.rules, broker.cluster->image(), broker.host.calendar_ms()});
  if (response.error_code != ErrorCode::none) return response;

  KLAMM_ASSERT(consumers_.assignment_epoch == consumers_.epoch || consumers_.assigned_at != 0);
  KLAMM_ASSERT(consumers_.assignment_epoch <= consumers_.epoch);
  KLAMM_ASSERT(consumers_.epoch >= generation_);
  const ConsumerMember& member = consumers_.members.at(request.member_id);
  Alarms& alarms = alarms_of(request.member_id);
  alarms.session.arm(context_.config.consumer.session_timeout, sim::TimerKind::timeout);
  if (member.revoking.empty()) {
    alarms.revocation.cancel();
  } else if (member.revoking != was_revoking) {
    alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  return response;
}

ConsumerGroupHeartbeatResponse ConsumerGroup::take_farewell(const ConsumerHeartbeat& request) {
  const FoundConsumer found = find_consumer(consumers_, request.member_id, request.instance_id);
  if (found.error != ErrorCode::none) return {.error_code = found.error};
  if (request.member_epoch == ConsumerMember::away) {
    // It keeps its partitions until its session ends.
    ConsumerMember& member = found.entry->second;
    member.epoch = ConsumerMember::away;
    member.revoking.clear();
    // Whoever comes back has had them from the start.
    for (auto& [partition, since] : member.held_since) since = ConsumerMember::joining;
    alarms_of(found.entry->first).revocation.cancel();
  } else {
    remove_member(found.entry, RemovalReason::left, 0);
  }
  return {.member_id = request.member_id, .member_epoch = request.member_epoch};
}

ErrorCode ConsumerGroup::leave(const MemberClaim& claim) {
  const FoundConsumer found = find_consumer(consumers_, claim.member_id, claim.instance_id);
  if (found.error != ErrorCode::none) return found.error;
  remove_member(found.entry, RemovalReason::left, 0);
  update_state();
  group_.store_records();
  return ErrorCode::none;
}

void ConsumerGroup::hear_alarms() {
  const int32_t epoch = consumers_.epoch;
  for (auto next = consumers_.members.begin(); next != consumers_.members.end();) {
    const auto member = next++;
    Alarms& alarms = alarms_of(member->first);
    if (alarms.session.hear()) {
      remove_member(member, RemovalReason::session_timeout, sim::to_millis(context_.config.consumer.session_timeout));
    } else if (alarms.revocation.hear()) {
      remove_member(member, RemovalReason::rebalance_timeout, member->second.profile.rebalance_timeout_ms);
    }
  }
  if (consumers_.epoch == epoch) return;
  update_state();
  group_.store_records();
}

void ConsumerGroup::remove_member(ConsumerGroupState::Members::iterator member, RemovalReason reason,
                                  int64_t timeout_ms) {
  group_.publish_removal(member->first, member->second.profile.client_id, reason, timeout_ms);
  consumers_.members.erase(member);
  ++consumers_.epoch;
  if (consumers_.members.empty() && context_.broker.has(Rule::emptied_group_is_assigned_at_once)) {
    consumers_.assignment_epoch = consumers_.epoch;
    consumers_.topics_hash = 0;
    consumers_.assigned_at = 0;
  }
}

ConsumerGroup::Alarms& ConsumerGroup::alarms_of(const std::string& member_id) {
  return alarms_.try_emplace(member_id, context_.broker.host, context_.bell).first->second;
}

// Events know the classic states only. Assigning and Reconciling go by the names of the two phases of a rebalance.
void ConsumerGroup::update_state() {
  std::erase_if(alarms_, [&](const auto& entry) { return !consumers_.members.contains(entry.first); });
  KLAMM_ASSERT(alarms_.size() == consumers_.members.size());
  GroupState state = GroupState::stable;
  if (consumers_.members.empty()) {
    state = GroupState::empty;
  } else if (consumers_.epoch > consumers_.assignment_epoch) {
    state = GroupState::preparing_rebalance;
  } else if (std::any_of(consumers_.members.begin(), consumers_.members.end(),
                         [&](const auto& entry) { return !is_reconciled(consumers_, entry.second); })) {
    state = GroupState::completing_rebalance;
  }
  if (generation_ == consumers_.epoch && state_ == state) return;
  generation_ = consumers_.epoch;
  state_ = state;
  group_.on_state_changed();
}

std::string_view ConsumerGroup::state_name() const {
  switch (state_) {
    case GroupState::preparing_rebalance: return "Assigning";
    case GroupState::completing_rebalance: return "Reconciling";
    case GroupState::stable: return "Stable";
    default: return "Empty";
  }
}

bool ConsumerGroup::subscribes_to(const std::string& topic) const {
  return std::any_of(consumers_.members.begin(), consumers_.members.end(),
                     [&](const auto& entry) { return is_subscribed(entry.second.profile, topic); });
}

ErrorCode ConsumerGroup::check_commit(const MemberClaim& claim, bool is_transactional,
                                      std::span<const PartitionCommit> commits) {
  if (is_transactional && claim.is_outsider()) return ErrorCode::none;
  const ErrorCode error = check_member_epoch(consumers_, claim.member_id, claim.generation);
  if (error != ErrorCode::stale_member_epoch || !context_.broker.has(Rule::commit_checks_assignment_epoch))
    return error;
  const ConsumerMember& member = consumers_.members.find(claim.member_id)->second;
  const auto is_still_held = [&](const PartitionCommit& commit) {
    const TopicImage* topic = context_.broker.cluster->image().topic(commit.partition.topic);
    return topic && has_held_since(member, {topic->id, commit.partition.partition}, claim.generation);
  };
  return claim.generation < member.epoch && std::ranges::all_of(commits, is_still_held) ? ErrorCode::none : error;
}

std::optional<Timestamp> ConsumerGroup::ages_from(const std::string& topic, Timestamp committed_at) const {
  return subscribes_to(topic) ? std::nullopt : std::optional{committed_at};
}

GroupRecords ConsumerGroup::records() const { return to_records(group_.id(), consumers_); }

}  // namespace klamm::broker
