#include "broker/groups/consumer/server_assignors.h"

#include <algorithm>

namespace klamm::broker {
namespace {

TopicSizes all_topics(const std::vector<Assignee>& members) {
  TopicSizes topics;
  for (const Assignee& member : members) topics.insert(member.topics.begin(), member.topics.end());
  return topics;
}

// The topic must have a subscriber.
Assignee& least_loaded(std::vector<Assignee>& members, const Uuid& topic_id) {
  const auto load = [&](const Assignee& member) {
    return member.topics.contains(topic_id) ? member.target.size() : SIZE_MAX;
  };
  return *std::min_element(members.begin(), members.end(),
                           [&](const Assignee& left, const Assignee& right) { return load(left) < load(right); });
}

// Takes a partition from the most loaded member that has one which another could carry with less.
bool move_one(std::vector<Assignee>& members) {
  Assignee* from = nullptr;
  Assignee* to = nullptr;
  PartitionById moved;
  for (Assignee& member : members) {
    if (from && member.target.size() <= from->target.size()) continue;
    for (const auto& [topic_id, size] : member.topics) {
      const auto held = member.target.lower_bound({topic_id, 0});
      if (held == member.target.end() || held->topic_id != topic_id) continue;
      Assignee& taker = least_loaded(members, topic_id);
      if (taker.target.size() + 1 >= member.target.size()) continue;
      from = &member;
      to = &taker;
      moved = *held;
      break;
    }
  }
  if (from) to->target.insert(from->target.extract(moved));
  return from != nullptr;
}

}  // namespace

void assign_uniformly(std::vector<Assignee>& members) {
  PartitionSet kept;
  for (Assignee& member : members) {
    std::erase_if(member.target, [&](const PartitionById& partition) {
      return !member.topics.contains(partition.topic_id) || !kept.insert(partition).second;
    });
  }
  for (const auto& [topic_id, size] : all_topics(members)) {
    for (PartitionIndex index = 0; index < size; ++index) {
      if (!kept.contains({topic_id, index})) least_loaded(members, topic_id).target.insert({topic_id, index});
    }
  }
  while (move_one(members)) {
  }
}

void assign_ranges(std::vector<Assignee>& members) {
  std::multimap<std::string_view, Assignee*> ranked;
  for (Assignee& member : members) {
    member.target.clear();
    ranked.emplace(member.rank, &member);
  }
  for (const auto& topic : all_topics(members)) {
    const auto subscribes = [&](const Assignee& member) { return member.topics.contains(topic.first); };
    auto takers = std::count_if(members.begin(), members.end(), subscribes);
    PartitionIndex next = 0;
    for (const auto& [rank, member] : ranked) {
      if (!subscribes(*member)) continue;
      for (auto share = (topic.second - next + takers - 1) / takers; share > 0; --share) {
        member->target.insert({topic.first, next++});
      }
      --takers;
    }
  }
}

}  // namespace klamm::broker
