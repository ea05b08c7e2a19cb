#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "broker/coordination/name_pattern.h"
#include "broker/groups/consumer/server_assignors.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/offset_delete.h"
#include "protocol/messages/txn_offset_commit.h"
#include "tests/broker/groups/consumer_cluster.h"

namespace klamm::test {
namespace {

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

TEST(ConsumerProtocol, TheMemberIsCheckedBeforeItsPattern) {
  ConsumerCluster kafka;
  TestConsumer member{"member"}, stranger{.id = "stranger", .epoch = 1, .pattern = "("};
  kafka.obey({&member});
  member.pattern = "(";
  EXPECT_EQ(kafka.beat(stranger), ErrorCode::unknown_member_id);
  EXPECT_EQ(kafka.beat(member), ErrorCode::invalid_regular_expression);
}

TEST(ConsumerProtocol, APatternIsResolvedAfterTheJoinAndThenAtMostOnceInTenSeconds) {
  ConsumerCluster kafka;
  TestConsumer member{.id = "member", .pattern = "or.*s"};
  kafka.beat(member);
  EXPECT_TRUE(member.assigned.empty());
  kafka.obey({&member});
  EXPECT_EQ(member.owned.size(), 2U);
  EXPECT_EQ(member.epoch, 2);

  kafka.call(1, CreateTopicsRequest{.topics = {{"origins", 1, 1, {}, {}}, {"orders.old", 1, 1, {}, {}}}}, 4);
  kafka.let_settle();
  kafka.obey({&member});
  EXPECT_EQ(member.owned.size(), 2U);
  kafka.restart(kafka.coordinator());
  kafka.world.run_for(10s);
  kafka.obey({&member});
  EXPECT_EQ(member.owned.size(), 3U);
}

TEST(ConsumerProtocol, AGroupGoesByItsOwnSettingsWhileItHasThem) {
  ConsumerCluster kafka;
  const auto change = [&](int8_t operation) {
    kafka.call(1, IncrementalAlterConfigsRequest{{{32,
                                                   "billing",
                                                   {{"consumer.heartbeat.interval.ms", operation, "7000"},
                                                    {"consumer.session.timeout.ms", operation, "60000"}}}}});
    kafka.let_settle();
  };
  TestConsumer member{"member"};
  kafka.beat(member);
  change(0);
  kafka.beat(member);
  EXPECT_EQ(member.interval_ms, 7000);
  kafka.world.run_for(59s);
  change(1);
  EXPECT_EQ(kafka.beat(member), ErrorCode::none);
  EXPECT_EQ(member.interval_ms, 5000);
  kafka.world.run_for(46s);
  EXPECT_EQ(kafka.beat(member), ErrorCode::unknown_member_id);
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
  kafka.leave(classic);
  kafka.obey({&consumer});
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.committed(0), 7);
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

ClusterOptions without_interval(const char* release) {
  return {.release = release, .settings = {{"group.consumer.assignment.interval.ms", "0"}}};
}

TEST(ConsumerProtocol, AnOlderEpochCommitsWhatItStillHoldsFrom43) {
  ConsumerCluster kafka{without_interval("4.3")};
  TestConsumer first{"first"}, second{"second"};
  kafka.obey({&first});
  const TestConsumer early = first;
  kafka.obey({&first, &second});
  ASSERT_GT(first.epoch, early.epoch);
  const PartitionIndex kept = first.owned.begin()->index;
  const PartitionIndex lost = second.owned.begin()->index;
  EXPECT_EQ(kafka.commit_as(early, 5, kept), ErrorCode::none);
  EXPECT_EQ(kafka.commit_as(early, 5, lost), ErrorCode::stale_member_epoch);
  EXPECT_EQ(kafka.commit_as({.id = "first", .epoch = first.epoch + 1}, 5, kept), ErrorCode::stale_member_epoch);

  // Getting it back does not revive the old epoch, and a new coordinator knows that.
  second.epoch = -1;
  kafka.beat(second);
  kafka.obey({&first});
  ASSERT_EQ(first.owned.size(), 2U);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.commit_as(early, 6, kept), ErrorCode::none);
  EXPECT_EQ(kafka.commit_as(early, 6, lost), ErrorCode::stale_member_epoch);
}

TEST(ConsumerProtocol, TargetsWaitForTheAssignmentIntervalFrom43) {
  ConsumerCluster kafka{{.release = "4.3", .settings = {{"group.consumer.assignment.interval.ms", "15s"}}}};
  TestConsumer first{"first"}, second{"second"};
  kafka.obey({&first});
  EXPECT_EQ(first.epoch, 2);
  kafka.obey({&first, &second});
  kafka.restart(kafka.coordinator());
  kafka.obey({&first, &second});
  EXPECT_EQ(first.owned.size(), 2U);
  EXPECT_EQ(second.epoch, 2);
  EXPECT_EQ(kafka.describe_consumers().group_state, "Assigning");

  kafka.world.run_for(15s);
  kafka.beat(first);
  EXPECT_EQ(first.assigned.size(), 1U);
  EXPECT_EQ(kafka.describe_consumers().members.at(0).assignment.topic_partitions.at(0).partitions.size(), 2U);
  kafka.obey({&first, &second});
  EXPECT_EQ(second.owned.size(), 1U);

  // What a member no longer subscribes to is taken without waiting.
  second.pattern = "nothing";
  kafka.obey({&second, &first});
  EXPECT_TRUE(second.owned.empty());
  EXPECT_EQ(first.owned.size(), 1U);
}

TEST(ConsumerProtocol, AnEmptiedGroupIsAssignedAtOnceFrom44) {
  for (const auto& [release, partitions] : {std::pair{"4.3", 0U}, {"4.4", 2U}}) {
    ConsumerCluster kafka{{.release = release}};
    TestConsumer first{"first"}, second{"second"};
    kafka.obey({&first});
    first.epoch = -1;
    kafka.beat(first);
    kafka.obey({&second});
    EXPECT_EQ(second.owned.size(), partitions) << release;
  }
}

TEST(ConsumerProtocol, AnotherAssignorRaisesTheEpochFrom44) {
  for (const auto& [release, epoch] : {std::pair{"4.3", 2}, {"4.4", 3}}) {
    ConsumerCluster kafka{without_interval(release)};
    TestConsumer consumer{"consumer"};
    kafka.obey({&consumer});
    consumer.assignor = "range";
    kafka.obey({&consumer});
    EXPECT_EQ(consumer.epoch, epoch) << release;
  }
}

TEST(ConsumerProtocol, AStaticMemberReturnsToAFullGroupFrom44) {
  for (const auto& [release, error] : {std::pair{"4.3", ErrorCode::group_max_size_reached}, {"4.4", ErrorCode::none}}) {
    ConsumerCluster kafka{{.release = release, .settings = {{"group.consumer.max.size", "1"}}}};
    TestConsumer old{"old", "a"}, restarted{"restarted", "a"}, other{"other", "b"};
    kafka.obey({&old});
    old.epoch = -2;
    kafka.beat(old);
    EXPECT_EQ(kafka.beat(other), ErrorCode::group_max_size_reached) << release;
    EXPECT_EQ(kafka.beat(restarted), error) << release;
  }
}

TEST(TxnOffsetCommit, NamesTopicsByIdAndHasExactErrorsInVersion6) {
  ConsumerCluster kafka{{.release = "4.4"}};
  TestConsumer consumer{"consumer"};
  kafka.obey({&consumer});
  const Uuid orders = consumer.owned.begin()->topic_id;
  const InitProducerIdRequest init{"shop", 60'000};
  InitProducerIdResponse producer = kafka.call(kafka.leader_of(transactions_topic), init);
  if (producer.error_code != ErrorCode::none) {
    kafka.let_settle();  // The broker's first block of ids was on its way.
    producer = kafka.call(kafka.leader_of(transactions_topic), init);
  }
  const auto commit = [&](int16_t version, Uuid topic, int32_t epoch, const char* group = "billing") {
    TxnOffsetCommitRequest request{"shop", group, producer.producer_id, producer.producer_epoch, epoch, consumer.id};
    request.topics.push_back({"orders", {{0, 5}}, topic});
    const auto answer = kafka.call(kafka.coordinator(), request, version).topics.at(0);
    EXPECT_EQ(answer.topic_id, version >= 6 ? topic : Uuid{});
    return answer.partitions.at(0).error_code;
  };
  EXPECT_EQ(commit(6, {7, 7}, consumer.epoch), ErrorCode::unknown_topic_id);
  EXPECT_EQ(commit(6, orders, consumer.epoch, "nobody"), ErrorCode::group_id_not_found);
  EXPECT_EQ(commit(6, orders, consumer.epoch + 1), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit(5, orders, consumer.epoch + 1), ErrorCode::illegal_generation);
  EXPECT_EQ(commit(6, orders, consumer.epoch), ErrorCode::none);
  EXPECT_EQ(kafka.fetch_offset(0, true).error_code, ErrorCode::unstable_offset_commit);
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

TEST(ServerAssignors, RangeServesStaticMembersFirst) {
  const broker::TopicSizes topics{{{0, 1}, 3}};
  std::vector<broker::Assignee> members{{"a", {}, topics, {}}, {"b", "z", topics, {}}, {"c", "y", topics, {}}};
  broker::assign_ranges(members);
  EXPECT_EQ(members[0].target.begin()->index, 2);
  EXPECT_EQ(members[2].target.begin()->index, 0);
}

RC_GTEST_PROP(ServerAssignors, GiveEachPartitionToOneSubscriberAndUniformStaysPut, (bool uniform, bool alike)) {
  broker::TopicSizes sizes;
  for (uint64_t topic = 1; topic <= 3; ++topic) sizes[{0, topic}] = *rc::gen::inRange(1, 9);
  std::vector<broker::Assignee> members(*rc::gen::inRange(1, 6));
  PartitionSet wanted;
  for (auto& member : members) {
    // Whatever it had before, even what another has too or what does not exist.
    for (int held = *rc::gen::inRange(0, 12); held > 0; --held)
      member.target.insert({{0, *rc::gen::inRange<uint64_t>(1, 5)}, PartitionIndex::of(*rc::gen::inRange(0, 9))});
    for (const auto& [id, size] : sizes) {
      if (!alike && !*rc::gen::arbitrary<bool>()) continue;
      member.topics[id] = size;
      for (PartitionIndex index = 0; index < size; ++index) wanted.insert({id, index});
    }
  }
  uniform ? broker::assign_uniformly(members, alike) : broker::assign_ranges(members);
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
  if (uniform) broker::assign_uniformly(again, alike);
  for (size_t index = 0; index < members.size(); ++index) RC_ASSERT(again[index].target == members[index].target);
}

}  // namespace
}  // namespace klamm::test
