// The requests of the group `billing` under the consumer protocol.
#pragma once

#include <gtest/gtest.h>

#include "broker/groups/consumer/consumer_state.h"
#include "protocol/messages/consumer_group_describe.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/delete_groups.h"
#include "tests/broker/groups/group_cluster.h"

namespace klamm::test {

using broker::PartitionSet;

struct TestConsumer {
  std::string id;
  std::optional<std::string> instance_id = {};
  int32_t epoch = 0;
  PartitionSet owned = {};     // what it says it holds
  PartitionSet assigned = {};  // what it was last told to hold
  std::string pattern = {};    // in place of the name `orders`
  std::optional<std::string> assignor = {};
  int32_t interval_ms = 0;
};

class ConsumerCluster : public GroupCluster {
 public:
  explicit ConsumerCluster(const ClusterOptions& options = {}) : GroupCluster{options} {}

  ErrorCode beat(TestConsumer& consumer) {
    using Names = std::vector<std::string>;
    const ConsumerGroupHeartbeatRequest request{
        .group_id = "billing",
        .member_id = consumer.id,
        .member_epoch = consumer.epoch,
        .instance_id = consumer.instance_id,
        .rebalance_timeout_ms = 20'000,
        .subscribed_topic_names = consumer.pattern.empty() ? Names{"orders"} : Names{},
        .subscribed_topic_regex = consumer.pattern,
        .server_assignor = consumer.assignor,
        .topic_partitions = broker::by_topic<ConsumerGroupHeartbeatRequest::TopicPartitions>(consumer.owned)};
    const auto response = call(coordinator(), request);
    if (response.error_code == ErrorCode::none) consumer.epoch = response.member_epoch;
    consumer.interval_ms = response.heartbeat_interval_ms;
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
  ErrorCode commit_as(const TestConsumer& consumer, Offset offset, PartitionIndex index = 0) {
    const auto request = commit_request({.id = consumer.id, .generation = consumer.epoch}, index, offset);
    return call(coordinator(), request, 9).topics.at(0).partitions.at(0).error_code;
  }
  ErrorCode delete_group() { return call(coordinator(), DeleteGroupsRequest{{"billing"}}).results.at(0).error_code; }
};

}  // namespace klamm::test
