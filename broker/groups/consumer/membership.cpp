#include "broker/groups/consumer/membership.h"

#include <algorithm>

#include "broker/coordination/name_pattern.h"
#include "broker/groups/consumer/server_assignors.h"
#include "sim/defect.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::Rule;
using Progress = ConsumerMember::Progress;
// What a member says it holds. It says nothing while that stays the same.
using Owned = std::optional<PartitionSet>;

// The epoch before is still good: the answer that raised it may have been lost.
bool fits_epoch(const ConsumerMember& member, int32_t epoch, const Owned& owned) {
  if (epoch == ConsumerMember::joining || epoch == member.epoch) return true;
  return epoch < member.epoch && epoch == member.previous_epoch && owned &&
         std::includes(member.assigned.begin(), member.assigned.end(), owned->begin(), owned->end());
}

FoundConsumer admit(ConsumerGroupState& group, const ConsumerHeartbeat& request, const Owned& owned) {
  if (request.member_epoch != ConsumerMember::joining) {
    FoundConsumer found = find_consumer(group, request.member_id, request.instance_id);
    if (found.error == ErrorCode::none && !fits_epoch(found.entry->second, request.member_epoch, owned)) {
      found.error = ErrorCode::fenced_member_epoch;
    }
    return found;
  }
  const FoundConsumer former = find_consumer(group, {}, request.instance_id);
  if (former.error != ErrorCode::none) return {group.members.try_emplace(request.member_id).first};
  if (former.entry->second.epoch != ConsumerMember::away) return {.error = ErrorCode::unreleased_instance_id};
  ConsumerMember returned = std::move(group.members.extract(former.entry).mapped());
  returned.epoch = returned.previous_epoch = ConsumerMember::joining;
  return {group.members.insert_or_assign(request.member_id, std::move(returned)).first};
}

// Returns whether the subscription has changed.
bool update_profile(ConsumerProfile& profile, const ConsumerHeartbeat& request, const std::string& client_id) {
  const ConsumerProfile old = profile;
  profile.client_id = client_id;
  if (request.instance_id) profile.instance_id = request.instance_id;
  if (request.rack_id) profile.rack_id = request.rack_id;
  if (request.rebalance_timeout_ms != -1) profile.rebalance_timeout_ms = request.rebalance_timeout_ms;
  if (request.server_assignor) profile.assignor = request.server_assignor;
  if (request.subscribed_topic_regex) profile.pattern = request.subscribed_topic_regex;
  if (const auto& names = request.subscribed_topic_names) {
    const std::set<std::string> sorted(names->begin(), names->end());
    profile.topics.assign(sorted.begin(), sorted.end());
  }
  return profile.topics != old.topics || profile.pattern != old.pattern;
}

int64_t hash_of_topics(const std::vector<Assignee>& members) {
  TopicSizes topics;
  for (const Assignee& member : members) topics.insert(member.topics.begin(), member.topics.end());
  constexpr uint64_t fnv_prime = 0x100000001b3;
  uint64_t hash = 0;
  for (const auto& [id, size] : topics) {
    for (const uint64_t part : {id.high, id.low, static_cast<uint64_t>(size)}) hash = (hash ^ part) * fnv_prime;
  }
  return static_cast<int64_t>(hash);
}

bool is_assignment_due(const ConsumerGroupState& group, const HeartbeatContext& context) {
  const int64_t interval = context.config.consumer.assignment_interval_ms;
  return group.assigned_at == 0 || interval == 0 || context.now >= group.assigned_at + interval;
}

void update_targets(ConsumerGroupState& group, bool wishes_changed, const HeartbeatContext& context) {
  const bool is_batched = context.rules.has(Rule::assignments_are_batched);
  // A member that has to wait for its first target still needs an epoch above that of joining.
  if (is_batched && group.epoch == 0) group.epoch = group.assignment_epoch = 1;

  std::vector<Assignee> assignees;
  assignees.reserve(group.members.size());
  for (const auto& [id, member] : group.members) {
    const std::string& rank = member.profile.instance_id ? *member.profile.instance_id : id;
    assignees.push_back({rank, subscribed_topics(member.profile, context.image), member.target});
  }
  const int64_t hash = hash_of_topics(assignees);
  // An epoch that a departure has raised already covers the topics that went with it.
  const bool topics_changed = hash != group.topics_hash && group.epoch == group.assignment_epoch;
  if (group.epoch == 0 || wishes_changed || topics_changed) ++group.epoch;
  if (group.epoch == group.assignment_epoch || !is_assignment_due(group, context)) return;

  (chosen_assignor(group, context.config) == "range" ? assign_ranges : assign_uniformly)(assignees);
  auto next = assignees.begin();
  for (auto& [id, member] : group.members) member.target = std::move((next++)->target);
  group.assignment_epoch = group.epoch;
  group.topics_hash = hash;
  if (is_batched) group.assigned_at = context.now;
}

bool may_hold_any(const Owned& owned, const PartitionSet& partitions) {
  return std::any_of(partitions.begin(), partitions.end(),
                     [&](const PartitionById& partition) { return !owned || owned->contains(partition); });
}

bool is_held(const ConsumerGroupState& group, const PartitionById& partition) {
  return std::any_of(group.members.begin(), group.members.end(), [&](const auto& entry) {
    return entry.second.assigned.contains(partition) || entry.second.revoking.contains(partition);
  });
}

// Moves the assigned partitions that are not to be kept to those being revoked.
void revoke_unless(ConsumerMember& member, const auto& keep) {
  for (auto next = member.assigned.begin(); next != member.assigned.end();) {
    const auto partition = next++;
    if (!keep(*partition)) member.revoking.insert(member.assigned.extract(partition));
  }
}

