// What the data path's handlers answer.
#include <gtest/gtest.h>

#include "protocol/messages/alter_replica_log_dirs.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/delete_records.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_log_dirs.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/write_txn_markers.h"
#include "protocol/records/batch_builder.h"
#include "sim/disk.h"
#include "tests/broker/replication/test_cluster.h"

namespace klamm::broker {
namespace {

using protocol::FetchRequest;
using protocol::FetchResponse;
using protocol::ListOffsetsRequest;

Values values_in(const FetchResponse& response) { return values_of(only(response).records.span()); }

TEST(Produce, RefusesBadRequestsWithoutWriting) {
  TestCluster kafka;
  const auto error_after = [&](const std::function<void(protocol::ProduceRequest&)>& damage) {
    protocol::ProduceRequest request = kafka.produce_request({"a"});
    damage(request);
    return only(kafka.call(1, request)).error_code;
  };
  const auto data = [](auto& request) -> auto& { return request.topic_data[0].partition_data[0]; };
  EXPECT_EQ(error_after([](auto& request) { request.acks = 2; }), ErrorCode::invalid_required_acks);
  EXPECT_EQ(error_after([](auto& request) { ++request.topic_data[0].topic_id.low; }), ErrorCode::unknown_topic_id);
  EXPECT_EQ(error_after([&](auto& request) { data(request).index = -1; }), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(error_after([&](auto& request) { data(request).records = {}; }), ErrorCode::invalid_record);
  EXPECT_EQ(error_after([&](auto& request) { data(request).records = data(request).records.slice(0, 62); }),
            ErrorCode::invalid_record);
  EXPECT_EQ(kafka.log_end(1), 0);
}

TEST(Produce, WithAcksZeroOnlyAnErrorIsHeardOfAndItClosesTheConnection) {
  TestCluster kafka;
  const auto to_leader = kafka.send(1, kafka.produce_request({"a"}, 0));
  const auto to_follower = kafka.send(2, kafka.produce_request({"b"}, 0));
  kafka.run_for(1s);
  EXPECT_FALSE(to_leader->is_over);
  EXPECT_TRUE(to_follower->is_over && !to_follower->response);
  EXPECT_EQ(kafka.stored(2), Values{"a"});
}

TEST(Fetch, ConsumersReadBelowTheHighWatermark) {
  TestCluster kafka;
  kafka.produce(1, {"committed"});
  kafka.cut(1, 3);
  kafka.produce(1, {"not yet"}, 1);
  EXPECT_EQ(values_in(kafka.call(1, kafka.fetch_request(0))), Values{"committed"});
  EXPECT_EQ(only(kafka.call(1, kafka.fetch_request(2))).error_code, ErrorCode::none);
  EXPECT_EQ(only(kafka.call(1, kafka.fetch_request(3))).error_code, ErrorCode::offset_out_of_range);
  // A follower answers only the versions that can be sent to one (KIP-392).
  EXPECT_EQ(only(kafka.call(2, kafka.fetch_request(0))).error_code, ErrorCode::none);
  const protocol::Rules old{protocol::Release{2, 2}};
  EXPECT_EQ(only(kafka.finish(kafka.send(2, kafka.fetch_request(0), &old))).error_code,
            ErrorCode::not_leader_or_follower);
}

TEST(Fetch, WaitsForMinBytesOrForItsTime) {
  TestCluster kafka;
  FetchRequest request = kafka.fetch_request(0);
  request.min_bytes = 500;
  request.max_wait_ms = 5000;
  const auto patient = kafka.send(1, request);
  request.max_wait_ms = 500;
  const auto hasty = kafka.send(1, request);
  kafka.produce(1, {"small"});
  kafka.run_for(1s);
  EXPECT_EQ(values_in(hasty->response.value()), Values{"small"});
  EXPECT_GE(hasty->took, 500ms);
  EXPECT_FALSE(patient->is_over);
  kafka.produce(1, {std::string(500, 'x')});
  EXPECT_EQ(values_in(kafka.finish(patient)).size(), 2U);
  EXPECT_LT(patient->took, 2s);
}

TEST(Fetch, ABatchAboveTheLimitComesWholeOnlyWithKip74) {
  for (const bool has_bug : {false, true}) {
    TestCluster kafka{{.bugs = has_bug ? Values{"KIP-74"} : Values{}}};
    kafka.produce(1, {std::string(500, 'x')});
    FetchRequest request = kafka.fetch_request(0);
    request.topics[0].partitions[0].partition_max_bytes = 100;
    EXPECT_EQ(values_in(kafka.call(1, request)).size(), has_bug ? 0U : 1U);
  }
}

TEST(Fetch, ASessionAnswersOnlyWithNews) {
  TestCluster kafka;
  FetchRequest request = kafka.fetch_request(0);
  request.session_epoch = 0;
  const FetchResponse opened = kafka.call(1, request);
  EXPECT_EQ(only(opened).high_watermark, 0);
  ASSERT_NE(opened.session_id, 0);

  int32_t epoch = 0;
  const auto next = [&](FetchRequest changes = {}) {
    changes.session_id = opened.session_id;
    changes.session_epoch = ++epoch;
    return kafka.call(1, changes);
  };
  EXPECT_TRUE(next().responses.empty());
  kafka.produce(1, {"a"});
  EXPECT_EQ(values_in(next()), Values{"a"});
  EXPECT_EQ(values_in(next()), Values{"a"}) << "until the consumer moves on";
  EXPECT_TRUE(next(kafka.fetch_request(1)).responses.empty());

  ++epoch;
  EXPECT_EQ(next().error_code, ErrorCode::invalid_fetch_session_epoch);
  epoch -= 2;
  EXPECT_EQ(next({.forgotten_topics_data = {{"t", kafka.topic_id(), {0}}}}).session_id, 0);
  EXPECT_EQ(next().error_code, ErrorCode::fetch_session_id_not_found);
}

TEST(Fetch, WithoutAFreeSessionSlotFollowersStillReplicate) {
  TestCluster kafka{{.broker_config = {{"max.incremental.fetch.session.cache.slots", "0"}}}};
  kafka.run_for(1min);
  EXPECT_EQ(kafka.produce(1, {"a"}, -1, 1s), ErrorCode::none);
  FetchRequest request = kafka.fetch_request(0);
  request.session_epoch = 0;
  EXPECT_EQ(kafka.call(1, request).session_id, 0);
}

TEST(Fetch, DeletingTheTopicEndsAWaitAndRemovesTheFiles) {
  TestCluster kafka;
  kafka.produce(1, {"a"});
  FetchRequest request = kafka.fetch_request(1);
  request.max_wait_ms = 60'000;
  const auto waiting = kafka.send(1, request);
  kafka.call(1, protocol::DeleteTopicsRequest{.topics = {{.name = "t"}}, .timeout_ms = 1000});
  kafka.run_for(1s);
  EXPECT_EQ(only(waiting->response.value()).error_code, ErrorCode::unknown_topic_id);
  for (const NodeId id : std::vector<NodeId>{1, 2, 3}) EXPECT_TRUE(kafka.stored(id).empty());
}

TEST(ListOffsets, FindsByTimeBelowTheHighWatermark) {
  TestCluster kafka;
  kafka.produce(1, {"early"});
  kafka.run_for(1s);
  const protocol::Timestamp between = kafka.broker(1).calendar_ms();
  kafka.cut(1, 3);
  kafka.produce(1, {"late"}, 1);
  EXPECT_EQ(kafka.list_offset(1, between).offset, protocol::no_offset);
  kafka.heal();
  kafka.run_until([&] { return kafka.high_watermark(1) == 2; });
  EXPECT_EQ(kafka.list_offset(1, between).offset, 1);
  EXPECT_EQ(kafka.list_offset(1, ListOffsetsRequest::max_timestamp).offset, 1);
}

TEST(DeleteRecords, WaitsForLiveFollowersAndMayCutInsideABatch) {
  TestCluster kafka;
  kafka.stop(3);
  kafka.produce(1, {"a", "b", "c"});
  const auto delete_before = [&](Offset offset) {
    return kafka.call(1, protocol::DeleteRecordsRequest{{{"t", {{0, offset}}}}, 2000}).topics.at(0).partitions.at(0);
  };
  EXPECT_EQ(delete_before(4).error_code, ErrorCode::offset_out_of_range);
  EXPECT_EQ(delete_before(1).low_watermark, 1);
  EXPECT_EQ(only(kafka.call(1, kafka.fetch_request(0))).error_code, ErrorCode::offset_out_of_range);
  kafka.broker(3).start();
  kafka.await_isr({1, 2, 3});
  kafka.cut(1, 2);
  EXPECT_EQ(delete_before(2).error_code, ErrorCode::request_timed_out);
}

TEST(WriteTxnMarkers, AnAbortReleasesCommittedReadersAndIsListedForThem) {
  TestCluster kafka{{.release = "3.5"}};
  protocol::BatchBuilder batch{{.producer_id = 7, .producer_epoch = 0, .base_sequence = 0, .is_transactional = true}};
  batch.append(0, "key", "a");
  protocol::ProduceRequest write = kafka.produce_request({"placeholder"});
  write.topic_data[0].partition_data[0].records = batch.finish();
  EXPECT_EQ(only(kafka.call(1, write)).error_code, ErrorCode::none);
  FetchRequest read = kafka.fetch_request(0);
  read.isolation_level = 1;
  EXPECT_TRUE(values_in(kafka.call(1, read)).empty());

  const protocol::WriteTxnMarkersRequest abort{{{7, 0, false, {{"t", {0, 1}}}}}};
  const auto answers = kafka.call(1, abort).markers.at(0).topics.at(0).partitions;
  EXPECT_EQ(answers.at(0).error_code, ErrorCode::none);
  EXPECT_EQ(answers.at(1).error_code, ErrorCode::unknown_topic_or_partition);
  const FetchResponse response = kafka.call(1, read);
  EXPECT_EQ(only(response).last_stable_offset, 2);
  EXPECT_EQ(only(response).aborted_transactions.value().at(0).producer_id, 7);
}

const Config two_directories{{"log.dirs", "/a,/b"}};

ErrorCode move_to(TestCluster& kafka, NodeId id, const std::string& path) {
  return kafka.call(id, protocol::AlterReplicaLogDirsRequest{{{path, {{"t", {0}}}}}})
      .results.at(0)
      .partitions.at(0)
      .error_code;
}

TEST(LogDirectories, LeaderAndFollowerMoveAndCarryOn) {
  TestCluster kafka{{.broker_config = two_directories}};
  kafka.produce(1, {"a"});
  EXPECT_EQ(move_to(kafka, 1, "/c"), ErrorCode::log_dir_not_found);
  EXPECT_EQ(move_to(kafka, 1, "/b"), ErrorCode::none);
  EXPECT_EQ(move_to(kafka, 2, "/b"), ErrorCode::none);
  EXPECT_EQ(kafka.produce(1, {"b"}), ErrorCode::none);
  kafka.run_for(1s);
  for (const NodeId id : std::vector<NodeId>{1, 2}) {
    EXPECT_TRUE(kafka.stored(id, "/a").empty());
    EXPECT_EQ(kafka.stored(id, "/b"), (Values{"a", "b"}));
  }
  const auto directories = kafka.call(1, protocol::DescribeLogDirsRequest{}).results;
  EXPECT_TRUE(directories.at(0).topics.empty());
  EXPECT_GT(directories.at(1).topics.at(0).partitions.at(0).partition_size, 0);
}

TEST(LogDirectories, AFailedDirectoryCostsTheLeadershipButNotTheBroker) {
  TestCluster kafka{{.broker_config = two_directories}};
  kafka.produce(1, {"a"});
  kafka.broker(1).disk("/a").fail();
  EXPECT_EQ(kafka.produce(1, {"b"}), ErrorCode::kafka_storage_error);
  kafka.await_leader(2);
  EXPECT_EQ(kafka.produce(2, {"c"}, -1, 5s), ErrorCode::none);
  EXPECT_EQ(kafka.call(1, protocol::DescribeLogDirsRequest{}).results.at(0).error_code, ErrorCode::kafka_storage_error);

  kafka.stop(1);
  kafka.broker(1).disk("/a").repair();
  kafka.broker(1).start();
  kafka.await_isr({1, 2, 3});
  EXPECT_EQ(kafka.stored(1, "/a"), (Values{"a", "c"}));
}

TEST(ApiVersions, OffersTheReleasesVersionsOfWhatBrokersServe) {
  TestCluster kafka{{.release = "1.1"}};
  std::map<protocol::ApiKey, int16_t> newest;
  const protocol::Rules client{protocol::release_lines().back()};
  for (const auto& api : kafka.finish(kafka.send(1, protocol::ApiVersionsRequest{"test", "1"}, &client)).api_keys) {
    newest[static_cast<protocol::ApiKey>(api.api_key)] = api.max_version;
  }
  EXPECT_EQ(newest.at(protocol::ApiKey::produce), 5);
  EXPECT_EQ(newest.at(protocol::ApiKey::fetch), 7);
  EXPECT_FALSE(newest.contains(protocol::ApiKey::vote));
}

TEST(ApiVersions, SendsAClientThatMeantAnotherBrokerBackToItsBootstrapServersFrom44) {
  TestCluster kafka{{.release = "4.4"}};
  const std::optional<std::string> cluster = kafka.call(1, protocol::MetadataRequest{}).cluster_id;
  const auto error_for = [&](const std::optional<std::string>& cluster_id, NodeId node) {
    return kafka.call(1, protocol::ApiVersionsRequest{"test", "1", cluster_id, node}).error_code;
  };
  EXPECT_EQ(error_for(std::nullopt, protocol::no_node), ErrorCode::none);
  EXPECT_EQ(error_for(cluster, 1), ErrorCode::none);
  EXPECT_EQ(error_for(cluster, 2), ErrorCode::rebootstrap_required);
  EXPECT_EQ(error_for("another", 1), ErrorCode::rebootstrap_required);
  EXPECT_EQ(error_for(std::nullopt, 1), ErrorCode::invalid_request);
}

}  // namespace
}  // namespace klamm::broker
