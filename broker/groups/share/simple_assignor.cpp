#include "broker/groups/share/simple_assignor.h"

#include <algorithm>

namespace klamm::broker {
namespace {

struct Sharer {
  ShareMember* member;
  PartitionSet had;  // its last target
  size_t room = 0;
};

size_t divide_up(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

void share_out(const PartitionSet& partitions, const std::vector<Sharer*>& sharers) {
  if (partitions.empty()) return;
  const size_t count = sharers.size();
  const size_t sharing = divide_up(count, partitions.size());
  const size_t places = sharing * partitions.size();
  std::map<PartitionById, size_t> holders;
  const auto give = [&](Sharer& sharer, const PartitionById& partition) {
    if (sharer.room == 0 || holders[partition] == sharing || !sharer.member->target.insert(partition).second) return;
    --sharer.room;
    ++holders[partition];
  };
  for (size_t index = 0; index < count; ++index) {
    Sharer& sharer = *sharers[index];
    sharer.room = divide_up(places * (index + 1), count) - divide_up(places * index, count);
    for (const PartitionById& partition : sharer.had) {
      if (partitions.contains(partition)) give(sharer, partition);
    }
  }
  size_t turn = 0;
  for (const PartitionById& partition : partitions) {
    for (size_t asked = 0; asked < count && holders[partition] < sharing; ++asked)
      give(*sharers[turn++ % count], partition);
  }
}

}  // namespace

PartitionSet assignable_partitions(const ShareGroupState& group, const std::set<std::string>& topics,
                                   const MetadataImage& image) {
  PartitionSet assignable;
  if (!group.partitions) return assignable;
  for (const PartitionById& partition : group.partitions->initialized) {
    const TopicImage* topic = image.topic(partition.topic_id);
    if (topic && topic->partition(partition.index) && topics.contains(topic->name))
      assignable.insert(assignable.end(), partition);
  }
  return assignable;
}

std::set<std::string> subscribed_names(const ShareGroupState& group) {
  std::set<std::string> names;
  for (const auto& [member_id, member] : group.members)
    names.insert(member.profile.topics.begin(), member.profile.topics.end());
  return names;
}

void assign_simply(ShareGroupState& group, const MetadataImage& image) {
  std::vector<Sharer> all;
  all.reserve(group.members.size());
  for (auto& [member_id, member] : group.members) all.push_back({&member, std::exchange(member.target, {})});
  const auto share_topics = [&](const std::set<std::string>& topics) {
    std::vector<Sharer*> subscribers;
    for (Sharer& sharer : all) {
      if (std::ranges::includes(sharer.member->profile.topics, topics)) subscribers.push_back(&sharer);
    }
    if (!subscribers.empty()) share_out(assignable_partitions(group, topics, image), subscribers);
  };
  const std::set<std::string> names = subscribed_names(group);
  if (std::ranges::all_of(all, [&](const Sharer& one) { return one.member->profile.topics.size() == names.size(); }))
    return share_topics(names);
  for (const std::string& name : names) share_topics({name});
}

}  // namespace klamm::broker
