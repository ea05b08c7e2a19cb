// Members, epochs and targets.
#include "broker/groups/share/share_group.h"

#include <algorithm>

#include "broker/groups/group_coordinator.h"
#include "broker/groups/share/simple_assignor.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/events/common.h"

namespace klamm::broker {

using namespace protocol;

ShareGroup::Lookup ShareGroup::find(Broker& broker, const std::string& group_id, bool may_create) {
  const auto [group, error] = broker.groups->find(group_id);
  if (error != ErrorCode::none) return {.error = error};
  if (!group && may_create) return {&broker.groups->find_or_create(group_id).group->switch_to<ShareGroup>()};
  ShareGroup* share_group = group ? group->as<ShareGroup>() : nullptr;
  return {share_group, share_group ? ErrorCode::none : ErrorCode::group_id_not_found};
}

ShareGroup::ShareGroup(Group& group)
    : GroupProtocol(group), broker_(group.context().broker), settings_(broker_, group.id()) {
  if (broker_.has(Rule::assignments_are_batched)) stored_.epoch = stored_.assignment_epoch = 1;
}

void ShareGroup::restore(const GroupRecords& records) {
  stored_ = from_share_records(records);
  for (const auto& [member_id, member] : stored_.members) renew_session(member_id);
  if (stored_.partitions) {
    for (const PartitionById& partition : stored_.partitions->initializing)
      initializing_since_[partition.topic_id] = broker_.host.now();
  }
  update_state();
}

Deferred<ShareGroupHeartbeatResponse> ShareGroup::heartbeat(const Heartbeat& request, const std::string& client_id) {
  Deferred<ShareGroupHeartbeatResponse> answer{broker_.host};
  if (const ErrorCode error = check_member(request); error != ErrorCode::none) {
    answer.give({.error_code = error});
    return answer;
  }
  ShareGroupHeartbeatResponse response{.member_id = request.member_id, .member_epoch = request.member_epoch};
  Initialization missing;
  if (request.member_epoch == ShareMember::leaving) {
    remove_member(request.member_id);
  } else {
    response = keep_member(request, client_id);
    missing = missing_states();
    begin_initializing(missing);
  }
  update_state();
  group_.store_records([&broker = broker_, answer, response, missing](ErrorCode error) {
    answer.give(error == ErrorCode::none ? response : ShareGroupHeartbeatResponse{.error_code = error});
    if (!missing.topics.empty()) initialize(broker, missing, error);
  });
  return answer;
}

ErrorCode ShareGroup::check_member(const Heartbeat& request) const {
  const int32_t epoch = request.member_epoch;
  const auto found = stored_.members.find(request.member_id);
  if (found == stored_.members.end()) {
    const bool is_full = std::ssize(stored_.members) >= broker_.config.settings.integer("group.share.max.size");
    if (is_full && epoch != ShareMember::leaving) return ErrorCode::group_max_size_reached;
    return epoch == ShareMember::joining ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  // A member that missed one answer is still in the epoch before.
  const bool is_current = epoch == found->second.epoch || epoch == found->second.previous_epoch;
  return epoch <= ShareMember::joining || is_current ? ErrorCode::none : ErrorCode::fenced_member_epoch;
}

ShareGroupHeartbeatResponse ShareGroup::keep_member(const Heartbeat& request, const std::string& client_id) {
  ShareMember& member = stored_.members[request.member_id];
  ShareProfile& profile = member.profile;
  profile.client_id = client_id;
  if (request.rack_id) profile.rack_id = request.rack_id;
  bool subscription_changed = false;
  if (request.subscribed_topic_names) {
    const std::set<std::string> names(request.subscribed_topic_names->begin(), request.subscribed_topic_names->end());
    subscription_changed = !std::ranges::equal(names, profile.topics);
    profile.topics.assign(names.begin(), names.end());
  }
  update_targets(subscription_changed);

  if (member.epoch != stored_.assignment_epoch)
    member.previous_epoch = std::exchange(member.epoch, stored_.assignment_epoch);
  const PartitionSet before = std::exchange(member.assigned, member.target);
  // The target can be older than the subscription.
  std::erase_if(member.assigned, [&](const PartitionById& partition) {
    const TopicImage* topic = broker_.cluster->image().topic(partition.topic_id);
    return !topic || !std::ranges::binary_search(profile.topics, topic->name);
  });
  renew_session(request.member_id);

  ShareGroupHeartbeatResponse response{.member_id = request.member_id,
                                       .member_epoch = member.epoch,
                                       .heartbeat_interval_ms = settings_.now().heartbeat_interval_ms};
  if (request.subscribed_topic_names || member.assigned != before) {
    response.assignment.emplace().topic_partitions =
        by_topic<ShareGroupHeartbeatResponse::TopicPartitions>(member.assigned);
  }
  return response;
}

void ShareGroup::update_targets(bool subscription_changed) {
  const bool is_batched = broker_.has(Rule::assignments_are_batched);
  const bool awaits_assignment = is_batched && stored_.assignment_epoch < stored_.epoch;
  const int64_t hash = hash_topics();
  if (subscription_changed || hash != stored_.topics_hash || (!awaits_assignment && has_unassigned_partitions()))
    ++stored_.epoch;
  stored_.topics_hash = hash;
  if (stored_.assignment_epoch >= stored_.epoch) return;

  const Timestamp now = broker_.host.calendar_ms();
  const int64_t interval = is_batched ? settings_.now().assignment_interval_ms : 0;
  if (interval > 0 && stored_.assigned_at != 0 && now < stored_.assigned_at + interval) return;
  assign_simply(stored_, broker_.cluster->image());
  stored_.assignment_epoch = stored_.epoch;
  if (is_batched) stored_.assigned_at = now;
  KLAMM_ASSERT(!has_unassigned_partitions());
}

bool ShareGroup::has_unassigned_partitions() const {
  PartitionSet unassigned = assignable_partitions(stored_, subscribed_names(stored_), broker_.cluster->image());
  for (const auto& [member_id, member] : stored_.members) {
    for (const PartitionById& partition : member.target) unassigned.erase(partition);
  }
  return !unassigned.empty();
}

int64_t ShareGroup::hash_topics() const {
  std::string shape;
  for (const std::string& name : subscribed_names(stored_)) {
    if (const TopicImage* topic = broker_.cluster->image().topic(name))
      shape += fmt::format("{}:{},", to_string(topic->id), topic->partitions.size());
  }
  return shape.empty() ? 0 : events::content_hash(shape);
}

void ShareGroup::renew_session(const std::string& member_id) {
  Alarm& session = sessions_.try_emplace(member_id, broker_.host, group_.context().bell).first->second;
  session.arm(settings_.now().session_timeout, sim::TimerKind::timeout);
}

// The records that it holds are no business of this coordinator: they stay locked.
void ShareGroup::remove_member(const std::string& member_id) {
  stored_.members.erase(member_id);
  sessions_.erase(member_id);
  ++stored_.epoch;
  stored_.topics_hash = hash_topics();
}

void ShareGroup::hear_alarms() {
  std::vector<std::string> silent;
  for (auto& [member_id, session] : sessions_) {
    if (session.hear()) silent.push_back(member_id);
  }
  if (silent.empty()) return;
  for (const std::string& member_id : silent) remove_member(member_id);
  update_state();
  group_.store_records();
}

void ShareGroup::update_state() {
  KLAMM_ASSERT(sessions_.size() == stored_.members.size());
  KLAMM_ASSERT(stored_.epoch >= generation_);
  generation_ = stored_.epoch;
  state_ = stored_.members.empty() ? GroupState::empty : GroupState::stable;
}

}  // namespace klamm::broker
