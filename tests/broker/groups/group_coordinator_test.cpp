#include <gtest/gtest.h>

#include "broker/coordination/state_topic.h"
#include "broker/groups/group_records.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/list_groups.h"
#include "tests/broker/groups/group_cluster.h"

namespace klamm::test {
namespace {

using namespace std::string_view_literals;

const std::map<std::string, std::string> short_retention = {{"offsets.retention.minutes", "2"},
                                                            {"offsets.retention.check.interval.ms", "10s"}};

TEST(GroupKeys, HashAsJavaStringsDo) {
  EXPECT_EQ(broker::partition_for_key("hello", INT32_MAX), 99162322);
  EXPECT_EQ(broker::partition_for_key("polygenelubricants", 50), 0);  // Integer.MIN_VALUE
  EXPECT_EQ(broker::partition_for_key("\xc3\xa9", INT32_MAX), 0xe9);
  EXPECT_EQ(broker::partition_for_key("\xc3", INT32_MAX), 0xfffd);
  EXPECT_EQ(broker::partition_for_key("\xf0\x9f\x98\x80", INT32_MAX), 31 * 0xd83d + 0xde00);
}

TEST(GroupRecords, HaveKafkasLayout) {
  EXPECT_EQ(broker::offset_commit_key("g", {"t", 2}).text(), "\0\1\0\1g\0\1t\0\0\0\2"sv);
  EXPECT_EQ(broker::group_metadata_key("g").text(), "\0\2\0\1g"sv);
  const broker::OffsetCommitValue value{5, 1, "m", 9};
  EXPECT_EQ(encode_versioned(value, value.version()).text(), "\0\3\0\0\0\0\0\0\0\5\0\0\0\1\0\1m\0\0\0\0\0\0\0\x9"sv);
}

TEST(FindCoordinator, NamesThePartitionsLeaderInBothForms) {
  GroupCluster kafka{{}};
  const FindCoordinatorRequest request{"billing", 0, {"billing", "audit"}};
  EXPECT_EQ(kafka.call(1, request, 0).node_id, kafka.coordinator());
  EXPECT_EQ(kafka.call(1, request, 4).coordinators.at(1).node_id, kafka.coordinator());
  EXPECT_EQ(kafka.call(1, FindCoordinatorRequest{"billing", 9, {}}, 2).error_code, ErrorCode::invalid_request);
  EXPECT_EQ(kafka.call(kafka.other_than(kafka.coordinator()), HeartbeatRequest{"billing", 1, "m", {}}).error_code,
            ErrorCode::not_coordinator);
}

TEST(Join, RefusesWhatDoesNotFit) {
  GroupCluster kafka{{.settings = {{"group.max.size", "2"}}}};
  TestMember hasty{.session_timeout_ms = 100};
  EXPECT_EQ(kafka.await(kafka.join(hasty)).error_code, ErrorCode::invalid_session_timeout);
  TestMember stranger{.id = "stranger"};
  EXPECT_EQ(kafka.await(kafka.join(stranger)).error_code, ErrorCode::unknown_member_id);

  TestMember first, second, third, foreign{.protocols = {"sticky"}};
  kafka.form({&first});
  EXPECT_EQ(kafka.await(kafka.join(foreign)).error_code, ErrorCode::inconsistent_group_protocol);
  kafka.form({&first, &second});
  EXPECT_EQ(kafka.await(kafka.join(third)).error_code, ErrorCode::group_max_size_reached);
  EXPECT_EQ(kafka.describe().group_state, "Stable");
}

TEST(Join, ChoosesTheProtocolWithMostVotes) {
  GroupCluster kafka{{}};
  TestMember first{.protocols = {"range", "sticky"}}, second{.protocols = {"own", "sticky", "range"}},
      third{.protocols = {"sticky", "range"}};
  kafka.form({&first, &second, &third});
  EXPECT_EQ(kafka.describe().protocol_data, "sticky");
}

TEST(Join, AnEmptyGroupWaitsAgainWhileMembersArrive) {
  GroupCluster kafka{{.settings = {{"group.initial.rebalance.delay.ms", "3s"}}}};
  TestMember first, second;
  const auto answer = kafka.join(first);
  kafka.world.run_for(2s);
  kafka.join(second);
  kafka.world.run_for(3s);
  EXPECT_FALSE(*answer);
  const JoinGroupResponse response = kafka.joined(first, answer);
  EXPECT_EQ(response.generation_id, 1);
  EXPECT_EQ(response.members.size(), 2U);
}

TEST(Join, OnlyTheLeaderOrAChangeUpsetsAStableGroup) {
  GroupCluster kafka{{}};
  TestMember leader, follower;
  kafka.form({&leader, &follower});
  EXPECT_EQ(kafka.await(kafka.join(follower)).generation_id, follower.generation);
  EXPECT_EQ(kafka.heartbeat(leader), ErrorCode::none);
  kafka.join(leader);
  EXPECT_EQ(kafka.heartbeat(follower), ErrorCode::rebalance_in_progress);
}

TEST(Rebalance, DropsAMemberThatHeartbeatsAndNeverRejoins) {
  GroupCluster kafka{{}};
  TestMember busy, newcomer;
  kafka.form({&busy});
  const auto answer = kafka.join(newcomer);
  kafka.keep_alive({&busy}, 119s);
  EXPECT_FALSE(*answer);
  EXPECT_EQ(kafka.joined(newcomer, answer).leader, newcomer.id);
  EXPECT_EQ(kafka.heartbeat(busy), ErrorCode::unknown_member_id);
}

TEST(Rebalance, DropsAMemberThatNeverSyncsFrom281) {
  for (const auto& [release, state] : {std::pair{"2.8.0", "CompletingRebalance"}, {"2.8.1", "Empty"}}) {
    GroupCluster kafka{{.release = release}};
    TestMember member;
    kafka.joined(member, kafka.join(member));
    kafka.keep_alive({&member}, 121s);
    EXPECT_EQ(kafka.describe().group_state, state) << release;
  }
}

TEST(Rebalance, AJoinBeforeTheAssignmentSendsWaitersBack) {
  GroupCluster kafka{{}};
  TestMember leader, follower, newcomer;
  kafka.form({&leader});
  const auto answer = kafka.join(follower);
  kafka.joined(leader, kafka.join(leader));
  kafka.joined(follower, answer);
  const auto synced = kafka.sync(follower);
  EXPECT_FALSE(*synced);
  kafka.join(newcomer);
  EXPECT_EQ(kafka.await(synced).error_code, ErrorCode::rebalance_in_progress);
}

TEST(Rebalance, AnAssignmentThatCannotBeStoredIsNotHandedOut) {
  GroupCluster kafka{{.release = "3.9"}};
  TestMember member;
  kafka.joined(member, kafka.join(member));
  kafka.node(kafka.other_than(kafka.coordinator())).pause();
  EXPECT_EQ(kafka.await(kafka.sync(member, {&member}), 6s).error_code, ErrorCode::rebalance_in_progress);
  EXPECT_EQ(kafka.describe().group_state, "PreparingRebalance");
}

TEST(StaticMember, ReturnsWithoutARebalanceAndFencesItsOldSelf) {
  GroupCluster kafka{{}};
  TestMember old_self{.instance_id = "one"}, other, new_self{.instance_id = "one"};
  kafka.form({&old_self, &other});
  EXPECT_TRUE(kafka.joined(new_self, kafka.join(new_self)).skip_assignment);
  EXPECT_EQ(new_self.generation, old_self.generation);
  EXPECT_EQ(kafka.await(kafka.sync(new_self)).assignment.text(), old_self.id);
  EXPECT_EQ(kafka.heartbeat(other), ErrorCode::none);
  EXPECT_EQ(kafka.commit(old_self, 0, 1), ErrorCode::fenced_instance_id);

  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.heartbeat(new_self), ErrorCode::none);
  EXPECT_EQ(kafka.heartbeat(old_self), ErrorCode::fenced_instance_id);
}

TEST(StaticMember, Before261ANewCoordinatorFencesTheWrongOne) {
  GroupCluster kafka{{.release = "2.5"}};
  TestMember old_self{.instance_id = "one"}, new_self{.instance_id = "one"};
  kafka.form({&old_self});
  EXPECT_EQ(kafka.joined(new_self, kafka.join(new_self)).leader, old_self.id);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.heartbeat(new_self), ErrorCode::fenced_instance_id);
}

