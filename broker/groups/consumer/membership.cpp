#include "broker/groups/consumer/membership.h"

#include <algorithm>
#include <functional>

#include "broker/coordination/name_pattern.h"
#include "broker/groups/consumer/server_assignors.h"
#include "sim/defect.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::Rule;
using Progress = ConsumerMember::Progress;

// However many new patterns and topics come, a group resolves its patterns at most this often.
constexpr int64_t least_resolution_interval_ms = 10'000;

// The epoch before is still good: the answer that raised it may have been lost.
bool fits_epoch(const ConsumerMember& member, int32_t epoch, const OwnedPartitions& owned) {
  if (epoch == member.epoch) return true;
  return epoch < member.epoch && epoch == member.previous_epoch && owned &&
         std::includes(member.assigned.begin(), member.assigned.end(), owned->begin(), owned->end());
}

ErrorCode check_sender(ConsumerGroupState& group, const ConsumerHeartbeat& request, const OwnedPartitions& owned) {
  if (request.member_epoch != ConsumerMember::joining) {
    const FoundConsumer found = find_consumer(group, request.member_id, request.instance_id);
    if (found.error != ErrorCode::none) return found.error;
    return fits_epoch(found.entry->second, request.member_epoch, owned) ? ErrorCode::none
                                                                        : ErrorCode::fenced_member_epoch;
  }
  // A classic member cannot say that it is away, so it is simply replaced.
  const FoundConsumer former = find_consumer(group, {}, request.instance_id);
  const bool is_taken = former.error == ErrorCode::none && former.entry->second.epoch != ConsumerMember::away &&
                        !former.entry->second.profile.classic;
  return is_taken ? ErrorCode::unreleased_instance_id : ErrorCode::none;
}

bool has_valid_pattern(const ConsumerGroupState& group, const ConsumerHeartbeat& request) {
  const std::optional<std::string>& pattern = request.subscribed_topic_regex;
  return !pattern || pattern->empty() || group.patterns.contains(*pattern) || NamePattern::compile(*pattern);
}

ConsumerProfile updated(ConsumerProfile profile, const ConsumerHeartbeat& request, const std::string& client_id) {
  profile.client_id = client_id;
  profile.classic.reset();
  if (request.instance_id) profile.instance_id = request.instance_id;
  if (request.rack_id) profile.rack_id = request.rack_id;
  if (request.rebalance_timeout_ms != -1) profile.rebalance_timeout_ms = request.rebalance_timeout_ms;
  if (request.server_assignor) profile.assignor = request.server_assignor;
  if (request.subscribed_topic_regex) profile.pattern = *request.subscribed_topic_regex;
  if (request.subscribed_topic_names) profile.subscribe_to(*request.subscribed_topic_names);
  return profile;
}

// A pattern that has just lost its last member still counts here.
bool is_resolution_due(const ConsumerGroupState& group, const HeartbeatContext& context) {
  const std::set<std::string> patterns = subscribed_patterns(group);
  if (patterns.empty()) return false;
  if (group.patterns.empty()) return true;
  const ResolvedPattern& last = group.patterns.begin()->second;
  if (context.now <= last.resolved_at + least_resolution_interval_ms) return false;
  return !std::ranges::equal(patterns, group.patterns, {}, {}, &ConsumerGroupState::Patterns::value_type::first) ||
         last.image_offset < context.newest_topic_offset ||
         context.now > last.resolved_at + context.config.pattern_refresh_interval_ms;
}

void raise_epoch_if(bool must, ConsumerGroupState& group, const MetadataImage& image) {
  const int64_t hash = hash_of_topics(group, image);
  if (must || hash != group.topics_hash) ++group.epoch;
  group.topics_seen = group.topics_hash = hash;
}

bool is_assignment_due(const ConsumerGroupState& group, const HeartbeatContext& context) {
  const int64_t interval = context.config.assignment_interval_ms;
  return group.assigned_at == 0 || interval == 0 || context.now >= group.assigned_at + interval;
}

bool may_hold_any(const OwnedPartitions& owned, const PartitionSet& partitions) {
  return std::any_of(partitions.begin(), partitions.end(),
                     [&](const PartitionById& partition) { return !owned || owned->contains(partition); });
}

