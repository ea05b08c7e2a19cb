#include "broker/groups/consumer/server_assignors.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "broker/coordination/state_topic.h"
#include "broker/groups/consumer/topic_balancer.h"

namespace klamm::broker {
namespace {

using Assignees = std::vector<Assignee*>;

TopicSizes all_topics(const std::vector<Assignee>& members) {
  TopicSizes topics;
  for (const Assignee& member : members) topics.insert(member.topics.begin(), member.topics.end());
  return topics;
}

// Members of one rank keep their order.
Assignees sorted_by(std::vector<Assignee>& members, const auto& rank_of) {
  std::multimap<decltype(rank_of(members.front())), Assignee*> ranked;
  for (Assignee& member : members) ranked.emplace(rank_of(member), &member);
  Assignees sorted;
  sorted.reserve(members.size());
  for (const auto& [rank, member] : ranked) sorted.push_back(member);
  return sorted;
}

// As Kafka meets them in a HashMap of their ids.
Assignees in_bucket_order(std::vector<Assignee>& members) {
  uint32_t buckets = 16;
  while (members.size() > size_t{buckets} / 4 * 3) buckets *= 2;
  return sorted_by(members, [buckets](const Assignee& member) {
    const uint32_t hash = java_hash(member.member_id);
    return (hash ^ (hash >> 16)) % buckets;
  });
}

// Takes from each target what its member cannot have. Returns all that stays.
PartitionSet keep_subscribed(std::vector<Assignee>& members) {
  PartitionSet kept;
  for (Assignee& member : members) {
    std::erase_if(member.target, [&](const PartitionById& partition) {
      const auto topic = member.topics.find(partition.topic_id);
      return topic == member.topics.end() || partition.index < 0 || partition.index >= topic->second ||
             !kept.insert(partition).second;
    });
  }
  return kept;
}

// A member keeps its lowest partitions, up to its quota. What nobody had is dealt out before what was given up.
void fill_quotas(const Assignees& members, const TopicSizes& topics, const PartitionSet& kept) {
  std::vector<PartitionById> free;
  for (const auto& [topic_id, size] : topics) {
    for (PartitionIndex index = 0; index < size; ++index) {
      if (!kept.contains({topic_id, index})) free.push_back({topic_id, index});
    }
  }
  const size_t total = free.size() + kept.size();
  const size_t least = total / members.size();
  size_t extras = total % members.size();
  std::vector<size_t> quotas;
  quotas.reserve(members.size());
  for (Assignee* member : members) {
    // An extra one goes to a member that has so many already, or else to the last members.
    const bool gets_extra = extras > 0 && (member->target.size() > least || members.size() - quotas.size() <= extras);
    if (gets_extra) --extras;
    const size_t quota = quotas.emplace_back(gets_extra ? least + 1 : least);
    const auto surplus =
        std::next(member->target.begin(), static_cast<int64_t>(std::min(quota, member->target.size())));
    free.insert(free.end(), surplus, member->target.end());
    member->target.erase(surplus, member->target.end());
  }
  auto next = free.begin();
  for (size_t place = 0; place < members.size(); ++place) {
    while (members[place]->target.size() < quotas[place]) members[place]->target.insert(*next++);
  }
  KLAMM_ASSERT(next == free.end());
}

void balance_topics(const Assignees& members, const TopicSizes& topics) {
  std::vector<TopicBalancer> balancers;
  balancers.reserve(topics.size());
  for (const auto& [topic_id, size] : topics) balancers.emplace_back(topic_id, size, members);
  std::ranges::stable_sort(balancers, &TopicBalancer::goes_before);
  for (TopicBalancer& topic : balancers) topic.deal_out_free();

  std::erase_if(balancers, [](const TopicBalancer& topic) { return !topic.is_shared(); });
  constexpr int most_rounds = 16;
  const TopicBalancer* last_moved = nullptr;
  for (int round = 0; round < most_rounds; ++round) {
    for (TopicBalancer& topic : balancers) {
      if (&topic == last_moved) return;
      if (topic.even_out() || last_moved == nullptr) last_moved = &topic;
    }
  }
}

}  // namespace

void assign_uniformly(std::vector<Assignee>& members, bool subscribe_alike) {
  if (members.empty()) return;
  const PartitionSet kept = keep_subscribed(members);
  if (subscribe_alike) {
    fill_quotas(in_bucket_order(members), members.front().topics, kept);
  } else {
    balance_topics(in_bucket_order(members), all_topics(members));
  }
}

void assign_ranges(std::vector<Assignee>& members) {
  // Static members come first, so that they keep their runs as others come and go.
  const Assignees ranked = sorted_by(members, [](const Assignee& member) {
    return std::tuple{!member.instance_id, member.instance_id.value_or(member.member_id)};
  });
  for (Assignee& member : members) member.target.clear();
  for (const auto& topic : all_topics(members)) {
    const auto subscribes = [&](const Assignee& member) { return member.topics.contains(topic.first); };
    auto takers = std::count_if(members.begin(), members.end(), subscribes);
    PartitionIndex next = 0;
    for (Assignee* member : ranked) {
      if (!subscribes(*member)) continue;
      for (auto share = (topic.second - next + takers - 1) / takers; share > 0; --share) {
        member->target.insert({topic.first, next++});
      }
      --takers;
    }
  }
}

}  // namespace klamm::broker