TEST(StaticMember, OutlastsTheRebalanceTimeoutUntilItIsRemoved) {
  GroupCluster kafka{{}};
  TestMember away{.instance_id = "one", .session_timeout_ms = 600'000}, newcomer;
  kafka.form({&away});
  const JoinGroupResponse response = kafka.joined(newcomer, kafka.join(newcomer), 121s);
  EXPECT_EQ(response.leader, newcomer.id);
  EXPECT_EQ(response.members.size(), 2U);
  kafka.call(kafka.coordinator(), LeaveGroupRequest{"billing", "", {{"", "one", {}}}});
  EXPECT_EQ(kafka.describe().members.size(), 1U);
}

TEST(Commit, RefusesSinglePartitionsAndStoresTheRest) {
  GroupCluster kafka{{}};
  OffsetCommitRequest request = GroupCluster::commit_request({}, 0, 10);
  request.topics[0].partitions.push_back({1, 11, no_leader_epoch, std::string(5000, 'x')});
  request.topics[0].partitions.push_back({7, 12, no_leader_epoch, {}});
  const auto results = kafka.call(kafka.coordinator(), request, 8).topics.at(0).partitions;
  EXPECT_EQ(results.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(results.at(1).error_code, ErrorCode::offset_metadata_too_large);
  EXPECT_EQ(results.at(2).error_code, ErrorCode::unknown_topic_or_partition);

  OffsetFetchRequest everything;
  everything.groups.emplace_back().group_id = "billing";
  const auto stored = kafka.call(kafka.coordinator(), everything, 10).groups.at(0).topics.at(0).partitions;
  ASSERT_EQ(stored.size(), 1U);
  EXPECT_EQ(stored[0].committed_offset, 10);
  EXPECT_EQ(kafka.call(kafka.coordinator(), ListGroupsRequest{{"EMPTY"}, {}}).groups.size(), 1U);
  EXPECT_EQ(kafka.call(kafka.coordinator(), ListGroupsRequest{{"Stable"}, {}}).groups.size(), 0U);
}

TEST(Commit, OneThatTimedOutCountsAfterAMove) {
  GroupCluster kafka{{.release = "3.9"}};
  sim::Host& follower = kafka.node(kafka.other_than(kafka.coordinator()));
  follower.pause();
  EXPECT_EQ(kafka.commit({}, 0, 10), ErrorCode::request_timed_out);
  follower.resume();
  kafka.await_full_isrs();
  EXPECT_EQ(kafka.committed(0), no_offset);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.committed(0), 10);
}

TEST(Commit, GoesWithItsTopic) {
  GroupCluster kafka{{}};
  kafka.commit({}, 0, 10);
  kafka.call(1, DeleteTopicsRequest{{}, {"orders"}, 1000}, 3);
  kafka.create_orders();
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.committed(0), no_offset);
}

