// The members of a consumer group that speak the classic protocol, and the way back once only they are left.
#include <algorithm>

#include "broker/groups/classic/classic_group.h"
#include "broker/groups/consumer/classic_forms.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/codec.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr std::string_view consumer_protocol_type = "consumer";

std::optional<ConsumerProtocolSubscription> subscription_of(const JoinGroupRequest& request) {
  try {
    return decode_versioned<ConsumerProtocolSubscription>(request.protocols.front().metadata);
  } catch (const MalformedMessage&) {
    return std::nullopt;
  }
}

}  // namespace

ErrorCode ConsumerGroup::check_join(const JoinGroupRequest& request) {
  const Broker& broker = context_.broker;
  if (!config_.may_upgrade && !config_.may_downgrade && broker.has(Rule::classic_join_needs_migration))
    return ErrorCode::inconsistent_group_protocol;
  if (!has_room(consumers_, request.member_id, request.group_instance_id, config_, broker.config.rules))
    return ErrorCode::group_max_size_reached;
  if (request.protocol_type != consumer_protocol_type ||
      std::ranges::none_of(request.protocols, [&](const auto& offer) { return all_support(offer.name); }))
    return ErrorCode::inconsistent_group_protocol;
  // A dynamic member gets in under any id that it names.
  if (request.member_id.empty() || !request.group_instance_id) return ErrorCode::none;
  return find_consumer(consumers_, request.member_id, request.group_instance_id).error;
}

void ConsumerGroup::join(const JoinGroupRequest& request, const std::string& client_id, int16_t version,
                         const JoinAnswer& answer) {
  if (const ErrorCode error = check_join(request); error != ErrorCode::none) return answer.give(join_error(error));
  const bool has_id = !request.member_id.empty();
  const std::optional<std::string>& instance_id = request.group_instance_id;
  const std::string member_id = has_id ? request.member_id : to_string(random_uuid(context_.broker.host.random()));
  if (!has_id && !instance_id && version >= first_join_needing_id)
    return answer.give(join_error(ErrorCode::member_id_required, member_id));
  const std::optional<ConsumerProtocolSubscription> subscription = subscription_of(request);
  if (!subscription) return answer.give(join_error(ErrorCode::unknown_server_error));

  if (const std::optional<Replaced> replaced = live_holder_of(instance_id, member_id))
    group_.publish_removal(replaced->member_id, replaced->client_id, RemovalReason::replaced, 0);
  const HeartbeatContext context = surroundings();
  const int32_t epoch_before = consumers_.epoch;
  ConsumerMember& member = has_id ? consumers_.members[member_id] : seat_member(consumers_, member_id, instance_id);
  const bool replaces_consumer = instance_id && member.profile.instance_id && !member.profile.classic;
  ConsumerProfile profile = classic_profile(member.profile, client_id, terms_of(request), *subscription);
  if (instance_id) profile.instance_id = instance_id;
  const ProfileChange change = set_profile(consumers_, member, std::move(profile), context);

  const bool turns_classic = replaces_consumer && may_downgrade();
  if (!turns_classic) update_targets(consumers_, context);
  const bool must_rebalance = turns_classic && (context.rules.has(Rule::assignments_are_batched)
                                                    ? consumers_.assignment_epoch < consumers_.epoch
                                                    : change.of_subscription);
  if (!must_rebalance)
    reconcile(consumers_, member, partitions_named(subscription->owned_partitions, context.image), change, context);

  // It names no leader, so that no member assigns.
  JoinGroupResponse response;
  response.member_id = member_id;
  response.generation_id = member.epoch;
  response.protocol_type = consumer_protocol_type;
  response.protocol_name = request.protocols.front().name;
  Stored stored = [weak = weak_from_this(), answer, response](ErrorCode error) {
    if (error != ErrorCode::none) return answer.give(join_error(error));
    if (const auto self = weak.lock()) self->renew_classic_session(response.member_id);
    answer.give(response);
  };
  if (turns_classic) return downgrade(epoch_before, must_rebalance, std::move(stored));

  if (change.needs_resolution) refresh_patterns(consumers_, context);
  renew_classic_session(member_id);
  Alarms& alarms = alarms_of(member_id);
  alarms.revocation.cancel();
  alarms.join.cancel();
  alarms.owes_join = false;
  alarms.sync.arm(sim::millis(member.profile.rebalance_timeout_ms));
  update_state();
  store(std::move(stored));
}

