#include <fmt/core.h>
#include <gtest/gtest.h>

#include "protocol/messages/alter_share_group_offsets.h"
#include "protocol/messages/delete_groups.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_share_group_offsets.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/share_fetch.h"
#include "protocol/messages/share_group_describe.h"
#include "protocol/messages/share_group_heartbeat.h"
#include "protocol/records/batch_builder.h"
#include "protocol/rpc/channel.h"
#include "tests/broker/coordinator_cluster.h"

namespace klamm::test {
namespace {

const std::string state_topic = "__share_group_state";

// The group `workers` on orders-0, which has 30 records in batches of 10.
class ShareCluster : public CoordinatorCluster {
 public:
  explicit ShareCluster(const std::string& release = "4.2")
      : CoordinatorCluster({3,
                            release,
                            {{"share.coordinator.state.topic.num.partitions", "1"},
                             {"share.coordinator.snapshot.update.records.per.snapshot", "2"}}}) {}

  void begin() {
    for (int batch = 0; batch < 3; ++batch) produce();
    const AlterShareGroupOffsetsRequest from_zero{"workers", {{"orders", {{0, 0}}}}};
    topic_id_ = await(send(leader(offsets_topic), from_zero), 10s).responses.at(0).topic_id;
    let_settle();
  }

  NodeId leader(const std::string& topic) {
    MetadataRequest request;
    request.topics = {{{{}, topic}}};
    const MetadataResponse response = call(any_live(), request, 4);
    for (const auto& partition : response.topics.at(0).partitions) {
      if (partition.partition_index == 0) return partition.leader_id;
    }
    return no_node;
  }
  NodeId any_live() { return node(1).running() ? NodeId{1} : NodeId{2}; }

  void produce() {
    BatchBuilder batch;
    for (int record = 0; record < 10; ++record) batch.append(node(1).calendar_ms(), std::nullopt, "job");
    ProduceRequest request{.acks = -1, .timeout_ms = 1000};
    request.topic_data.push_back({.name = "orders", .partition_data = {{0, batch.finish()}}});
    call(leader("orders"), request, 9);
  }

  // Fetches, and acknowledges a second later, which is just after this returns. Its connection lasts as long as its
  // host.
  sim::Host& run_member(const std::string& id, const std::vector<AcknowledgementBatch>& acknowledgements,
                        int32_t max_records) {
    const sim::Address address{"node-" + std::to_string(leader("orders")), broker::broker_port};
    acquired.clear();
    acknowledged.reset();
    sim::Host& member = world.add_host(id, [=, this](sim::Host& host) {
      Channel channel{host, address, {.client_id = id}};
      ShareFetchRequest request{"workers", id, 0, 500, 1, INT32_MAX, max_records, 10};
      request.topics = {{topic_id_, {{0}}}};
      const ShareFetchResponse response = channel.call(request, 1min).value();
      for (const auto& topic : response.responses) {
        for (const auto& [first, last, count] : topic.partitions.at(0).acquired_records)
          acquired += fmt::format("{}-{}x{} ", first, last, count);
      }
      host.sleep(1s);
      request.share_session_epoch = 1;
      request.max_records = 0;
      request.topics[0].partitions[0].acknowledgement_batches = acknowledgements;
      if (!acknowledgements.empty())
        acknowledged = channel.call(request, 2min).value().responses.at(0).partitions.at(0).acknowledge_error_code;
      host.wait_for_stop();
    });
    member.start();
    world.run_for(900ms);
    return member;
  }

  DescribeShareGroupOffsetsResponse::Group describe_offsets() {
    return call(leader(offsets_topic), DescribeShareGroupOffsetsRequest{{{"workers"}}}).groups.at(0);
  }
  ShareGroupHeartbeatResponse heartbeat(int32_t epoch) {
    const std::vector<std::string> topics{"orders"};
    return call(leader(offsets_topic), ShareGroupHeartbeatRequest{"workers", "a", epoch, {}, topics}, 1);
  }
  Offset state_log_offset(Timestamp which) {
    const ListOffsetsRequest request{.replica_id = -1, .topics = {{state_topic, {{0, -1, which}}}}};
    return call(leader(state_topic), request).topics.at(0).partitions.at(0).offset;
  }

  std::string acquired;
  std::optional<ErrorCode> acknowledged;

