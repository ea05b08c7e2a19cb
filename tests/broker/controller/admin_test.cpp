// Topics, reassignments, elections and settings, asked for through a broker's handlers.
#include <gtest/gtest.h>

#include "protocol/messages/describe_configs.h"
#include "protocol/messages/metadata.h"
#include "tests/broker/controller/test_cluster.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;

ErrorCode create_placed(TestCluster& cluster, const std::string& name, int32_t partitions, int16_t replicas,
                        bool validate_only = false) {
  return cluster.ask(protocol::CreateTopicsRequest{{{name, partitions, replicas, {}, {}}}, 1000, validate_only})
      .topics.at(0)
      .error_code;
}

ErrorCode reassign(TestCluster& cluster, std::optional<Replicas> target) {
  protocol::AlterPartitionReassignmentsRequest request;
  request.topics.push_back({"orders", {{0, std::move(target)}}});
  return cluster.ask(request).responses.at(0).partitions.at(0).error_code;
}

ErrorCode elect(TestCluster& cluster, int8_t type) {
  protocol::ElectLeadersRequest request;
  request.election_type = type;
  request.topic_partitions.emplace().push_back({"orders", {0}});
  return cluster.ask(request).replica_election_results.at(0).partition_result.at(0).error_code;
}

protocol::MetadataResponse metadata(TestCluster& cluster, const std::string& topic, bool allows_creation = true) {
  protocol::MetadataRequest request;
  request.topics.emplace().push_back({{}, topic});
  request.allow_auto_topic_creation = allows_creation;
  return cluster.ask(request);
}

// The value and Kafka's number for its source.
std::pair<std::string, int> describe(TestCluster& cluster, const std::string& setting, NodeId broker) {
  protocol::DescribeConfigsRequest request;
  request.resources.push_back({static_cast<int8_t>(ConfigResource::topic), "orders", std::vector{setting}});
  const auto config = cluster.ask(request, broker).results.at(0).configs.at(0);
  return {config.value.value(), config.config_source};
}

TEST(Topics, PlacementSpreadsLeadersAndReplicasEvenly) {
  TestCluster cluster{{.brokers = 4}};
  ASSERT_EQ(create_placed(cluster, "orders", 12, 3), ErrorCode::none);
  std::map<NodeId, int> leaders;
  std::map<NodeId, int> replicas;
  for (const PartitionState& partition : cluster.image().topic("orders")->partitions) {
    ++leaders[partition.leader];
    for (const NodeId id : std::set(partition.replicas.begin(), partition.replicas.end())) ++replicas[id];
  }
  EXPECT_EQ(leaders, (std::map<NodeId, int>{{NodeId{1}, 3}, {NodeId{2}, 3}, {NodeId{3}, 3}, {NodeId{4}, 3}}));
  EXPECT_EQ(replicas, (std::map<NodeId, int>{{NodeId{1}, 9}, {NodeId{2}, 9}, {NodeId{3}, 9}, {NodeId{4}, 9}}));
}

TEST(Topics, OnlyKRaftPlacesReplicasOnFencedBrokers) {
  TestCluster kraft;
  kraft.stop(1);
  ASSERT_EQ(create_placed(kraft, "orders", 1, 3), ErrorCode::none);
  EXPECT_EQ(kraft.partition("orders").replicas.back(), 1);
  EXPECT_EQ(kraft.partition("orders").isr.size(), 2U);

  TestCluster zookeeper{{.release = {2, 8, 2}}};
  zookeeper.stop(1);
  EXPECT_EQ(create_placed(zookeeper, "orders", 1, 3), ErrorCode::invalid_replication_factor);
}