TEST(Expiry, ALiveGroupKeepsItsOffsetsFrom21) {
  for (const auto& [release, offset] : {std::pair<const char*, Offset>{"2.0", no_offset}, {"2.1", Offset{10}}}) {
    GroupCluster kafka{{.release = release, .settings = short_retention}};
    TestMember member;
    kafka.form({&member});
    kafka.commit(member, 0, 10);
    kafka.keep_alive({&member}, 115s);
    EXPECT_EQ(kafka.committed(0), 10);
    kafka.keep_alive({&member}, 20s);
    EXPECT_EQ(kafka.committed(0), offset) << release;
  }
}

TEST(Expiry, RunsFromWhenTheGroupEmptiedAcrossAMove) {
  GroupCluster kafka{{.settings = short_retention}};
  TestMember member;
  kafka.form({&member});
  kafka.commit(member, 0, 10);
  kafka.keep_alive({&member}, 60s);
  kafka.leave(member);
  const sim::Instant emptied = kafka.world.now();
  kafka.world.run_for(30s);
  kafka.restart(kafka.coordinator());
  kafka.world.run_for(emptied + 115s - kafka.world.now());
  EXPECT_EQ(kafka.committed(0), 10);
  kafka.world.run_for(16s);
  EXPECT_EQ(kafka.committed(0), no_offset);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.describe().group_state, "Dead");
}

TEST(Expiry, ATopicNoLongerSubscribedAgesFromItsCommit) {
  GroupCluster kafka{{.settings = short_retention}};
  TestMember member{.topics = {"invoices"}};
  kafka.form({&member});
  EXPECT_EQ(kafka.commit(member, 0, 10), ErrorCode::none);
  kafka.keep_alive({&member}, 131s);
  EXPECT_EQ(kafka.committed(0), no_offset);
}

}  // namespace
}  // namespace klamm::test