void ConsumerGroup::sync(const SyncGroupRequest& request, const SyncAnswer& answer) {
  const FoundConsumer found = find_classic({request.member_id, request.group_instance_id, request.generation_id});
  if (found.error != ErrorCode::none) return answer.give(sync_error(found.error));
  const ConsumerMember& member = found.entry->second;
  const ClassicTerms::Offer& offer = member.profile.classic->protocols.front();
  if ((request.protocol_type && request.protocol_type != consumer_protocol_type) ||
      (request.protocol_name && request.protocol_name != offer.name))
    return answer.give(sync_error(ErrorCode::inconsistent_group_protocol));
  // One that has partitions to give up learns of that from this answer.
  if (is_behind(member) && member.progress != ConsumerMember::Progress::must_revoke) {
    await_join(request.member_id);
    return answer.give(sync_error(ErrorCode::rebalance_in_progress));
  }
  SyncGroupResponse response;
  response.protocol_type = request.protocol_type;
  response.protocol_name = request.protocol_name;
  response.assignment =
      encode_assignment(classic_assignment(member.assigned, context_.broker.cluster->image()), offer.subscription);
  store([weak = weak_from_this(), answer, response, member_id = request.member_id](ErrorCode error) {
    if (error != ErrorCode::none) return answer.give(sync_error(error));
    if (const auto self = weak.lock(); self && self->alarms_.contains(member_id)) {
      self->alarms_of(member_id).sync.cancel();
      self->renew_classic_session(member_id);
    }
    answer.give(response);
  });
}

ErrorCode ConsumerGroup::heartbeat(const MemberClaim& claim) {
  const FoundConsumer found = find_classic(claim);
  if (found.error != ErrorCode::none) return found.error;
  const ConsumerMember& member = found.entry->second;
  renew_classic_session(found.entry->first);
  // It is called back for new partitions only once all of them are free.
  const auto is_ready = [&](const PartitionById& partition) {
    return member.assigned.contains(partition) || !is_held(consumers_, partition);
  };
  const bool must_join =
      is_behind(member) || member.progress == ConsumerMember::Progress::must_revoke ||
      (member.progress == ConsumerMember::Progress::awaits_release && std::ranges::all_of(member.target, is_ready));
  if (!must_join) return ErrorCode::none;
  await_join(found.entry->first);
  return ErrorCode::rebalance_in_progress;
}

FoundConsumer ConsumerGroup::find_classic(const MemberClaim& claim) {
  const FoundConsumer found = find_consumer(consumers_, claim.member_id, claim.instance_id);
  if (found.error != ErrorCode::none) return found;
  const auto& [member_id, member] = *found.entry;
  if (member_id != claim.member_id) return {.error = ErrorCode::fenced_instance_id};
  if (!member.profile.classic) return {.error = ErrorCode::unknown_member_id};
  return {found.entry, member.epoch == claim.generation ? ErrorCode::none : ErrorCode::illegal_generation};
}

bool ConsumerGroup::all_support(std::string_view protocol_name) const {
  return std::ranges::all_of(consumers_.members, [&](const auto& entry) {
    const std::optional<ClassicTerms>& terms = entry.second.profile.classic;
    return !terms || std::ranges::count(terms->protocols, protocol_name, &ClassicTerms::Offer::name) > 0;
  });
}

// Where targets wait for their interval, to join before they are computed would be in vain.
bool ConsumerGroup::is_behind(const ConsumerMember& member) const {
  return member.epoch <
         (context_.broker.has(Rule::assignments_are_batched) ? consumers_.assignment_epoch : consumers_.epoch);
}

void ConsumerGroup::await_join(const std::string& member_id) {
  Alarms& alarms = alarms_of(member_id);
  if (!std::exchange(alarms.owes_join, true))
    alarms.join.arm(sim::millis(consumers_.members.at(member_id).profile.rebalance_timeout_ms));
}

void ConsumerGroup::renew_classic_session(const std::string& member_id) {
  const auto member = consumers_.members.find(member_id);
  if (member != consumers_.members.end() && member->second.profile.classic)
    alarms_of(member_id).renew_session(sim::millis(member->second.profile.classic->session_timeout_ms));
}

bool ConsumerGroup::may_downgrade() const {
  const ConsumerGroupState::Members& members = consumers_.members;
  if (!config_.may_downgrade || members.empty() || members.size() > context_.config.max_size) return false;
  const auto is_classic = [](const auto& entry) { return entry.second.profile.classic.has_value(); };
  return std::ranges::all_of(members, is_classic) &&
         std::ranges::any_of(members.begin()->second.profile.classic->protocols,
                             [&](const ClassicTerms::Offer& offer) { return all_support(offer.name); });
}

// Each member is taken to hold its target.
void ConsumerGroup::downgrade(int32_t generation, bool must_rebalance, Stored stored) {
  const auto self = shared_from_this();
  std::vector<Heir> heirs;
  heirs.reserve(consumers_.members.size());
  for (const auto& [member_id, member] : consumers_.members) {
    heirs.push_back({member_id, member.profile.instance_id, member.profile.client_id, join_terms(member.profile),
                     classic_assignment(member.target, context_.broker.cluster->image())});
  }
  group_.convert_to<ClassicGroup>().inherit(generation, heirs, must_rebalance, std::move(stored));
}

}  // namespace klamm::broker