TEST(Topics, BadOnesAreRefusedAndLeaveNothing) {
  TestCluster cluster;
  ASSERT_EQ(cluster.create_topic("my.orders", {{1}}), ErrorCode::none);
  EXPECT_EQ(cluster.create_topic("my.orders", {{1}}), ErrorCode::topic_already_exists);
  EXPECT_EQ(cluster.create_topic("my_orders", {{1}}), ErrorCode::invalid_topic_exception);
  EXPECT_EQ(cluster.create_topic("a/b", {{1}}), ErrorCode::invalid_topic_exception);
  EXPECT_EQ(cluster.create_topic("t", {{1, 1}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(cluster.create_topic("t", {{9}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(cluster.create_topic("t", {{1}, {1, 2}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(cluster.create_topic("t", {{1}}, {{"retention.ms", "soon"}}), ErrorCode::invalid_config);
  EXPECT_EQ(create_placed(cluster, "t", 0, 1), ErrorCode::invalid_partitions);
  EXPECT_EQ(create_placed(cluster, "t", 1 << 30, 1), ErrorCode::policy_violation);
  EXPECT_EQ(create_placed(cluster, "t", 1, 4), ErrorCode::invalid_replication_factor);
  EXPECT_EQ(create_placed(cluster, "t", 1, 1, true), ErrorCode::none);
  EXPECT_EQ(cluster.image().topics().size(), 1U);
}

TEST(Topics, GrowButNeverShrink) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1, 2}});
  const auto grow_to = [&](int32_t count) {
    return cluster.ask(protocol::CreatePartitionsRequest{{{"orders", count, std::nullopt}}}).results.at(0).error_code;
  };
  EXPECT_EQ(grow_to(3), ErrorCode::none);
  EXPECT_EQ(cluster.partition("orders", 2).replicas.size(), 2U);
  EXPECT_EQ(grow_to(3), ErrorCode::invalid_partitions);
}

TEST(Topics, ABrokerThatMissedADeletionAndANewTopicOfTheSameNameHearsOfBoth) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1}, {2}});
  const Uuid old_id = cluster.image().topic("orders")->id;
  std::vector<MetadataDelta> deltas;
  cluster.link(1).on_change([&](const MetadataImage&, const MetadataDelta& delta) { deltas.push_back(delta); });
  cluster.world().network().reject(cluster.broker(1).id());
  protocol::DeleteTopicsRequest request;
  request.topic_names = {"orders", "missing"};
  const auto response = cluster.ask(request);
  EXPECT_EQ(response.responses.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(response.responses.at(1).error_code, ErrorCode::unknown_topic_or_partition);
  cluster.create_topic("orders", {{1}});
  cluster.world().network().heal(cluster.broker(1).id());
  cluster.world().run_for(1s);

  ASSERT_EQ(deltas.size(), 1U);
  EXPECT_EQ(deltas[0].deleted_topics.at(0).id, old_id);
  EXPECT_EQ(deltas[0].deleted_topics.at(0).partition_count, 2);
  EXPECT_NE(deltas[0].topics.at(0).topic->id, old_id);
  EXPECT_EQ(deltas[0].topics.at(0).partitions, std::vector<PartitionIndex>{0});
}

TEST(Metadata, AskingForAMissingTopicCreatesItIfBothSidesAllow) {
  TestCluster cluster{{.settings = {{"num.partitions", "2"}}}};
  metadata(cluster, "orders", false);
  EXPECT_EQ(metadata(cluster, "orders").topics.at(0).error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(metadata(cluster, "orders").topics.at(0).partitions.size(), 2U);
  EXPECT_EQ(metadata(cluster, "no spaces").topics.at(0).error_code, ErrorCode::invalid_topic_exception);

  TestCluster strict{{.settings = {{"auto.create.topics.enable", "false"}}}};
  metadata(strict, "orders");
  EXPECT_TRUE(strict.image().topics().empty());
}

TEST(Metadata, LeavesOutFencedBrokers) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1}});
  cluster.crash(1);
  const auto response = metadata(cluster, "orders");
  EXPECT_EQ(response.brokers.size(), 2U);
  EXPECT_EQ(response.topics.at(0).partitions.at(0).error_code, ErrorCode::leader_not_available);
  EXPECT_EQ(response.topics.at(0).partitions.at(0).offline_replicas, Replicas{1});
}

TEST(Metadata, TheOffsetsTopicWaitsForEnoughBrokersExceptInTheOldestRelease) {
  const auto create_offsets = [](Broker& broker) { broker.cluster->create_topic(std::string{offsets_topic}); };
  TestCluster modern{{.brokers = 2}};
  modern.on_broker(1, create_offsets);
  EXPECT_EQ(modern.image().topic(offsets_topic), nullptr);

  TestCluster old{{.brokers = 2, .release = {0, 10, 2}}};
  old.on_broker(1, create_offsets);
  EXPECT_EQ(old.partition(std::string{offsets_topic}, 49).replicas.size(), 2U);
  EXPECT_EQ(old.image().topic(offsets_topic)->config.at("cleanup.policy"), "compact");
}

TEST(Reassignment, OldReplicasStayUntilTheNewAreInSync) {
  TestCluster cluster{{.brokers = 4}};
  cluster.create_topic("orders", {{1, 2}});
  ASSERT_EQ(reassign(cluster, Replicas{3, 4}), ErrorCode::none);
  cluster.set_isr("orders", {1, 2, 4});
  const auto listed = cluster.ask(protocol::ListPartitionReassignmentsRequest{}).topics.at(0).partitions.at(0);
  EXPECT_EQ(listed.replicas, (Replicas{3, 4, 1, 2}));
  EXPECT_EQ(listed.removing_replicas, (Replicas{1, 2}));

  EXPECT_EQ(cluster.set_isr("orders", {1, 2, 4, 3}), ErrorCode::new_leader_elected);
  EXPECT_EQ(cluster.partition("orders").replicas, (Replicas{3, 4}));
  EXPECT_EQ(cluster.partition("orders").leader, 3);
  EXPECT_EQ(cluster.partition("orders").directory_of(4), directory_id(4, 0));
  EXPECT_TRUE(cluster.ask(protocol::ListPartitionReassignmentsRequest{}).topics.empty());
}