// A member first gives up what is not in its target. Only then does it enter the new epoch, and it gets each new
// partition once the last holder has let go.
void reconcile(ConsumerGroupState& group, ConsumerMember& member, const Owned& owned, const HeartbeatContext& context) {
  const TopicSizes topics = subscribed_topics(member.profile, context.image);
  if (may_hold_any(owned, member.revoking)) {
    revoke_unless(member, [&](const PartitionById& partition) { return topics.contains(partition.topic_id); });
    return;
  }
  member.revoking.clear();
  member.previous_epoch = member.epoch;
  // The target may be older than the subscription.
  PartitionSet target = member.target;
  std::erase_if(target, [&](const PartitionById& partition) { return !topics.contains(partition.topic_id); });
  revoke_unless(member, [&](const PartitionById& partition) { return target.contains(partition); });
  if (may_hold_any(owned, member.revoking)) {
    member.progress = Progress::must_revoke;
    return;
  }
  member.revoking.clear();
  for (const PartitionById& partition : target) {
    if (is_held(group, partition)) continue;
    member.assigned.insert(partition);
    if (context.rules.has(Rule::commit_checks_assignment_epoch)) member.held_since[partition] = group.assignment_epoch;
  }
  KLAMM_ASSERT(std::includes(target.begin(), target.end(), member.assigned.begin(), member.assigned.end()));
  member.epoch = group.assignment_epoch;
  member.progress = member.assigned == target ? Progress::stable : Progress::awaits_release;
}

bool has_room(ConsumerGroupState& group, const ConsumerHeartbeat& request, const HeartbeatContext& context) {
  if (group.members.size() < context.config.consumer.max_size || group.members.contains(request.member_id)) return true;
  return context.rules.has(Rule::static_member_returns_to_full_group) && request.instance_id &&
         find_consumer(group, {}, request.instance_id).error == ErrorCode::none;
}

}  // namespace

protocol::ConsumerGroupHeartbeatResponse take_heartbeat(ConsumerGroupState& group, const ConsumerHeartbeat& request,
                                                        const std::string& client_id, const HeartbeatContext& context) {
  using Response = protocol::ConsumerGroupHeartbeatResponse;
  const GroupConfig& config = context.config;
  if (!has_room(group, request, context)) return {.error_code = ErrorCode::group_max_size_reached};
  const Owned owned = request.topic_partitions ? Owned{to_partition_set(*request.topic_partitions)} : std::nullopt;
  const FoundConsumer found = admit(group, request, owned);
  if (found.error != ErrorCode::none) return {.error_code = found.error};
  if (request.subscribed_topic_regex && !NamePattern::compile(*request.subscribed_topic_regex)) {
    return {.error_code = ErrorCode::invalid_regular_expression};
  }

  ConsumerMember& member = found.entry->second;
  const PartitionSet assigned_before = member.assigned;
  const std::string assignor_before = chosen_assignor(group, config);
  const bool subscription_changed = update_profile(member.profile, request, client_id);
  const bool assignor_changed =
      context.rules.has(Rule::assignor_change_rebalances) && chosen_assignor(group, config) != assignor_before;
  update_targets(group, subscription_changed || assignor_changed, context);
  if (subscription_changed || !is_reconciled(group, member)) reconcile(group, member, owned, context);

  Response response{.member_id = request.member_id,
                    .member_epoch = member.epoch,
                    .heartbeat_interval_ms = config.consumer.heartbeat_interval_ms};
  // A member sends everything again after any error, and then it is told everything again.
  const bool is_full =
      request.rebalance_timeout_ms != -1 && owned && (request.subscribed_topic_names || request.subscribed_topic_regex);
  if (is_full || member.assigned != assigned_before) {
    response.assignment = Response::Assignment{by_topic<Response::TopicPartitions>(member.assigned)};
  }
  return response;
}

FoundConsumer find_consumer(ConsumerGroupState& group, std::string_view member_id,
                            std::optional<std::string_view> instance_id) {
  const auto has_instance_id = [&](const auto& entry) { return entry.second.profile.instance_id == instance_id; };
  const auto entry = instance_id ? std::find_if(group.members.begin(), group.members.end(), has_instance_id)
                                 : group.members.find(member_id);
  if (entry == group.members.end()) return {entry, ErrorCode::unknown_member_id};
  return {entry, member_id.empty() || entry->first == member_id ? ErrorCode::none : ErrorCode::fenced_instance_id};
}

ErrorCode check_member_epoch(const ConsumerGroupState& group, std::string_view member_id, int32_t epoch) {
  const auto entry = group.members.find(member_id);
  if (entry == group.members.end()) return ErrorCode::unknown_member_id;
  return entry->second.epoch == epoch ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

bool has_held_since(const ConsumerMember& member, const PartitionById& partition, int32_t epoch) {
  if (!member.assigned.contains(partition) && !member.revoking.contains(partition)) return false;
  const auto since = member.held_since.find(partition);
  return since != member.held_since.end() && since->second <= epoch;
}

std::string chosen_assignor(const ConsumerGroupState& group, const GroupConfig& config) {
  std::map<std::string, int> votes;
  for (const auto& [id, member] : group.members) {
    if (member.profile.assignor) ++votes[*member.profile.assignor];
  }
  const auto fewer = [](const auto& left, const auto& right) { return left.second < right.second; };
  if (!votes.empty()) return std::max_element(votes.begin(), votes.end(), fewer)->first;
  return config.consumer.assignors.empty() ? "uniform" : config.consumer.assignors.front();
}

}  // namespace klamm::broker
