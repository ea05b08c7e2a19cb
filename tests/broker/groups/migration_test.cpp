#include <gtest/gtest.h>

#include "sim/random.h"
#include "tests/broker/groups/consumer_cluster.h"

namespace klamm::test {
namespace {

using Indexes = std::vector<PartitionIndex>;

class MixedCluster : public ConsumerCluster {
 public:
  using ConsumerCluster::ConsumerCluster;

  // If it leads, `owner` gets both partitions.
  Awaited<SyncGroupRequest> sync_all_to(const TestMember& member, const std::string& owner) {
    SyncGroupRequest request;
    request.group_id = "billing";
    request.generation_id = member.generation;
    request.member_id = member.id;
    request.group_instance_id = member.instance_id;
    request.assignments.push_back({owner, encode_versioned(ConsumerProtocolAssignment{{{"orders", {0, 1}}}, {}}, 3)});
    return send(coordinator(), request);
  }

  // As an eager member does, which holds nothing as it joins.
  Indexes rejoin(TestMember& member) {
    EXPECT_EQ(joined(member, join(member)).error_code, ErrorCode::none);
    return indexes_in(await(sync_all_to(member, member.id)));
  }

  static Indexes indexes_in(const SyncGroupResponse& response) {
    if (response.assignment.empty()) return {};
    const auto topics = decode_versioned<ConsumerProtocolAssignment>(response.assignment).assigned_partitions;
    return topics.empty() ? Indexes{} : topics.front().partitions;
  }

  // A classic group of one, which `consumer` then joins.
  void mix(TestMember& classic, TestConsumer& consumer) {
    rejoin(classic);
    ASSERT_EQ(beat(consumer), ErrorCode::none);
    ASSERT_EQ(rejoin(classic).size(), 1U);
    obey({&consumer});
  }
};

TEST(Migration, ARunningGroupGoesOverAndBackThroughMovesOfItsCoordinator) {
  MixedCluster kafka;
  TestMember classic;
  TestConsumer consumer{"consumer"};
  kafka.rejoin(classic);
  kafka.obey({&consumer});
  EXPECT_TRUE(consumer.owned.empty());
  EXPECT_EQ(kafka.commit(classic, 0, 7), ErrorCode::none);

  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::rebalance_in_progress);
  const TestMember before = classic;
  EXPECT_EQ(kafka.rejoin(classic), Indexes{0});
  EXPECT_EQ(kafka.commit(before, 0, 8), ErrorCode::illegal_generation);
  kafka.obey({&consumer});
  EXPECT_EQ(consumer.owned.size(), 1U);
  EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::none);
  EXPECT_EQ(kafka.describe_consumers().group_state, "Stable");

  consumer.epoch = -1;
  EXPECT_EQ(kafka.beat(consumer), ErrorCode::none);
  EXPECT_EQ(kafka.describe().group_state, "PreparingRebalance");
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.describe_consumers().error_code, ErrorCode::group_id_not_found);
  EXPECT_EQ(kafka.rejoin(classic), (Indexes{0, 1}));
  EXPECT_EQ(kafka.committed(0), 7);
}

TEST(Migration, AClassicMemberMustHeartbeatJoinAndSyncInTime) {
  enum Lapse : uint8_t { of_heartbeat, of_join, of_sync };
  for (const Lapse lapse : {of_heartbeat, of_join, of_sync}) {
    MixedCluster kafka;
    TestMember classic{.rebalance_timeout_ms = lapse == of_heartbeat ? 120'000 : 25'000};
    TestConsumer consumer{"consumer"};
    kafka.rejoin(classic);
    kafka.beat(consumer);
    if (lapse == of_sync) kafka.joined(classic, kafka.join(classic));
    kafka.keep_alive(lapse == of_heartbeat ? std::vector<TestMember*>{} : std::vector{&classic}, 24s);
    EXPECT_EQ(kafka.describe_consumers().members.size(), 2U) << lapse;
    kafka.world.run_for(lapse == of_heartbeat ? 7s : 2s);
    EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::unknown_member_id) << lapse;
    kafka.obey({&consumer});
    EXPECT_EQ(consumer.owned.size(), 2U) << lapse;
  }
}

TEST(Migration, TheLastNewMemberFallingSilentTurnsTheGroupClassic) {
  MixedCluster kafka;
  TestMember classic;
  TestConsumer consumer{"consumer"};
  kafka.mix(classic, consumer);
  kafka.keep_alive({&classic}, 46s);
  EXPECT_EQ(kafka.describe().group_state, "PreparingRebalance");
}

TEST(Migration, AStaticMemberChangesProtocolWithoutARebalance) {
  MixedCluster kafka;
  TestMember classic, rolled_back{.instance_id = "a"};
  TestConsumer consumer{"consumer", "a"}, again{"again", "a"};
  kafka.mix(classic, consumer);
  EXPECT_EQ(kafka.rejoin(rolled_back), Indexes{consumer.owned.begin()->index});
  EXPECT_EQ(kafka.describe().group_state, "Stable");
  EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::none);

  kafka.obey({&again});
  EXPECT_EQ(again.owned, consumer.owned);
  EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::none);
  EXPECT_EQ(kafka.heartbeat(rolled_back), ErrorCode::fenced_instance_id);
}