TEST(Reassignment, WaitsOnlyForTheAddedFrom43UnlessItLowersTheCount) {
  const auto ends = [](const char* release, const Replicas& target) {
    TestCluster cluster{{.brokers = 4, .release = protocol::find_release(release).value()}};
    cluster.create_topic("orders", {{1, 2, 3}});
    cluster.set_isr("orders", {1, 3});
    reassign(cluster, target);
    EXPECT_TRUE(cluster.partition("orders").is_reassigning());
    if (contains(target, 4)) cluster.set_isr("orders", {1, 3, 4});
    return !cluster.partition("orders").is_reassigning();
  };
  EXPECT_FALSE(ends("4.2", {1, 2, 4}));
  EXPECT_TRUE(ends("4.3", {1, 2, 4}));
  EXPECT_FALSE(ends("4.3", {1, 2}));
}

TEST(Reassignment, CancellingDropsWhatWasAdded) {
  TestCluster cluster{{.brokers = 4}};
  cluster.create_topic("orders", {{1, 2}});
  EXPECT_EQ(reassign(cluster, std::nullopt), ErrorCode::no_reassignment_in_progress);
  reassign(cluster, Replicas{1, 3});
  reassign(cluster, Replicas{1, 4});
  EXPECT_EQ(reassign(cluster, std::nullopt), ErrorCode::none);
  EXPECT_EQ(cluster.partition("orders").replicas, (Replicas{1, 2}));
  EXPECT_FALSE(cluster.partition("orders").is_reassigning());
}

TEST(Elections, AnOperatorCanAskForThePreferredOrForAnyLeader) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1, 2}});
  EXPECT_EQ(elect(cluster, 0), ErrorCode::election_not_needed);
  reassign(cluster, Replicas{2, 1});
  EXPECT_EQ(cluster.partition("orders").leader, 1);
  EXPECT_EQ(elect(cluster, 0), ErrorCode::none);
  EXPECT_EQ(cluster.partition("orders").leader, 2);

  cluster.set_isr("orders", {2});
  cluster.crash(2);
  EXPECT_EQ(elect(cluster, 0), ErrorCode::preferred_leader_not_available);
  EXPECT_EQ(elect(cluster, 1), ErrorCode::none);
  EXPECT_EQ(cluster.partition("orders").leader, 1);
}

TEST(DynamicSettings, TheNearestValueWins) {
  TestCluster cluster{{.settings = {{"log.retention.hours", "1"}}}};
  cluster.create_topic("orders", {{1}});
  using Described = std::pair<std::string, int>;
  // Kafka calls it a default, since log.retention.ms itself is not set (ConfigHelper.configSynonyms).
  EXPECT_EQ(describe(cluster, "retention.ms", 1), Described("3600000", 5));
  cluster.set_config(ConfigResource::broker, "", "log.retention.ms", "3");
  cluster.set_config(ConfigResource::broker, "1", "log.retention.ms", "2");
  EXPECT_EQ(describe(cluster, "retention.ms", 1), Described("2", 2));
  EXPECT_EQ(describe(cluster, "retention.ms", 2), Described("3", 3));
  cluster.set_config(ConfigResource::topic, "orders", "retention.ms", "1s");
  EXPECT_EQ(describe(cluster, "retention.ms", 1), Described("1000", 1));
  cluster.set_config(ConfigResource::topic, "orders", "retention.ms", "", 1);
  EXPECT_EQ(describe(cluster, "retention.ms", 1), Described("2", 2));
}

TEST(DynamicSettings, ListsCanBeEditedAndBadChangesAreRefused) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1}});
  EXPECT_EQ(cluster.set_config(ConfigResource::topic, "orders", "cleanup.policy", "compact", 2), ErrorCode::none);
  EXPECT_EQ(cluster.set_config(ConfigResource::topic, "orders", "cleanup.policy", "delete", 3), ErrorCode::none);
  EXPECT_EQ(describe(cluster, "cleanup.policy", 1).first, "compact");
  EXPECT_EQ(cluster.set_config(ConfigResource::topic, "orders", "retention.ms", "1", 2), ErrorCode::invalid_config);
  EXPECT_EQ(cluster.set_config(ConfigResource::topic, "orders", "retension.ms", "1"), ErrorCode::invalid_config);
  EXPECT_EQ(cluster.set_config(ConfigResource::topic, "gone", "retention.ms", "1"),
            ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(cluster.set_config(ConfigResource::broker, "1", "num.partitions", "2"), ErrorCode::invalid_request);
  EXPECT_EQ(cluster.set_config(ConfigResource::broker, "9", "log.retention.ms", "2"),
            ErrorCode::broker_id_not_registered);
}

TEST(DynamicSettings, AnotherMinimumIsrEndsEligibility) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1, 2}}, {{"min.insync.replicas", "2"}});
  cluster.set_isr("orders", {1});
  EXPECT_EQ(cluster.partition("orders").eligible, Replicas{2});
  cluster.set_config(ConfigResource::topic, "orders", "min.insync.replicas", "3");
  EXPECT_TRUE(cluster.partition("orders").eligible.empty());
}

}  // namespace
}  // namespace klamm::broker