// Moves the assigned partitions that are not to be kept to those being revoked. Returns whether it must give any up.
bool revoke_unless(ConsumerMember& member, const OwnedPartitions& owned, const auto& keep) {
  for (auto next = member.assigned.begin(); next != member.assigned.end();) {
    const auto partition = next++;
    if (!keep(*partition)) member.revoking.insert(member.assigned.extract(partition));
  }
  if (may_hold_any(owned, member.revoking)) {
    member.progress = Progress::must_revoke;
  } else {
    member.revoking.clear();
  }
  return !member.revoking.empty();
}

}  // namespace

protocol::ConsumerGroupHeartbeatResponse take_heartbeat(ConsumerGroupState& group, const ConsumerHeartbeat& request,
                                                        const std::string& client_id, const HeartbeatContext& context) {
  using Response = protocol::ConsumerGroupHeartbeatResponse;
  if (!has_room(group, request.member_id, request.instance_id, context.config, context.rules))
    return {.error_code = ErrorCode::group_max_size_reached};
  const OwnedPartitions owned =
      request.topic_partitions ? OwnedPartitions{to_partition_set(*request.topic_partitions)} : std::nullopt;
  if (const ErrorCode error = check_sender(group, request, owned); error != ErrorCode::none)
    return {.error_code = error};
  if (!has_valid_pattern(group, request)) return {.error_code = ErrorCode::invalid_regular_expression};

  ConsumerMember& member = request.member_epoch == ConsumerMember::joining
                               ? seat_member(group, request.member_id, request.instance_id)
                               : group.members.at(request.member_id);
  const PartitionSet assigned_before = member.assigned;
  const ProfileChange change = set_profile(group, member, updated(member.profile, request, client_id), context);
  update_targets(group, context);
  reconcile(group, member, owned, change, context);

  Response response{.member_id = request.member_id,
                    .member_epoch = member.epoch,
                    .heartbeat_interval_ms = context.config.heartbeat_interval_ms};
  // A member sends everything again after any error, and then it is told everything again.
  const bool is_full =
      request.rebalance_timeout_ms != -1 && owned && (request.subscribed_topic_names || request.subscribed_topic_regex);
  if (is_full || member.assigned != assigned_before) {
    response.assignment = Response::Assignment{by_topic<Response::TopicPartitions>(member.assigned)};
  }
  if (change.needs_resolution) refresh_patterns(group, context);
  return response;
}

bool has_room(ConsumerGroupState& group, std::string_view member_id, std::optional<std::string_view> instance_id,
              const GroupConfig::ConsumerProtocol& config, const protocol::Rules& rules) {
  if (group.members.size() < config.max_size || group.members.contains(member_id)) return true;
  return rules.has(Rule::static_member_returns_to_full_group) && instance_id &&
         find_consumer(group, {}, instance_id).error == ErrorCode::none;
}

ConsumerMember& seat_member(ConsumerGroupState& group, const std::string& member_id,
                            std::optional<std::string_view> instance_id) {
  const FoundConsumer former = find_consumer(group, {}, instance_id);
  if (former.error != ErrorCode::none) return group.members[member_id];
  ConsumerMember returned = std::move(group.members.extract(former.entry).mapped());
  returned.epoch = returned.previous_epoch = ConsumerMember::joining;
  return group.members.insert_or_assign(member_id, std::move(returned)).first->second;
}

ProfileChange set_profile(ConsumerGroupState& group, ConsumerMember& member, ConsumerProfile profile,
                          const HeartbeatContext& context) {
  // A member that has to wait for its first target still needs an epoch above that of joining.
  if (group.epoch == 0 && context.rules.has(Rule::assignments_are_batched)) group.epoch = group.assignment_epoch = 1;
  const bool topics_changed = group.topics_seen != hash_of_topics(group, context.image);
  const bool names_changed = profile.topics != member.profile.topics;
  const bool pattern_changed = profile.pattern != member.profile.pattern;
  const bool may_change_assignor =
      profile.assignor != member.profile.assignor && context.rules.has(Rule::assignor_change_rebalances);
  const std::string assignor_before = may_change_assignor ? chosen_assignor(group, context.config) : "";
  member.profile = std::move(profile);

  const ProfileChange change{names_changed || pattern_changed, is_resolution_due(group, context)};
  if (pattern_changed) drop_unused_patterns(group);
  // A pattern that is new to the group raises the epoch only once it is resolved.
  const std::string& pattern = member.profile.pattern;
  const bool must_raise = group.epoch == 0 || names_changed ||
                          (pattern_changed && (pattern.empty() || group.patterns.contains(pattern))) ||
                          (may_change_assignor && chosen_assignor(group, context.config) != assignor_before);
  if (must_raise || topics_changed) {
    raise_epoch_if(must_raise, group, context.image);
  } else if (pattern_changed) {
    group.topics_seen = hash_of_topics(group, context.image);
  }
  return change;
}

