#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "broker/coordination/name_pattern.h"
#include "broker/groups/consumer/server_assignors.h"
#include "protocol/messages/consumer_group_describe.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/delete_groups.h"
#include "protocol/messages/offset_delete.h"
#include "tests/broker/groups/group_cluster.h"

namespace klamm::test {
namespace {

using broker::PartitionSet;

struct TestConsumer {
  std::string id;
  std::optional<std::string> instance_id = {};
  int32_t epoch = 0;
  PartitionSet owned = {};     // what it says it holds
  PartitionSet assigned = {};  // what it was last told to hold
};

class ConsumerCluster : public GroupCluster {
 public:
  ConsumerCluster() : GroupCluster{{}} {}

  ErrorCode beat(TestConsumer& consumer) {
    const ConsumerGroupHeartbeatRequest request{
        .group_id = "billing",
        .member_id = consumer.id,
        .member_epoch = consumer.epoch,
        .instance_id = consumer.instance_id,
        .rebalance_timeout_ms = 20'000,
        .subscribed_topic_regex = "or.*s",
        .topic_partitions = broker::by_topic<ConsumerGroupHeartbeatRequest::TopicPartitions>(consumer.owned)};
    const auto response = call(coordinator(), request);
    if (response.error_code == ErrorCode::none) consumer.epoch = response.member_epoch;
    if (response.assignment) consumer.assigned = broker::to_partition_set(response.assignment->topic_partitions);
    return response.error_code;
  }

  void obey(const std::vector<TestConsumer*>& consumers) {
    for (int round = 0; round < 4; ++round) {
      for (TestConsumer* consumer : consumers) {
        ASSERT_EQ(beat(*consumer), ErrorCode::none);
        consumer->owned = consumer->assigned;
      }
    }
  }

  ConsumerGroupDescribeResponse::Group describe_consumers() {
    return call(coordinator(), ConsumerGroupDescribeRequest{{"billing"}}).groups.at(0);
  }
  ErrorCode commit_as(const TestConsumer& consumer, Offset offset) {
    const auto request = commit_request({.id = consumer.id, .generation = consumer.epoch}, 0, offset);
    return call(coordinator(), request, 9).topics.at(0).partitions.at(0).error_code;
  }
  ErrorCode delete_group() { return call(coordinator(), DeleteGroupsRequest{{"billing"}}).results.at(0).error_code; }
};

TEST(ConsumerProtocol, APartitionMovesOnlyOnceItsHolderHasLetGo) {
  ConsumerCluster kafka;
  TestConsumer first{"first"}, second{"second"};
  kafka.obey({&first});
  EXPECT_EQ(first.owned.size(), 2U);

  kafka.beat(second);
  kafka.beat(first);
  kafka.beat(second);
  EXPECT_EQ(first.assigned.size(), 1U);
  EXPECT_EQ(first.epoch, 1);
  EXPECT_TRUE(second.assigned.empty());
  EXPECT_EQ(kafka.describe_consumers().group_state, "Reconciling");

  first.owned = first.assigned;
  kafka.obey({&first, &second});
  EXPECT_EQ(second.owned.size(), 1U);
  EXPECT_NE(first.owned, second.owned);
  EXPECT_EQ(kafka.describe_consumers().group_state, "Stable");
  EXPECT_EQ(kafka.commit_as({.id = "first", .epoch = 1}, 5), ErrorCode::stale_member_epoch);
  EXPECT_EQ(kafka.commit_as(first, 5), ErrorCode::none);
}

TEST(ConsumerProtocol, AMemberThatHoldsOnOrFallsSilentIsRemoved) {
  ConsumerCluster kafka;
  TestConsumer stubborn{"stubborn"}, other{"other"};
  kafka.obey({&stubborn});
  kafka.beat(other);
  kafka.beat(stubborn);
  kafka.world.run_for(19s);
  EXPECT_EQ(kafka.beat(stubborn), ErrorCode::none);
  kafka.world.run_for(2s);
  EXPECT_EQ(kafka.beat(stubborn), ErrorCode::unknown_member_id);
  kafka.obey({&other});
  EXPECT_EQ(other.owned.size(), 2U);
  kafka.world.run_for(46s);
  EXPECT_EQ(kafka.describe_consumers().group_state, "Empty");
}

TEST(ConsumerProtocol, ANewCoordinatorGoesOnFromTheLogAndSeesNewPartitions) {
  ConsumerCluster kafka;
  TestConsumer first{"first"}, second{"second"};
  kafka.obey({&first, &second});
  const TestConsumer before = first;
  kafka.restart(kafka.coordinator());
  kafka.obey({&first, &second});
  EXPECT_EQ(first.epoch, before.epoch);
  EXPECT_EQ(first.owned, before.owned);

  kafka.call(1, CreatePartitionsRequest{{{"orders", 4}}});
  kafka.let_settle();
  kafka.obey({&first, &second});
  EXPECT_EQ(first.epoch, before.epoch + 1);
  EXPECT_EQ(first.owned.size(), 2U);
  ++first.epoch;
  EXPECT_EQ(kafka.beat(first), ErrorCode::fenced_member_epoch);
}

TEST(ConsumerProtocol, AStaticMemberComesBackToItsPartitions) {
  ConsumerCluster kafka;
  TestConsumer old{"old", "a"}, other{"other"}, restarted{"restarted", "a"};
  kafka.obey({&old, &other});
  EXPECT_EQ(kafka.beat(restarted), ErrorCode::unreleased_instance_id);
  old.epoch = -2;
  kafka.beat(old);
  kafka.obey({&restarted});
  EXPECT_EQ(restarted.owned, old.owned);
  EXPECT_EQ(restarted.epoch, other.epoch);
}

TEST(ConsumerProtocol, AnEmptyGroupChangesProtocolWithItsOffsetsAndCanBeDeleted) {
  ConsumerCluster kafka;
  TestMember classic;
  TestConsumer consumer{"consumer"};
  kafka.form({&classic});
  kafka.commit(classic, 0, 7);
  EXPECT_EQ(kafka.beat(consumer), ErrorCode::group_id_not_found);
  kafka.leave(classic);
  kafka.obey({&consumer});
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.committed(0), 7);
  classic = {};
  EXPECT_EQ(kafka.await(kafka.join(classic)).error_code, ErrorCode::inconsistent_group_protocol);
  EXPECT_EQ(kafka.delete_group(), ErrorCode::non_empty_group);
  const auto deletion = kafka.call(kafka.coordinator(), OffsetDeleteRequest{"billing", {{"orders", {{0}}}}});
  EXPECT_EQ(deletion.topics.at(0).partitions.at(0).error_code, ErrorCode::group_subscribed_to_topic);

