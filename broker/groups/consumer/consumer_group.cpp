#include "broker/groups/consumer/consumer_group.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "broker/groups/consumer/consumer_records.h"
#include "broker/groups/consumer/subscriptions.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using namespace protocol;

namespace {

auto once_stored(const ConsumerAnswer& answer, ConsumerGroupHeartbeatResponse response) {
  return [answer, response = std::move(response)](ErrorCode error) {
    answer.give(error == ErrorCode::none ? response : ConsumerGroupHeartbeatResponse{.error_code = error});
  };
}

// All that a heartbeat can change, other than its own member.
auto group_wide_part(const ConsumerGroupState& group) {
  const Timestamp resolved_at = group.patterns.empty() ? 0 : group.patterns.begin()->second.resolved_at;
  return std::tuple{group.epoch, group.assignment_epoch, group.members.size(), resolved_at};
}

}  // namespace

ConsumerGroup::ConsumerGroup(Group& group)
    : GroupProtocol(group), context_(group.context()), config_(context_.config.consumer) {}

// As in Kafka, a classic member too gets the group's session timeout, until it is next heard from.
void ConsumerGroup::restore(const GroupRecords& records) {
  consumers_ = from_records(records);
  const sim::Duration session_timeout = surroundings().config.session_timeout;
  for (const auto& [member_id, member] : consumers_.members) {
    Alarms& alarms = alarms_of(member_id);
    alarms.renew_session(session_timeout);
    if (!member.revoking.empty()) alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  update_state();
}

void ConsumerGroup::inherit(ConsumerGroupState consumers) {
  consumers_ = std::move(consumers);
  for (const auto& [member_id, member] : consumers_.members) renew_classic_session(member_id);
  update_state();
}

HeartbeatContext ConsumerGroup::surroundings() {
  const Broker& broker = context_.broker;
  const MetadataImage& image = broker.cluster->image();
  const auto own = image.group_configs().find(group_.id());
  if (own == image.group_configs().end() ? !own_settings_.empty() : own->second != own_settings_) {
    own_settings_ = own == image.group_configs().end() ? ConfigMap{} : own->second;
    const Settings settings = image.group_settings(group_.id(), broker.config.settings);
    config_.session_timeout = settings.duration("consumer.session.timeout.ms");
    config_.heartbeat_interval_ms = static_cast<int32_t>(settings.integer("consumer.heartbeat.interval.ms"));
    config_.assignment_interval_ms = settings.integer("consumer.assignment.interval.ms");
  }
  return {config_,
          broker.config.rules,
          image,
          broker.cluster->image_offset(),
          context_.newest_topic_offset,
          broker.host.calendar_ms()};
}

void ConsumerGroup::heartbeat(const ConsumerHeartbeat& request, const std::string& client_id,
                              const ConsumerAnswer& answer) {
  if (request.member_epoch < 0) return take_farewell(request, answer);
  ConsumerGroupHeartbeatResponse response = keep_member(request, client_id);
  if (response.error_code != ErrorCode::none) return answer.give(std::move(response));
  store(once_stored(answer, std::move(response)));
}

ConsumerGroupHeartbeatResponse ConsumerGroup::keep_member(const ConsumerHeartbeat& request,
                                                          const std::string& client_id) {
  const auto known = consumers_.members.find(request.member_id);
  const ConsumerMember before = known == consumers_.members.end() ? ConsumerMember{} : known->second;
  const auto group_before = group_wide_part(consumers_);
  const std::optional<Replaced> replaced = live_holder_of(request.instance_id, request.member_id);
  ConsumerGroupHeartbeatResponse response = take_heartbeat(consumers_, request, client_id, surroundings());
  if (response.error_code != ErrorCode::none) return response;

  KLAMM_ASSERT(consumers_.assignment_epoch <= consumers_.epoch);
  KLAMM_ASSERT(consumers_.epoch >= generation_);
  if (replaced) group_.publish_removal(replaced->member_id, replaced->client_id, RemovalReason::replaced, 0);
  const ConsumerMember& member = consumers_.members.at(request.member_id);
  Alarms& alarms = alarms_of(request.member_id);
  alarms.renew_session(config_.session_timeout);
  if (member.revoking.empty()) {
    alarms.revocation.cancel();
  } else if (member.revoking != before.revoking) {
    alarms.revocation.arm(sim::millis(member.profile.rebalance_timeout_ms));
  }
  if (member != before || group_wide_part(consumers_) != group_before) update_state();
  return response;
}

void ConsumerGroup::take_farewell(const ConsumerHeartbeat& request, const ConsumerAnswer& answer) {
  const FoundConsumer found = find_consumer(consumers_, request.member_id, request.instance_id);
  if (found.error != ErrorCode::none) return answer.give({.error_code = found.error});
  Stored stored = once_stored(answer, {.member_id = request.member_id, .member_epoch = request.member_epoch});
  if (request.member_epoch != ConsumerMember::away) {
    remove_member(found.entry, RemovalReason::left, 0);
    return close_ranks(std::move(stored));
  }
  // It keeps its partitions until its session ends.
  ConsumerMember& member = found.entry->second;
  member.epoch = ConsumerMember::away;
  member.revoking.clear();
  // Whoever comes back has had them from the start.
  for (auto& [partition, since] : member.held_since) since = ConsumerMember::joining;
  alarms_of(found.entry->first).revocation.cancel();
  update_state();
  store(std::move(stored));
}

ErrorCode ConsumerGroup::leave(const MemberClaim& claim) { return leave_together({&claim, 1}).front(); }

std::vector<ErrorCode> ConsumerGroup::leave_together(std::span<const MemberClaim> claims) {
  std::vector<ErrorCode> errors;
  errors.reserve(claims.size());
  std::set<std::string> leaving;
  for (const MemberClaim& claim : claims) {
    const FoundConsumer found = find_consumer(consumers_, claim.member_id, claim.instance_id);
    errors.push_back(found.error);
    if (found.error == ErrorCode::none) leaving.insert(found.entry->first);
  }
  for (const std::string& member_id : leaving)
    remove_member(consumers_.members.find(member_id), RemovalReason::left, 0);
  if (!leaving.empty()) close_ranks([](ErrorCode /*error*/) {});
  return errors;
}

void ConsumerGroup::hear_alarms() {
  const auto self = shared_from_this();
  for (auto next = consumers_.members.begin(); next != consumers_.members.end() && &group_.protocol() == this;) {
    const auto member = next++;
    Alarms& alarms = alarms_of(member->first);
    if (alarms.session.hear()) {
      remove_member(member, RemovalReason::session_timeout, sim::to_millis(alarms.session_timeout));
    } else if (alarms.revocation.hear() || alarms.join.hear() || alarms.sync.hear()) {
      remove_member(member, RemovalReason::rebalance_timeout, member->second.profile.rebalance_timeout_ms);
    } else {
      continue;
    }
    close_ranks([](ErrorCode /*error*/) {});
  }
}

// The member that a successor with this instance id would fence. One that is away has nothing to lose.
std::optional<ConsumerGroup::Replaced> ConsumerGroup::live_holder_of(const std::optional<std::string>& instance_id,
                                                                     std::string_view successor_id) {
  const FoundConsumer found = find_consumer(consumers_, successor_id, instance_id);
  if (found.error != ErrorCode::fenced_instance_id || found.entry->second.epoch == ConsumerMember::away)
    return std::nullopt;
  return Replaced{found.entry->first, found.entry->second.profile.client_id};
}

void ConsumerGroup::remove_member(ConsumerGroupState::Members::iterator member, RemovalReason reason,
                                  int64_t timeout_ms) {
  group_.publish_removal(member->first, member->second.profile.client_id, reason, timeout_ms);
  consumers_.members.erase(member);
}

// After members were removed.
void ConsumerGroup::close_ranks(Stored stored) {
  if (may_downgrade()) return downgrade(consumers_.epoch, true, std::move(stored));
  note_departure(consumers_, surroundings());
  update_state();
  store(std::move(stored));
}

void ConsumerGroup::store(Stored stored) {
  if (changes_stored_ == changes_) return stored(ErrorCode::none);
  group_.store_records([weak = weak_from_this(), changes = changes_, stored = std::move(stored)](ErrorCode error) {
    if (const auto self = weak.lock(); self && error == ErrorCode::none) self->changes_stored_ = changes;
    stored(error);
  });
}

ConsumerGroup::Alarms& ConsumerGroup::alarms_of(const std::string& member_id) {
  return alarms_.try_emplace(member_id, context_.broker.host, context_.bell).first->second;
}

// After any change. Events know the classic states only: Assigning and Reconciling go by the names of the two phases of
// a rebalance.
void ConsumerGroup::update_state() {
  ++changes_;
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

bool ConsumerGroup::subscribes_to(const std::string& topic) const { return is_subscribed(consumers_, topic); }

ErrorCode ConsumerGroup::check_commit(const MemberClaim& claim, bool is_transactional,
                                      std::span<const PartitionCommit> commits) {
  if (is_transactional && claim.is_outsider()) return ErrorCode::none;
  const ErrorCode error = check_member_epoch(consumers_, claim.member_id, claim.generation);
  const bool is_in_other_epoch = error == ErrorCode::stale_member_epoch || error == ErrorCode::illegal_generation;
  if (!is_in_other_epoch || !context_.broker.has(Rule::commit_checks_assignment_epoch)) return error;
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
