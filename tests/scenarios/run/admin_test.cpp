// The admin client and the C++ API that runs it, on a real cluster.
#include <gtest/gtest.h>

#include "scenarios/run/world/simulation.h"
#include "sim/network.h"

namespace klamm::world {
namespace {

using clients::Admin;
using clients::Replicas;

class AdminClient : public testing::Test {
 protected:
  AdminClient() { simulation_.create_topics(kafka_, {{.name = "orders", .assignment = {{1, 2}, {2, 3}}}}); }

  // Returns once the brokers have heard of it.
  void administer(const Cluster::AdminJob& job) {
    simulation_.administer(kafka_, job);
    simulation_.run_for(2s);
  }
  clients::TopicDescription describe(const std::string& topic) {
    clients::TopicDescription description;
    administer([&](Admin& admin) { description = admin.describe_topic(topic); });
    return description;
  }
  std::string setting(const std::string& name) {
    std::string value;
    administer([&](Admin& admin) { value = admin.describe_topic_config("orders").at(name); });
    return value;
  }
  void expect_refusal(const std::string& cause, const Cluster::AdminJob& job) {
    try {
      administer(job);
      ADD_FAILURE() << "not refused with " << cause;
    } catch (const clients::ClientError& error) {
      EXPECT_NE(std::string{error.what()}.find(cause), std::string::npos) << error.what();
    }
  }

  Simulation simulation_{1};
  Cluster& kafka_ = simulation_.add_cluster({});
};

TEST_F(AdminClient, GrowsDeletesAndRecreatesATopic) {
  const protocol::Uuid first_id = describe("orders").id;
  administer([](Admin& admin) { admin.add_partitions("orders", 3); });
  const auto partitions = describe("orders").partitions;
  ASSERT_EQ(partitions.size(), 3U);
  EXPECT_EQ(partitions[1].replicas, (Replicas{2, 3}));
  EXPECT_EQ(partitions[2].isr.size(), 2U);

  administer([](Admin& admin) { admin.delete_topic("orders"); });
  simulation_.create_topics(kafka_, {{.name = "orders", .partitions = 1, .replicas = 3}});
  EXPECT_NE(describe("orders").id, first_id);
}

TEST_F(AdminClient, ATopicsOwnSettingGoesOverTheClustersDefault) {
  administer([](Admin& admin) { admin.alter_cluster_config({{"log.retention.ms", "5000"}}); });
  EXPECT_EQ(setting("retention.ms"), "5000");
  administer([](Admin& admin) { admin.alter_topic_config("orders", {{"retention.ms", "7000"}}); });
  EXPECT_EQ(setting("retention.ms"), "7000");
  administer([](Admin& admin) { admin.alter_topic_config("orders", {{"retention.ms", std::nullopt}}); });
  EXPECT_EQ(setting("retention.ms"), "5000");
}

TEST_F(AdminClient, ReassignsAndElectsThePreferredLeader) {
  administer([](Admin& admin) { admin.reassign({"orders", 0}, {3, 1}); });
  EXPECT_EQ(describe("orders").partitions[0].replicas, (Replicas{3, 1}));
  EXPECT_EQ(kafka_.leader_of("orders", 0), kafka_.brokers()[0]);
  administer([](Admin& admin) { admin.elect_preferred({}); });
  EXPECT_EQ(kafka_.leader_of("orders", 0), kafka_.brokers()[2]);
}

TEST_F(AdminClient, PassesOnWhatTheClusterRefuses) {
  expect_refusal("TOPIC_ALREADY_EXISTS", [](Admin& admin) { admin.create_topics({{.name = "orders"}}); });
  expect_refusal("INVALID_REPLICATION_FACTOR",
                 [](Admin& admin) { admin.create_topics({{.name = "wide", .replicas = 4}}); });
  expect_refusal("INVALID_PARTITIONS", [](Admin& admin) { admin.add_partitions("orders", 1); });
  expect_refusal("INVALID_CONFIG",
                 [](Admin& admin) { admin.alter_topic_config("orders", {{"retention.ms", "soon"}}); });
  expect_refusal("INVALID_REPLICA_ASSIGNMENT", [](Admin& admin) { admin.reassign({"orders", 0}, {1, 9}); });
  expect_refusal("OFFSET_OUT_OF_RANGE", [](Admin& admin) { admin.delete_records({"orders", 0}, protocol::Offset{5}); });
  expect_refusal("LOG_DIR_NOT_FOUND", [](Admin& admin) { admin.move_to_directory({"orders", 0}, 1, "/none"); });
}

TEST_F(AdminClient, GetsPastABrokerWhoseMetadataIsStale) {
  sim::Network& network = simulation_.world().network();
  network.block(kafka_.controllers()[0]->id(), kafka_.brokers()[0]->id());
  network.block(kafka_.brokers()[0]->id(), kafka_.controllers()[0]->id());
  simulation_.run_for(10s);
  kafka_.brokers()[1]->request_stop();
  simulation_.run_for(5s);
  ASSERT_EQ(kafka_.leader_of("orders", 1), kafka_.brokers()[2]);
  protocol::Offset end = protocol::no_offset;
  administer([&](Admin& admin) { end = admin.list_offset({"orders", 1}, Admin::latest); });
  EXPECT_EQ(end, 0);
}

TEST_F(AdminClient, GivesUpAfterAMinuteWithoutBrokers) {
  for (sim::Host* broker : kafka_.brokers()) broker->kill();
  const sim::Instant start = simulation_.world().now();
  expect_refusal("timed out", [](Admin& admin) { admin.describe_topic("orders"); });
  EXPECT_GE(simulation_.world().now() - start, 60s);
  EXPECT_LT(simulation_.world().now() - start, 61s);
  simulation_.settle();
  EXPECT_EQ(check::judge(simulation_.history())[check::Metric::stuck], 0);
  EXPECT_TRUE(kafka_.is_up());
}

}  // namespace
}  // namespace klamm::world