 private:
  Uuid topic_id_;
};

TEST(ShareGroups, WhatWasAcknowledgedOutlivesEachBroker) {
  for (const NodeId victim : node_ids({1, 2, 3})) {
    ShareCluster kafka;
    kafka.begin();
    kafka.heartbeat(0);
    kafka.world.run_for(1s);
    const int32_t epoch = kafka.heartbeat(0).member_epoch;
    const bool led = kafka.leader("orders") == victim;
    kafka.run_member("a", {{0, 4, {AcknowledgeType::release}}, {10, 19, {AcknowledgeType::accept}}}, 500);
    EXPECT_EQ(kafka.acquired, "0-9x1 10-19x1 20-29x1 ");
    kafka.world.run_for(1s);
    EXPECT_EQ(kafka.acknowledged, ErrorCode::none);

    kafka.node(victim).kill();
    kafka.world.run_for(15s);
    const ShareGroupHeartbeatResponse beat = kafka.heartbeat(epoch);
    EXPECT_EQ(beat.member_epoch, epoch);
    EXPECT_EQ(beat.assignment.value().topic_partitions.at(0).partitions.size(), 2U);
    // Locks are not stored, and neither are the deliveries that they stood for.
    kafka.run_member("b", {}, 500);
    EXPECT_EQ(kafka.acquired, led ? "0-4x2 5-9x1 20-29x1 " : "0-4x2 ") << victim;
  }
}

TEST(ShareGroups, LocksEndWithTheirTimeOrTheirConnection) {
  ShareCluster kafka;
  kafka.begin();
  kafka.run_member("a", {}, 10);
  kafka.run_member("b", {}, 10).kill();
  kafka.let_settle();
  kafka.run_member("c", {{10, 19, {AcknowledgeType::accept}}}, 10);
  EXPECT_EQ(kafka.acquired, "10-19x2 ");
  kafka.world.run_for(30s);
  kafka.run_member("d", {}, 500);
  EXPECT_EQ(kafka.acquired, "0-9x2 20-29x1 ");
  EXPECT_EQ(kafka.describe_offsets().topics.at(0).partitions.at(0).lag, 20);
}

TEST(ShareGroups, AnAcknowledgementThatCannotBeStoredFailsAndIsUndone) {
  ShareCluster kafka;
  kafka.begin();
  const NodeId leader = kafka.leader("orders");
  kafka.run_member("a", {{0, 9, {AcknowledgeType::accept}}}, 10);
  for (const NodeId other : {kafka.other_than(leader), kafka.other_than(kafka.other_than(leader))})
    kafka.node(other).kill();
  kafka.world.run_until([&] { return kafka.acknowledged.has_value(); }, 2min);
  EXPECT_EQ(kafka.acknowledged, ErrorCode::coordinator_not_available);
  kafka.node(kafka.other_than(leader)).start();
  kafka.world.run_for(20s);
  kafka.run_member("b", {}, 10);
  EXPECT_EQ(kafka.acquired, "0-9x2 ");
}

TEST(ShareGroups, TheStateTopicIsPrunedAndStillLoads) {
  ShareCluster kafka;
  kafka.begin();
  for (const char* id : {"a", "b", "c"}) {
    kafka.run_member(id, {}, 10).kill();
    kafka.let_settle();
  }
  kafka.world.skip(20min);
  EXPECT_EQ(kafka.state_log_offset(ListOffsetsRequest::earliest) + 1,
            kafka.state_log_offset(ListOffsetsRequest::latest));
  kafka.restart(kafka.leader(state_topic));
  kafka.run_member("d", {}, 10);
  EXPECT_EQ(kafka.acquired, "0-4x4 ");
}

TEST(ShareGroups, ADeletedTopicOrGroupTakesItsStatesAlong) {
  ShareCluster kafka;
  kafka.begin();
  const Offset before = kafka.state_log_offset(ListOffsetsRequest::latest);
  kafka.call(1, DeleteTopicsRequest{.topic_names = {"orders"}, .timeout_ms = 1000}, 4);
  kafka.let_settle();
  EXPECT_EQ(kafka.state_log_offset(ListOffsetsRequest::latest), before + 1);
  EXPECT_TRUE(kafka.describe_offsets().topics.empty());

  const NodeId coordinator = kafka.leader(offsets_topic);
  kafka.world.skip(30 * 24h);
  EXPECT_EQ(kafka.call(coordinator, ShareGroupDescribeRequest{{"workers"}}).groups.at(0).group_state, "Empty");
  EXPECT_EQ(kafka.call(coordinator, DeleteGroupsRequest{{"workers"}}).results.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(kafka.heartbeat(1).error_code, ErrorCode::group_id_not_found);
}

TEST(ShareGroups, AreOffByDefaultBefore42) {
  ShareCluster kafka{"4.1"};
  EXPECT_EQ(kafka.heartbeat(0).error_code, ErrorCode::unsupported_version);
}

}  // namespace
}  // namespace klamm::test