TEST(Migration, ThePolicySaysWhichWayAGroupMayGo) {
  const auto with = [](const char* policy, const char* release = "4.2") {
    return ClusterOptions{.release = release, .settings = {{"group.consumer.migration.policy", policy}}};
  };
  TestMember classic, late;
  TestConsumer consumer{"consumer"}, refused{"refused"}, first{"first"};
  MixedCluster one_way{with("upgrade")};
  one_way.mix(classic, consumer);
  consumer.epoch = -1;
  one_way.beat(consumer);
  EXPECT_EQ(one_way.rejoin(classic), (Indexes{0, 1}));
  EXPECT_EQ(one_way.describe_consumers().members.at(0).member_type, 0);

  MixedCluster other_way{with("downgrade")};
  other_way.rejoin(classic = {});
  EXPECT_EQ(other_way.beat(refused), ErrorCode::group_id_not_found);

  MixedCluster neither{with("disabled", "4.3")};
  neither.beat(first);
  EXPECT_EQ(neither.await(neither.join(late)).error_code, ErrorCode::inconsistent_group_protocol);
}

TEST(Migration, AGroupThatCannotBeConvertedStaysAsItIs) {
  MixedCluster kafka{{.settings = {{"group.initial.rebalance.delay.ms", "3s"}}}};
  TestMember classic;
  TestConsumer consumer{"consumer"};
  const auto first_join = kafka.join(classic);
  EXPECT_EQ(kafka.beat(consumer), ErrorCode::unknown_server_error);
  EXPECT_EQ(kafka.await(first_join).error_code, ErrorCode::rebalance_in_progress);

  kafka.form({&classic});  // whose assignment is no consumer's
  EXPECT_EQ(kafka.beat(consumer), ErrorCode::group_id_not_found);
  EXPECT_EQ(kafka.heartbeat(classic), ErrorCode::none);
}

// A well-behaved member of either protocol, which takes one step at a time.
struct Migrant {
  std::optional<TestMember> classic = {};
  std::optional<TestConsumer> consumer = {};
  Awaited<JoinGroupRequest> join = {};
  Awaited<SyncGroupRequest> sync = {};
  size_t held = 0;

  void step(MixedCluster& kafka) {
    if (consumer) {
      if (kafka.beat(*consumer) != ErrorCode::none) *consumer = {consumer->id};
      consumer->owned = consumer->assigned;
      held = consumer->owned.size();
    } else if (classic && (join ? join->has_value() : !sync || sync->has_value()) && !goes_on(kafka)) {
      ask_to_join(kafka);
    }
    kafka.let_settle();
  }

  void ask_to_join(MixedCluster& kafka) {
    held = 0;
    sync = nullptr;
    join = kafka.send(kafka.coordinator(), MixedCluster::join_request(*classic));
  }

  // False if it must join.
  bool goes_on(MixedCluster& kafka) {
    if (join) {
      const JoinGroupResponse answer = **std::exchange(join, {});
      if (answer.error_code == ErrorCode::unknown_member_id) classic->id.clear();
      if (answer.error_code == ErrorCode::member_id_required) classic->id = answer.member_id;
      if (answer.error_code != ErrorCode::none) return false;
      classic->generation = answer.generation_id;
      sync = kafka.sync_all_to(*classic, classic->id);
      return true;
    }
    if (!sync) return kafka.heartbeat(*classic) == ErrorCode::none;
    const SyncGroupResponse answer = **std::exchange(sync, {});
    held = MixedCluster::indexes_in(answer).size();
    return answer.error_code == ErrorCode::none;
  }
};

TEST(Migration, MembersThatComeAndGoAtRandomEndUpSharingThePartitions) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    MixedCluster kafka{{.release = seed % 2 == 0 ? "4.2" : "4.4"}};
    sim::Random random{seed, "migrants"};
    std::vector<Migrant> migrants(3);
    for (int turn = 0; turn < 120; ++turn) {
      Migrant& migrant = migrants[random.below(migrants.size())];
      if (random.below(5) == 0) {
        if (migrant.classic && random.below(3) > 0) kafka.leave(*migrant.classic);
        if (migrant.consumer && random.below(3) > 0) {
          migrant.consumer->epoch = -1;
          kafka.beat(*migrant.consumer);
        }
        migrant = random.below(2) == 0 ? Migrant{.classic = TestMember{}}
                                       : Migrant{.consumer = TestConsumer{std::to_string(turn)}};
      }
      migrant.step(kafka);
      if (turn % 50 < 49) continue;
      kafka.restart(kafka.coordinator());
      // What was asked of the old coordinator may never be answered.
      for (Migrant& each : migrants) {
        if (each.join || each.sync) each.ask_to_join(kafka);
      }
    }
    // As in Kafka, a move right after the way back forgets the rebalance, so one more member must set it off.
    migrants.push_back({.classic = TestMember{}});
    for (int round = 0; round < 60; ++round) {
      for (Migrant& migrant : migrants) migrant.step(kafka);
      kafka.world.run_for(3s);
    }
    size_t held = 0;
    for (const Migrant& migrant : migrants) held += migrant.held;
    EXPECT_EQ(held, 2U) << "seed " << seed;
  }
}

}  // namespace
}  // namespace klamm::test
