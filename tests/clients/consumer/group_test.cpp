#include "tests/clients/consumer/consumer_fixture.h"

namespace klamm::clients {
namespace {

using protocol::Scope;

class Group : public ConsumerFixture {
 protected:
  // "+2" for two partitions assigned, "-2" for revoked, "!2" for lost.
  static RebalanceListener recorder(std::string& calls) {
    const auto record = [&calls](const char* sign) {
      return [&calls, sign](const Partitions& partitions) { calls += sign + std::to_string(partitions.size()); };
    };
    return {record("+"), record("-"), record("!")};
  }

  sim::Host& start_member(const ClientConfig& config, std::string& calls) {
    return start([config, &calls](sim::Host& host) {
      Consumer consumer{host, config};
      consumer.subscribe({"orders"}, recorder(calls));
      while (!host.stop_requested()) consumer.poll(1s);
      consumer.close();
    });
  }

  protocol::Offset committed_offset(sim::Host& host) const {
    Consumer onlooker{host, java()};
    const auto committed = onlooker.committed(first);
    return committed ? committed->offset : protocol::no_offset;
  }

  std::string old_calls;
  std::string new_calls;
};

TEST_F(Group, EveryReleaseResumesWhereTheLastOneClosed) {
  start_cluster();
  protocol::Offset next = 0;
  for (const protocol::Release release :
       {protocol::Release{0, 10, 2}, {1, 1, 1}, {2, 0, 1}, {2, 3, 1}, {2, 5, 1}, {3, 2, 3}, {4, 2, 0}}) {
    produce(2);
    run([&](sim::Host& host) {
      Consumer consumer{host, java({}, release)};
      consumer.subscribe({"orders"});
      EXPECT_EQ(read(consumer, 2), (Offsets{next, next + 1}));
      consumer.close();
    });
    next += 2;
  }
}

TEST_F(Group, AnEagerRebalanceRevokesEverything) {
  start_cluster(4);
  start_member(java(), old_calls);
  simulation.run_for(10s);
  sim::Host& newcomer = start_member(java(), new_calls);
  simulation.run_for(10s);
  newcomer.request_stop();
  simulation.run_for(10s);
  EXPECT_EQ(old_calls, "+4-4+2-2+4");
  EXPECT_EQ(new_calls, "+2-2");
}

TEST_F(Group, ACooperativeRebalanceRevokesOnlyWhatMoves) {
  start_cluster(4);
  const ClientConfig config = java({{"partition.assignment.strategy", "CooperativeStickyAssignor"}});
  start_member(config, old_calls);
  simulation.run_for(10s);
  start_member(config, new_calls);
  simulation.run_for(10s);
  EXPECT_EQ(old_calls, "+4-2+0+0");
  EXPECT_EQ(new_calls, "+0+2");
}

TEST_F(Group, TheLeaderRebalancesForNewPartitions) {
  start_cluster(1);
  start_member(java({{"metadata.max.age.ms", "20s"}}), old_calls);
  simulation.run_for(10s);
  simulation.administer(*kafka, [](Admin& admin) { admin.add_partitions("orders", 3); });
  simulation.run_for(5s);
  EXPECT_EQ(old_calls, "+1");
  simulation.run_for(10s);
  EXPECT_EQ(old_calls, "+1-1+3");
}

TEST_F(Group, AStaticMemberReturnsWithoutARebalance) {
  start_cluster(2);
  start_member(java({{"group.instance.id", "a"}}), old_calls);
  sim::Host& restarted = start_member(java({{"group.instance.id", "b"}}), new_calls);
  simulation.run_for(10s);
  restarted.request_stop();
  simulation.run_for(20s);
  restarted.start();
  simulation.run_for(1min);
  EXPECT_EQ(old_calls, "+1");
  EXPECT_EQ(new_calls, "+1-1+1");
}

TEST_F(Group, ASecondHolderOfAnInstanceIdFencesTheFirst) {
  start_cluster();
  const ClientConfig config = java({{"group.instance.id", "a"}});
  std::string error;
  start([&](sim::Host& host) {
    Consumer consumer{host, config};
    consumer.subscribe({"orders"});
    error = error_of([&] { read(consumer, 1, 60); });
  });
  simulation.run_for(10s);
  start_member(config, new_calls);
  simulation.run_for(10s);
  EXPECT_EQ(error, "FENCED_INSTANCE_ID");
  EXPECT_EQ(new_calls, "+1");
}

TEST_F(Group, HeartbeatsOutlastTheSessionButNotThePollInterval) {
  start_cluster();
  produce(1);
  run([&](sim::Host& host) {
    Consumer consumer{host, java({{"enable.auto.commit", "false"}, {"max.poll.interval.ms", "2m"}})};
    consumer.subscribe({"orders"}, recorder(old_calls));
    read(consumer, 1);
    host.sleep(119s);
    EXPECT_EQ(error_of([&] { consumer.commit_sync({{first, 0}}); }), "none");
    host.sleep(2s);
    EXPECT_EQ(error_of([&] { consumer.commit_sync(); }), "COMMIT_FAILED");
    EXPECT_EQ(read(consumer, 1), Offsets{0});
  });
  EXPECT_EQ(old_calls, "+1!1+1");
}

TEST_F(Group, JavaAutoCommitsOnlyInsidePoll) {
  start_cluster();
  produce(3);
  run([&](sim::Host& host) {
    Consumer consumer{host, java()};
    consumer.subscribe({"orders"});
    read(consumer, 3);
    host.sleep(1min);
    EXPECT_EQ(committed_offset(host), -1);
    consumer.poll(100ms);
    EXPECT_EQ(committed_offset(host), 3);
  });
}

TEST_F(Group, LibrdkafkaCommitsWhatItHandedOutWhileTheWorkGoesOn) {
  start_cluster();
  produce(3);
  run([&](sim::Host& host) {
    Consumer consumer{host, config_of(Scope::librdkafka, {})};
    consumer.subscribe({"orders"});
    EXPECT_EQ(read(consumer, 1), Offsets{0});
    host.sleep(6s);
    EXPECT_EQ(committed_offset(host), 1);
  });
}

TEST_F(Group, LibrdkafkaCanLeaveStoringToTheApplication) {
  start_cluster();
  produce(3);
  run([&](sim::Host& host) {
    Consumer consumer{host, config_of(Scope::librdkafka, {{"enable.auto.offset.store", "false"}})};
    consumer.subscribe({"orders"});
    read(consumer, 3);
    host.sleep(6s);
    EXPECT_EQ(committed_offset(host), -1);
    consumer.store_offset({first, 2});
    host.sleep(6s);
    EXPECT_EQ(committed_offset(host), 2);
  });
}

TEST_F(Group, OnlyLibrdkafkaGivesUpItsPartitionsWhenTheCoordinatorIsSilent) {
  start_cluster();
  start_member(java({{"group.id", "java"}}), old_calls);
  start_member(config_of(Scope::librdkafka, {}), new_calls);
  simulation.run_for(10s);
  kafka->brokers()[0]->pause();
  simulation.run_for(50s);
  EXPECT_EQ(old_calls, "+1");
  EXPECT_EQ(new_calls, "+1!1");
}

TEST_F(Group, OnlyASynchronousCommitIsRetried) {
  start_cluster();
  const world::Interception refusal{.spec = {.api = protocol::ApiKey::offset_commit,
                                             .action = scenarios::Intercept::Action::error,
                                             .error = protocol::ErrorCode::not_coordinator}};
  run([&](sim::Host& host) {
    Consumer consumer{host, java({{"enable.auto.commit", "false"}})};
    consumer.assign({first});
    simulation.interceptor().arm(refusal);
    consumer.commit_sync({{first, 5}});
    simulation.interceptor().arm(refusal);
    std::string outcome;
    consumer.commit_async({{first, 9}}, [&](const auto& error) { outcome = error ? error->name() : "none"; });
    read(consumer, 1, 3);
    EXPECT_EQ(outcome, "NOT_COORDINATOR");
    EXPECT_EQ(committed_offset(host), 5);
  });
}

TEST_F(Group, AMemberOfTheConsumerProtocolLeavesThoughItsListenerThrows) {
  start_cluster();
  produce(1);
  run([&](sim::Host& host) {
    const ClientConfig config = java({{"group.protocol", "consumer"}, {"enable.auto.commit", "false"}});
    RebalanceListener listener;
    listener.on_revoked = [](const Partitions& /*partitions*/) { throw ClientError(Failure::timeout, "too slow"); };
    Consumer consumer{host, config};
    consumer.subscribe({"orders"}, listener);
    EXPECT_EQ(read(consumer, 1, 20).size(), 1U);
    EXPECT_NE(error_of([&] { consumer.unsubscribe(); }), "none");

    Consumer successor{host, config};
    successor.subscribe({"orders"});
    EXPECT_EQ(read(successor, 1, 20).size(), 1U);
  });
}

TEST_F(Group, AnIdleMemberLetsTimeJumpAndKeepsItsPlace) {
  start_cluster(2);
  start_member(java(), old_calls);
  start_member(config_of(Scope::librdkafka, {{"group.id", "other"}}), new_calls);
  simulation.run_for(10s);
  const sim::PulseInstant before = simulation.world().clock().pulse_now();
  simulation.agenda().run_until(nullptr, simulation.world().now() + 24h, world::Pace::skip);
  EXPECT_LT(simulation.world().clock().pulse_now() - before, 20min);
  EXPECT_EQ(old_calls, "+2");
  EXPECT_EQ(new_calls, "+2");
}

}  // namespace
}  // namespace klamm::clients