void update_targets(ConsumerGroupState& group, const HeartbeatContext& context) {
  if (group.epoch == group.assignment_epoch || !is_assignment_due(group, context)) return;
  std::vector<Assignee> assignees;
  assignees.reserve(group.members.size());
  for (auto& [id, member] : group.members) {
    assignees.push_back({id, member.profile.instance_id, subscribed_topics(group, member.profile, context.image),
                         std::move(member.target)});
  }
  if (chosen_assignor(group, context.config) == "range") {
    assign_ranges(assignees);
  } else {
    assign_uniformly(assignees, subscribe_alike(group));
  }
  auto next = assignees.begin();
  for (auto& [id, member] : group.members) member.target = std::move((next++)->target);
  group.assignment_epoch = group.epoch;
  if (context.rules.has(Rule::assignments_are_batched)) group.assigned_at = context.now;
}

// A member first gives up what is not in its target. Only then does it enter the new epoch, and it gets each new
// partition once the last holder has let go.
void reconcile(ConsumerGroupState& group, ConsumerMember& member, const OwnedPartitions& owned, ProfileChange change,
               const HeartbeatContext& context) {
  const bool stays_put = is_reconciled(group, member) || may_hold_any(owned, member.revoking);
  if (stays_put && !change.of_subscription) return;
  const TopicSizes topics = subscribed_topics(group, member.profile, context.image);
  const auto is_of_its_topics = [&](const PartitionById& partition) { return topics.contains(partition.topic_id); };
  if (stays_put) {
    revoke_unless(member, owned, is_of_its_topics);
    return;
  }
  member.revoking.clear();
  member.previous_epoch = member.epoch;
  // The target may be older than the subscription.
  PartitionSet target = member.target;
  std::erase_if(target, std::not_fn(is_of_its_topics));
  if (revoke_unless(member, owned, [&](const PartitionById& partition) { return target.contains(partition); })) return;
  for (const PartitionById& partition : target) {
    if (is_held(group, partition)) continue;
    member.assigned.insert(partition);
    if (context.rules.has(Rule::commit_checks_assignment_epoch)) member.held_since[partition] = group.assignment_epoch;
  }
  KLAMM_ASSERT(std::includes(target.begin(), target.end(), member.assigned.begin(), member.assigned.end()));
  member.epoch = group.assignment_epoch;
  member.progress = member.assigned == target ? Progress::stable : Progress::awaits_release;
}

void refresh_patterns(ConsumerGroupState& group, const HeartbeatContext& context) {
  raise_epoch_if(resolve_patterns(group, context.image, context.image_offset, context.now), group, context.image);
}

void note_departure(ConsumerGroupState& group, const HeartbeatContext& context) {
  drop_unused_patterns(group);
  raise_epoch_if(true, group, context.image);
  if (group.members.empty() && context.rules.has(Rule::emptied_group_is_assigned_at_once)) {
    group.assignment_epoch = group.epoch;
    group.assigned_at = 0;
  }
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
  if (entry->second.epoch == epoch) return ErrorCode::none;
  return entry->second.profile.classic ? ErrorCode::illegal_generation : ErrorCode::stale_member_epoch;
}

bool is_held(const ConsumerGroupState& group, const PartitionById& partition) {
  return std::any_of(group.members.begin(), group.members.end(), [&](const auto& entry) {
    return entry.second.assigned.contains(partition) || entry.second.revoking.contains(partition);
  });
}

bool has_held_since(const ConsumerMember& member, const PartitionById& partition, int32_t epoch) {
  if (!member.assigned.contains(partition) && !member.revoking.contains(partition)) return false;
  const auto since = member.held_since.find(partition);
  return since != member.held_since.end() && since->second <= epoch;
}

std::string chosen_assignor(const ConsumerGroupState& group, const GroupConfig::ConsumerProtocol& config) {
  std::map<std::string, int> votes;
  for (const auto& [id, member] : group.members) {
    if (member.profile.assignor) ++votes[*member.profile.assignor];
  }
  const auto fewer = [](const auto& left, const auto& right) { return left.second < right.second; };
  if (!votes.empty()) return std::max_element(votes.begin(), votes.end(), fewer)->first;
  return config.assignors.empty() ? "uniform" : config.assignors.front();
}

}  // namespace klamm::broker