  consumer.epoch = -1;
  kafka.beat(consumer);
  EXPECT_EQ(kafka.delete_group(), ErrorCode::none);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.committed(0), no_offset);
  EXPECT_EQ(kafka.delete_group(), ErrorCode::group_id_not_found);
}

TEST(NamePattern, MatchesWholeNamesWithoutBacktrackingAndRefusesTheUnwieldy) {
  using broker::NamePattern;
  EXPECT_TRUE(NamePattern::compile("(^a\\d+)|(^b.*)").value().matches("a12"));
  EXPECT_FALSE(NamePattern::compile("a").value().matches("ab"));
  EXPECT_FALSE(NamePattern::compile("(a*)*b").value().matches(std::string(249, 'a')));
  EXPECT_TRUE(NamePattern::compile("(?i)\\Qa.b\\E").value().matches("A.B"));
  EXPECT_FALSE(NamePattern::compile("(?!a)b"));
  EXPECT_FALSE(NamePattern::compile("(a"));
  EXPECT_FALSE(NamePattern::compile("((a?){90}){90}"));
}

RC_GTEST_PROP(ServerAssignors, GiveEachPartitionToOneSubscriberAndUniformStaysPut, (bool uniform)) {
  broker::TopicSizes sizes;
  for (uint64_t topic = 1; topic <= 3; ++topic) sizes[{0, topic}] = *rc::gen::inRange(1, 9);
  std::vector<broker::Assignee> members(*rc::gen::inRange(1, 6));
  PartitionSet wanted;
  for (auto& member : members) {
    for (const auto& [id, size] : sizes) {
      if (!*rc::gen::arbitrary<bool>()) continue;
      member.topics[id] = size;
      for (PartitionIndex index = 0; index < size; ++index) wanted.insert({id, index});
    }
  }
  (uniform ? broker::assign_uniformly : broker::assign_ranges)(members);
  for (const auto& member : members) {
    for (const auto& partition : member.target) {
      RC_ASSERT(member.topics.contains(partition.topic_id) && wanted.erase(partition) == 1);
      for (const auto& other : members) {
        RC_ASSERT(!uniform || !other.topics.contains(partition.topic_id) ||
                  other.target.size() + 1 >= member.target.size());
      }
    }
  }
  RC_ASSERT(wanted.empty());
  auto again = members;
  if (uniform) broker::assign_uniformly(again);
  for (size_t index = 0; index < members.size(); ++index) RC_ASSERT(again[index].target == members[index].target);
}

}  // namespace
}  // namespace klamm::test
