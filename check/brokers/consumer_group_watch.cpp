#include "check/brokers/consumer_group_watch.h"

#include <algorithm>
#include <chrono>

namespace klamm::brokers {

using events::GroupState;
using events::RemovalReason;
using stored::ConsumerProgress;
using stored::GroupKeyType;

GroupState ConsumerGroupWatch::Group::state() const {
  if (!exists) return GroupState::dead;
  if (members.empty()) return GroupState::empty;
  if (epoch > assignment_epoch) return GroupState::preparing_rebalance;
  const auto is_reconciled = [this](const auto& entry) {
    return entry.second.progress.state == ConsumerProgress::stable && entry.second.progress.epoch == assignment_epoch;
  };
  return std::ranges::all_of(members, is_reconciled) ? GroupState::stable : GroupState::completing_rebalance;
}

bool ConsumerGroupWatch::has(const WatchedNode& node, const std::string& group) const {
  const auto found = groups_.find({node.host.id(), group});
  return found != groups_.end() && found->second.exists;
}

ConsumerGroupWatch::Member* ConsumerGroupWatch::find_member(const WatchedNode& node, const std::string& group,
                                                            const std::string& member) {
  const auto known = groups_.find({node.host.id(), group});
  if (known == groups_.end()) return nullptr;
  const auto found = known->second.members.find(member);
  return found == known->second.members.end() ? nullptr : &found->second;
}

void ConsumerGroupWatch::note_heartbeat(const WatchedNode& node, const std::string& group, const std::string& member) {
  if (Member* known = find_member(node, group, member)) known->last_heard = node.host.now();
}

void ConsumerGroupWatch::note_leave(const WatchedNode& node, const std::string& group, const std::string& member) {
  if (Member* known = find_member(node, group, member)) known->leaves = true;
}

void ConsumerGroupWatch::forget(const WatchedNode& node, sim::Name home) {
  std::erase_if(groups_,
                [&](const auto& entry) { return entry.first.first == node.host.id() && entry.second.home == home; });
}

void ConsumerGroupWatch::read(const WatchedNode& node, sim::Name home, GroupKeyType type, const std::string& group,
                              const std::string& member, const sim::Bytes* value) {
  const Key key{node.host.id(), group};
  if (value == nullptr && !groups_.contains(key)) return;
  Group& known = groups_[key];
  known.home = home;
  changed_.insert(key);
  if (value == nullptr) {
    if (type == GroupKeyType::group_epoch) known.exists = false;
    if (type == GroupKeyType::member) known.gone.insert(known.members.extract(member));
    return;
  }
  known.exists = true;
  if (type == GroupKeyType::group_epoch) {
    known.passed_epochs.push_back(known.epoch = protocol::decode_versioned<stored::GroupEpoch>(*value).epoch);
  } else if (type == GroupKeyType::assignment_epoch) {
    known.assignment_epoch = protocol::decode_versioned<stored::GroupEpoch>(*value).epoch;
  } else {
    Member& changed = known.members.try_emplace(member, Member{.last_heard = node.host.now()}).first->second;
    if (type == GroupKeyType::member) {
      changed.profile = protocol::decode_versioned<stored::ConsumerProfile>(*value);
    } else {
      if (changed.progress.state != ConsumerProgress::must_revoke) changed.revoking_since = node.host.now();
      changed.progress = protocol::decode_versioned<ConsumerProgress>(*value);
    }
  }
}

bool ConsumerGroupWatch::hand_over(const WatchedNode& node, const std::string& group,
                                   const stored::ClassicGroup& successor) {
  const auto former = groups_.extract({node.host.id(), group});
  if (!former) return false;
  for (const auto& member : successor.members) former.mapped().gone.erase(member.id);
  publish_removals(node, group, former.mapped());
  return true;
}

void ConsumerGroupWatch::publish_removals(const WatchedNode& node, const std::string& name, const Group& group) const {
  // The coordinator counts in whole milliseconds, and from a moment before it writes.
  constexpr sim::Duration head_start = 50ms;
  using Tenths = std::chrono::duration<int64_t, std::deci>;
  for (const auto& [id, member] : group.gone) {
    const std::optional<std::string>& instance_id = member.profile.instance_id;
    const auto has_returned = [&](const auto& entry) { return entry.second.profile.instance_id == instance_id; };
    if (instance_id && std::ranges::any_of(group.members, has_returned)) continue;
    const int32_t patience_ms = member.profile.rebalance_timeout_ms;
    const bool is_late = member.progress.state == ConsumerProgress::must_revoke &&
                         node.host.now() - member.revoking_since + head_start >= sim::millis(patience_ms);
    // A group may have a session timeout of its own, so the silence itself tells it best.
    const int64_t silence_ms = sim::to_millis(std::chrono::round<Tenths>(node.host.now() - member.last_heard));
    events::MemberRemoved removed{watched_.scoped(name), node.host.intern(member.profile.client_id),
                                  RemovalReason::left, 0, events::content_hash(id)};
    if (!member.leaves) {
      removed.reason = is_late ? RemovalReason::rebalance_timeout : RemovalReason::session_timeout;
      removed.timeout_ms = is_late ? patience_ms : silence_ms;
    }
    watched_.emit(node, removed);
  }
}

void ConsumerGroupWatch::publish(const WatchedNode& node, bool loaded) {
  for (const Key& key : std::exchange(changed_, {})) {
    const auto found = groups_.find(key);
    if (found == groups_.end()) continue;
    Group& group = found->second;
    const auto tell = [&](GroupState state, int32_t epoch) {
      watched_.emit(node, events::GroupStateChanged{watched_.scoped(key.second), group.home, state, epoch,
                                                    std::ssize(group.members)});
    };
    if (!loaded) {
      publish_removals(node, key.second, group);
      for (const int32_t epoch : group.passed_epochs) {
        if (epoch < group.epoch) tell(GroupState::completing_rebalance, epoch);
      }
    }
    if (group.exists || !loaded) tell(group.state(), group.exists ? group.epoch : 0);
    group.gone.clear();
    group.passed_epochs.clear();
    if (!group.exists) groups_.erase(found);
  }
}

}  // namespace klamm::brokers
