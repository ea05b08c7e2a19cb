#include "clients/consumer/assignors.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

namespace klamm::clients {
namespace {

std::vector<GroupMember> members_reading(const std::vector<std::string>& topics, int count) {
  std::vector<GroupMember> members;
  members.reserve(count);
  for (int number = 0; number < count; ++number) members.push_back({.id = std::to_string(number), .topics = topics});
  return members;
}

std::string describe(const std::vector<Partitions>& shares) {
  std::string text;
  for (const Partitions& share : shares) {
    text += "[";
    for (const auto& [topic, index] : share) text += topic + std::to_string(index);
    text += "]";
  }
  return text;
}

// As the members would come back for the next generation.
std::vector<Partitions> rebalance(Assignor assignor, std::vector<GroupMember>& members, const PartitionCounts& counts) {
  std::vector<Partitions> shares = assign_partitions(assignor, members, counts);
  int32_t generation = 0;
  for (const GroupMember& member : members) generation = std::max(generation, member.generation);
  for (size_t index = 0; index < members.size(); ++index) {
    members[index].owned = shares[index];
    members[index].generation = generation + 1;
  }
  return shares;
}

TEST(Assignors, RangeGivesTheFirstMembersTheExtrasOfEveryTopic) {
  const auto shares = assign_partitions(Assignor::range, members_reading({"a", "b"}, 2), {{"a", 3}, {"b", 3}});
  EXPECT_EQ(describe(shares), "[a0a1b0b1][a2b2]");
}

TEST(Assignors, RoundRobinGoesOnAcrossTopicsAndPassesOverMembersThatDoNotRead) {
  auto members = members_reading({"a", "b"}, 2);
  EXPECT_EQ(describe(assign_partitions(Assignor::round_robin, members, {{"a", 3}, {"b", 3}})), "[a0a2b1][a1b0b2]");
  members[0].topics = {"a"};
  EXPECT_EQ(describe(assign_partitions(Assignor::round_robin, members, {{"a", 2}, {"b", 2}})), "[a0][a1b0b1]");
}

TEST(Assignors, StaticMembersAreRankedByInstanceId) {
  auto members = members_reading({"a"}, 3);
  members[1].instance_id = "y";
  members[2].instance_id = "x";
  EXPECT_EQ(describe(assign_partitions(Assignor::range, members, {{"a", 3}})), "[a2][a1][a0]");
}

TEST(Assignors, StickyIgnoresTheClaimOfAMemberThatMissedARebalance) {
  auto members = members_reading({"a"}, 2);
  members[0].owned = {{"a", 1}};
  members[0].generation = 5;
  members[1].owned = {{"a", 1}};
  members[1].generation = 4;
  EXPECT_EQ(describe(assign_partitions(Assignor::sticky, members, {{"a", 2}})), "[a1][a0]");
}

RC_GTEST_PROP(Assignors, EveryPartitionGoesToOneMemberThatReadsIt, ()) {
  const auto assignor = *rc::gen::element(Assignor::range, Assignor::round_robin, Assignor::sticky);
  PartitionCounts counts;
  for (const char* topic : {"a", "b", "c"}) counts[topic] = *rc::gen::inRange(0, 9);
  auto members = members_reading({}, *rc::gen::inRange(1, 7));
  std::set<protocol::TopicPartition> expected;
  for (GroupMember& member : members) {
    for (const auto& [topic, count] : counts) {
      if (*rc::gen::arbitrary<bool>()) continue;
      member.topics.push_back(topic);
      for (protocol::PartitionIndex index = 0; index < count; ++index) expected.insert({topic, index});
    }
  }
  const auto shares = assign_partitions(assignor, members, counts);
  for (size_t index = 0; index < members.size(); ++index) {
    for (const auto& partition : shares[index]) {
      RC_ASSERT(expected.erase(partition) == 1U);
      RC_ASSERT(std::count(members[index].topics.begin(), members[index].topics.end(), partition.topic) == 1);
    }
  }
  RC_ASSERT(expected.empty());
}

RC_GTEST_PROP(Assignors, CooperativeMovesTheFewestPartitionsInTwoRounds, ()) {
  const PartitionCounts counts{{"a", *rc::gen::inRange(1, 12)}, {"b", *rc::gen::inRange(0, 12)}};
  const size_t total = counts.at("a") + counts.at("b");
  auto members = members_reading({"a", "b"}, *rc::gen::inRange(1, 6));
  const auto before = rebalance(Assignor::cooperative_sticky, members, counts);
  members.push_back({.id = "new", .topics = {"a", "b"}});
  const auto revoking = rebalance(Assignor::cooperative_sticky, members, counts);
  const auto after = rebalance(Assignor::cooperative_sticky, members, counts);

  RC_ASSERT(revoking.back().empty());
  RC_ASSERT(after.back().size() == total / members.size());
  for (size_t index = 0; index < before.size(); ++index) {
    RC_ASSERT(after[index] == revoking[index]);
    RC_ASSERT(std::includes(before[index].begin(), before[index].end(), after[index].begin(), after[index].end()));
    RC_ASSERT(after[index].size() - total / members.size() <= 1U);
  }
}

TEST(Assignors, BothStickyAssignorsCarryWhatAMemberOwns) {
  const GroupMember member{.topics = {"a", "b"}, .owned = {{"a", 0}, {"a", 2}, {"b", 1}}, .generation = 7};
  for (const Assignor assignor : {Assignor::sticky, Assignor::cooperative_sticky}) {
    const GroupMember read = decode_subscription(assignor, encode_subscription(assignor, member));
    EXPECT_EQ(read.topics, member.topics);
    EXPECT_EQ(read.owned, member.owned);
    EXPECT_EQ(read.generation, 7);
  }
}

}  // namespace
}  // namespace klamm::clients
