// The ISR, the high watermark and truncation, on real brokers.
#include <gtest/gtest.h>

#include "protocol/messages/offset_for_leader_epoch.h"
#include "sim/disk.h"
#include "sim/network.h"
#include "tests/broker/replication/test_cluster.h"

namespace klamm::broker {
namespace {

using protocol::ListOffsetsRequest;

const Config min_isr_2{{"min.insync.replicas", "2"}};

TEST(Replication, AnAckMeansThatTheWholeIsrHasTheRecords) {
  TestCluster kafka;
  EXPECT_EQ(kafka.produce(1, {"a", "b"}), ErrorCode::none);
  for (const NodeId id : std::vector<NodeId>{1, 2, 3}) EXPECT_EQ(kafka.stored(id), (Values{"a", "b"}));
  EXPECT_EQ(kafka.high_watermark(1), 2);
}

TEST(Replication, ALaggingFollowerLeavesAfterOneToOneAndAHalfLagTimesAndRejoins) {
  TestCluster kafka;
  kafka.run_for(100s);
  kafka.cut(1, 3);
  const auto write = kafka.send(1, kafka.produce_request({"a"}));
  EXPECT_EQ(only(kafka.finish(write)).error_code, ErrorCode::none);
  // It was last caught up at the start of its latest long poll.
  EXPECT_GT(write->took, 29500ms);
  EXPECT_LT(write->took, 45100ms);
  kafka.await_isr({1, 2});
  kafka.heal();
  kafka.await_isr({1, 2, 3});
  EXPECT_EQ(kafka.stored(3), Values{"a"});
}

TEST(Replication, ASilentFollowerAtTheLogEndStaysOnlyFrom21) {
  for (const auto& [release, isr] : {std::pair{"2.0", Ids{1, 2}}, std::pair{"2.1", Ids{1, 2, 3}}}) {
    TestCluster kafka{{.release = release}};
    kafka.produce(1, {"a"});
    kafka.run_for(1min);
    EXPECT_EQ(kafka.isr(), (Ids{1, 2, 3})) << "idle fetches keep a follower in sync";
    kafka.cut(1, 3);
    kafka.run_for(1min);
    EXPECT_EQ(kafka.isr(), isr) << release;
  }
}

TEST(Replication, ASlowFollowerThatIsNeverAtTheVeryEndStays) {
  TestCluster kafka{{.broker_config = {{"replica.lag.time.max.ms", "2000"}}}};
  kafka.world().network().slow(kafka.broker(3).id(), {.latency = 200ms});
  for (int count = 0; count < 60; ++count) {
    kafka.produce(1, {"a"}, 1);
    kafka.run_for(100ms);
  }
  EXPECT_EQ(kafka.isr(), (Ids{1, 2, 3}));
  EXPECT_EQ(kafka.leader_epoch(), 0);
}

TEST(Replication, TheMinimumIsrRefusesOnlyAcksAll) {
  TestCluster kafka{{.release = "3.6", .topic_config = min_isr_2}};
  kafka.cut(1, 2);
  kafka.cut(1, 3);
  EXPECT_EQ(kafka.produce(1, {"timed out"}, -1, 1s), ErrorCode::request_timed_out);
  EXPECT_EQ(kafka.produce(1, {"after"}), ErrorCode::not_enough_replicas_after_append);
  EXPECT_EQ(kafka.produce(1, {"refused"}), ErrorCode::not_enough_replicas);
  EXPECT_EQ(kafka.produce(1, {"one"}, 1), ErrorCode::none);
  EXPECT_EQ(kafka.stored(1), (Values{"timed out", "after", "one"}));
  EXPECT_EQ(kafka.high_watermark(1), 3);
}

TEST(Replication, From37TheHighWatermarkStandsStillBelowTheMinimumIsr) {
  TestCluster kafka{{.release = "3.7", .topic_config = min_isr_2}};
  kafka.stop(2);
  kafka.stop(3);
  EXPECT_EQ(kafka.produce(1, {"a"}, 1), ErrorCode::none);
  EXPECT_EQ(kafka.high_watermark(1), 0);
  kafka.broker(2).start();
  kafka.await_isr({1, 2});
  EXPECT_EQ(kafka.high_watermark(1), 1);
}

TEST(Replication, From37TheMinimumIsrIsCappedAtTheReplicaCount) {
  TestCluster before{{.release = "3.6", .topic_config = min_isr_2, .replicas = {1}}};
  EXPECT_EQ(before.produce(1, {"a"}), ErrorCode::not_enough_replicas);
  TestCluster after{{.release = "3.7", .topic_config = min_isr_2, .replicas = {1}}};
  EXPECT_EQ(after.produce(1, {"a"}), ErrorCode::none);
}

TEST(Replication, AnIsolatedLeaderAcksAloneAndLosesThoseRecords) {
  for (const char* release : {"0.10.2", "1.1", "2.7", "4.2"}) {
    TestCluster kafka{{.release = release}};
    kafka.produce(1, {"safe"});
    kafka.run_for(1s);
    kafka.cut(1, 2);
    kafka.cut(1, 3);
    kafka.world().network().block(kafka.broker(1).id(), kafka.controller().id());
    kafka.world().network().block(kafka.controller().id(), kafka.broker(1).id());
    EXPECT_EQ(kafka.produce(1, {"lost"}, 1), ErrorCode::none);
    const auto waiting = kafka.send(1, kafka.produce_request({"never acked"}));
    kafka.await_leader(2);
    EXPECT_EQ(kafka.produce(2, {"new"}), ErrorCode::none);
    kafka.run_for(50s);
    EXPECT_FALSE(waiting->is_over) << "its shrink never reached the controller";
    kafka.heal();
    EXPECT_EQ(only(kafka.finish(waiting)).error_code, ErrorCode::not_leader_or_follower);
    kafka.await_isr({1, 2, 3});
    EXPECT_EQ(kafka.stored(1), (Values{"safe", "new"})) << release;
  }
}

TEST(Replication, AFormerLeaderNamesTheNewOne) {
  TestCluster kafka;
  const protocol::ProduceResponse response = kafka.call(2, kafka.produce_request({"a"}));
  EXPECT_EQ(only(response).error_code, ErrorCode::not_leader_or_follower);
  EXPECT_EQ(only(response).current_leader.leader_id, 1);
  EXPECT_EQ(response.node_endpoints.at(0).host, "broker-1");
}

// Broker 3 holds x in epoch 0 and leads epoch 2. Broker 2 holds y, at the same offset, in epoch 1.
Values follower_after_an_epoch_the_leader_never_saw(const ClusterSetup& setup) {
  TestCluster kafka{setup};
  kafka.produce(1, {"base"});
  kafka.run_for(6s);
  kafka.cut(2, 1);
  kafka.cut(2, 3);
  kafka.produce(1, {"x"}, 1);
  kafka.run_for(100ms);
  kafka.stop(1);
  kafka.produce(2, {"y"}, 1);
  kafka.stop(2);
  kafka.produce(3, {"z"}, 1);
  kafka.heal();
  kafka.broker(2).start();
  kafka.await_isr({2, 3});
  return kafka.stored(2);
}

TEST(Truncation, AnEpochThatTheLeaderNeverSawIsCutOnlyWithKip279) {
  EXPECT_EQ(follower_after_an_epoch_the_leader_never_saw({}), (Values{"base", "x", "z"}));
  EXPECT_EQ(follower_after_an_epoch_the_leader_never_saw({.release = "2.4"}), (Values{"base", "x", "z"}));
  EXPECT_EQ(follower_after_an_epoch_the_leader_never_saw({.bugs = {"KIP-279"}}), (Values{"base", "y", "z"}));
}

TEST(Truncation, AFollowerBehindTheLeadersLogStartBeginsAgainThere) {
  TestCluster kafka{{.topic_config = {{"retention.ms", "1000"}}}};
  kafka.stop(3);
  kafka.produce(1, {"expired", "expired"});
  kafka.run_for(6min);
  kafka.produce(1, {"kept"});
  kafka.broker(3).start();
  kafka.run_until([&] { return kafka.log_end(3) == 3; });
  EXPECT_EQ(kafka.stored(3), Values{"kept"});
}

TEST(Truncation, AFollowerAheadOfAWipedLeaderExitsUpTo200) {
  for (const auto& [release, survives] : {std::pair{"2.0.0", false}, std::pair{"2.0.1", true}}) {
    TestCluster kafka{{.release = release, .replicas = {1, 2}}};
    kafka.produce(1, {"a"});
    kafka.run_for(1s);
    kafka.stop(2);
    kafka.stop(1);
    kafka.broker(1).disk("/tmp/kafka-logs").wipe();
    kafka.broker(1).start();
    kafka.await_leader(1);
    kafka.broker(2).start();
    kafka.run_for(30s);
    EXPECT_EQ(kafka.broker(2).running(), survives) << release;
    EXPECT_EQ(kafka.stored(2).empty(), survives) << release;
  }
}

TEST(Epochs, StaleAndUnknownLeaderEpochsAreRefused) {
  TestCluster kafka;
  kafka.produce(1, {"a"});
  kafka.stop(1);
  kafka.produce(2, {"b"});
  const auto ask = [&](protocol::LeaderEpoch current, protocol::LeaderEpoch about) {
    const protocol::OffsetForLeaderEpochRequest request{.topics = {{"t", {{0, current, about}}}}};
    return kafka.call(2, request).topics.at(0).partitions.at(0);
  };
  EXPECT_EQ(ask(0, 0).error_code, ErrorCode::fenced_leader_epoch);
  EXPECT_EQ(ask(2, 0).error_code, ErrorCode::unknown_leader_epoch);
  EXPECT_EQ(ask(1, 0).end_offset, 1);
  EXPECT_EQ(ask(1, 1).end_offset, 2);
  EXPECT_EQ(ask(1, 2).end_offset, protocol::no_offset);
}

TEST(Epochs, ANewLeaderWithholdsAnEndOffsetThatCouldGoBack) {
  for (const bool has_bug : {false, true}) {
    TestCluster kafka{{.bugs = has_bug ? Values{"KIP-207"} : Values{}}};
    kafka.produce(1, {"a"});
    kafka.cut(2, 1);
    kafka.cut(2, 3);
    EXPECT_EQ(kafka.list_offset(1, ListOffsetsRequest::latest).offset, 1);
    kafka.stop(1);
    const auto answer = kafka.list_offset(2, ListOffsetsRequest::latest);
    EXPECT_EQ(answer.error_code, has_bug ? ErrorCode::none : ErrorCode::offset_not_available);
    EXPECT_EQ(answer.offset, has_bug ? protocol::Offset{0} : protocol::no_offset);
    EXPECT_EQ(kafka.list_offset(2, ListOffsetsRequest::earliest).offset, 0);
  }
}

TEST(Replication, WithFlushMessagesAnAckedRecordOutlivesAPowerCutOfEveryBroker) {
  TestCluster kafka{{.topic_config = {{"flush.messages", "1"}}}};
  kafka.broker(3).disk("/tmp/kafka-logs").slow(1s);
  const auto write = kafka.send(1, kafka.produce_request({"a"}));
  kafka.finish(write);
  EXPECT_GE(write->took, 1s);
  for (const NodeId id : std::vector<NodeId>{1, 2, 3}) kafka.broker(id).power_off();
  for (const NodeId id : std::vector<NodeId>{1, 2, 3}) EXPECT_EQ(kafka.stored(id), Values{"a"});
}

}  // namespace
}  // namespace klamm::broker
