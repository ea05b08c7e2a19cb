// What the controller does when brokers, directories and controllers fail.
#include <gtest/gtest.h>

#include "sim/disk.h"
#include "tests/broker/controller/test_cluster.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;

constexpr protocol::Release under_zookeeper{2, 8, 2};
constexpr protocol::Release before_eligible_replicas{3, 9, 1};

sim::Duration time_of(TestCluster& cluster, const std::function<void()>& work) {
  const sim::Instant start = cluster.world().now();
  work();
  return cluster.world().now() - start;
}

TEST(Failover, AFreshClusterIsUpAtOnce) {
  for (const int controllers : {1, 3, 5}) {
    TestCluster cluster{{.controllers = controllers}};
    EXPECT_LT(cluster.world().now().time_since_epoch(), 200ms);
    EXPECT_LT(cluster.world().network().deliveries(), 50U * controllers);
  }
}

TEST(Failover, ASilentLeaderIsReplacedWhenItsSessionEnds) {
  for (const auto& [release, session] : {std::pair{protocol::default_release, 9s}, {under_zookeeper, 18s}}) {
    TestCluster cluster{{.release = release}};
    cluster.create_topic("orders", {{1, 3, 2}});
    const sim::Duration took = time_of(cluster, [&] { cluster.crash(1); });
    EXPECT_GT(took, session - 1s);
    EXPECT_LE(took, session);
    EXPECT_EQ(cluster.partition("orders").leader, 3);
    EXPECT_EQ(cluster.partition("orders").isr, (Replicas{3, 2}));
    EXPECT_EQ(cluster.partition("orders").leader_epoch, 1);
  }
}

TEST(Failover, ARestartAfterACrashWaitsForTheOldSession) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1, 2, 3}});
  const BrokerEpoch first_epoch = cluster.link(1).broker_epoch();
  cluster.broker(1).kill();
  EXPECT_GT(time_of(cluster, [&] { cluster.start(1); }), 8s);
  EXPECT_GT(cluster.link(1).broker_epoch(), first_epoch);
  EXPECT_EQ(cluster.link(1).image().partition("orders", 0)->leader, 2);
}

TEST(Failover, ARestartAfterACleanStopWaitsTooFromVersionFour) {
  for (const auto& [release, waits] :
       {std::pair{protocol::Release{3, 9, 1}, false}, {protocol::default_release, true}}) {
    TestCluster cluster{{.release = release}};
    cluster.create_topic("orders", {{1, 2, 3}});
    cluster.stop(1);
    EXPECT_EQ(cluster.partition("orders").leader, 2);
    const sim::Duration time = time_of(cluster, [&] { cluster.start(1); });
    EXPECT_TRUE(waits ? time > 8s : time < 1s);
  }
}

TEST(Failover, AFencedBrokerComesBackWithoutRegisteringAgain) {
  TestCluster cluster;
  cluster.create_topic("solo", {{1}});
  const BrokerEpoch epoch = cluster.link(1).broker_epoch();
  cluster.broker(1).pause();
  cluster.world().run_for(20s);
  EXPECT_EQ(cluster.partition("solo").leader, no_leader);
  cluster.broker(1).resume();
  cluster.world().run_for(3s);
  EXPECT_EQ(cluster.partition("solo").leader, 1);
  EXPECT_EQ(cluster.image().broker(1)->epoch, epoch);
}

TEST(Failover, UnderZooKeeperAShutdownWithNoSuccessorIsRetriedAndThenForced) {
  TestCluster cluster{{.release = under_zookeeper}};
  cluster.create_topic("orders", {{1, 2}});
  ASSERT_EQ(cluster.set_isr("orders", {1}), ErrorCode::none);
  cluster.broker(1).request_stop();
  cluster.world().run_for(14s);
  EXPECT_EQ(cluster.partition("orders").leader, 1);
  cluster.world().run_for(2s);
  EXPECT_FALSE(cluster.broker(1).running());
  EXPECT_EQ(cluster.partition("orders").leader, no_leader);
}

// Stops 2 and 3, crashes the leader, and brings all back with the crashed one first.
NodeId leader_after_last_replica_crashes(protocol::Release release) {
  TestCluster cluster{{.brokers = 4, .release = release}};
  cluster.create_topic("orders", {{1, 2, 3}}, {{"min.insync.replicas", "2"}});
  cluster.stop(2);
  cluster.stop(3);
  cluster.crash(1);
  EXPECT_EQ(cluster.partition("orders").leader, no_leader);
  for (const NodeId id : std::vector<NodeId>{1, 2, 3}) cluster.start(id);
  return cluster.partition("orders").leader;
}

TEST(Failover, AnEligibleReplicaLeadsInsteadOfOneThatCrashed) {
  EXPECT_EQ(leader_after_last_replica_crashes(protocol::default_release), 3);
  EXPECT_EQ(leader_after_last_replica_crashes(before_eligible_replicas), 1);
}

TEST(Failover, WhenAllHaveCrashedTheLastLeaderLeads) {
  TestCluster cluster;
  cluster.create_topic("orders", {{1, 2}}, {{"min.insync.replicas", "2"}});
  cluster.crash(1);
  cluster.crash(2);
  EXPECT_EQ(cluster.partition("orders").eligible, (Replicas{1, 2}));
  cluster.start(1);
  EXPECT_EQ(cluster.partition("orders").leader, no_leader);
  cluster.start(2);
  EXPECT_EQ(cluster.partition("orders").leader, 2);
  EXPECT_EQ(cluster.partition("orders").isr, Replicas{2});
}

TEST(Failover, AllowingUncleanElectionEndsAnOutage) {
  for (const auto& [release, is_immediate] : {std::pair{under_zookeeper, true}, {protocol::default_release, false}}) {
    TestCluster cluster{{.release = release}};
    cluster.create_topic("orders", {{1, 2}});
    cluster.set_isr("orders", {1});
    cluster.crash(1);
    EXPECT_EQ(cluster.partition("orders").leader, no_leader);
    cluster.set_config(ConfigResource::topic, "orders", "unclean.leader.election.enable", "true");
    EXPECT_EQ(cluster.partition("orders").leader, is_immediate ? NodeId{2} : no_leader);
    cluster.world().skip(5min);
    EXPECT_EQ(cluster.partition("orders").leader, 2);
    EXPECT_EQ(cluster.partition("orders").isr, Replicas{2});
  }
}

TEST(Failover, LeadershipReturnsAtTheNextCheck) {
  for (const bool enabled : {true, false}) {
    TestCluster cluster{{.settings = {{"auto.leader.rebalance.enable", enabled ? "true" : "false"}}}};
    cluster.create_topic("orders", {{1, 2}});
    cluster.stop(1);
    cluster.start(1);
    cluster.world().skip(6min);  // out of the ISR at the first check
    cluster.set_isr("orders", {1, 2});
    cluster.world().skip(3min);
    EXPECT_EQ(cluster.partition("orders").leader, 2);
    cluster.world().skip(1min);
    EXPECT_EQ(cluster.partition("orders").leader, enabled ? 1 : 2);
  }
}

TEST(Failover, StaleOrUnfitIsrChangesAreRefused) {
  TestCluster cluster{{.brokers = 4}};
  cluster.create_topic("orders", {{1, 2, 3}});
  const auto before_shrink = cluster.isr_proposal("orders", {1, 2});
  cluster.stop(2);
  EXPECT_EQ(cluster.send(before_shrink), ErrorCode::invalid_update_version);
  const auto with_old_process = cluster.isr_proposal("orders", {1, 2, 3});
  EXPECT_EQ(cluster.send(with_old_process), ErrorCode::ineligible_replica);
  cluster.start(2);
  EXPECT_EQ(cluster.send(with_old_process), ErrorCode::ineligible_replica);
  EXPECT_EQ(cluster.set_isr("orders", {3}), ErrorCode::invalid_request);
  EXPECT_EQ(cluster.set_isr("orders", {1, 4}), ErrorCode::invalid_request);
  EXPECT_EQ(cluster.set_isr("orders", {1, 1}), ErrorCode::invalid_request);
  EXPECT_EQ(cluster.set_isr("orders", {1, 2, 3}), ErrorCode::none);

  const auto from_old_leader = cluster.isr_proposal("orders", {1});
  cluster.crash(1);
  EXPECT_EQ(cluster.send(from_old_leader), ErrorCode::fenced_leader_epoch);
  cluster.start(1);
  EXPECT_EQ(cluster.send(from_old_leader), ErrorCode::stale_broker_epoch);
}

TEST(Failover, AShrinkStartsALeaderEpochOnlyInEarlyKRaft) {
  for (const auto& [release, epoch] : {std::pair{under_zookeeper, 0}, {{3, 5, 2}, 1}, {{3, 6, 2}, 0}}) {
    TestCluster cluster{{.release = release}};
    cluster.create_topic("orders", {{1, 2, 3}});
    cluster.set_isr("orders", {1, 2});
    EXPECT_EQ(cluster.partition("orders").leader_epoch, epoch);
  }
}

TEST(Failover, AFailedDirectoryTakesOnlyItsOwnReplicas) {
  TestCluster cluster{{.directories = 2}};
  cluster.create_topic("orders", {{1, 2}, {1, 2}});
  const Uuid topic = cluster.image().topic("orders")->id;
  cluster.on_broker(1, [&](Broker& broker) {
    for (const PartitionIndex index : std::vector<PartitionIndex>{0, 1})
      broker.cluster->assign_to_directory(topic, index, directory_id(1, index));
  });
  cluster.on_broker(1, [](Broker& broker) { broker.cluster->report_failed_directory(directory_id(1, 1)); });
  EXPECT_EQ(cluster.partition("orders", 0).leader, 1);
  EXPECT_EQ(cluster.partition("orders", 1).leader, 2);
  EXPECT_EQ(cluster.partition("orders", 1).isr, Replicas{2});
}

TEST(Quorum, AStoppedControllerHandsOverWithoutATimeout) {
  TestCluster cluster{{.controllers = 3}};
  sim::Host& first = cluster.active_controller();
  first.request_stop();
  cluster.world().run_for(200ms);
  EXPECT_FALSE(first.running());
  EXPECT_NE(&cluster.active_controller(), &first);
}

TEST(Quorum, AMinorityDecidesNothing) {
  TestCluster cluster{{.controllers = 3}};
  cluster.create_topic("orders", {{1, 2}});
  ASSERT_EQ(&cluster.active_controller(), &cluster.controller(1));
  cluster.controller(2).power_off();
  cluster.controller(3).power_off();
  cluster.broker(1).kill();
  EXPECT_EQ(cluster.create_topic("late", {{2}}), ErrorCode::request_timed_out);
  EXPECT_EQ(cluster.partition("orders").leader, 1);
  EXPECT_EQ(cluster.image().topic("late"), nullptr);
  cluster.controller(3).start();
  cluster.world().run_for(20s);
  EXPECT_EQ(cluster.partition("orders").leader, 2);
}

TEST(Quorum, AControllerWhoseDiskFailsExitsAndIsReplaced) {
  TestCluster cluster{{.controllers = 3}};
  sim::Host& first = cluster.active_controller();
  first.disk("metadata").fail();
  EXPECT_EQ(cluster.create_topic("orders", {{1}}), ErrorCode::none);
  EXPECT_FALSE(first.running());
}

TEST(Quorum, AWipedVoterCatchesUpButBrokersExitIfItWasTheOnlyOne) {
  for (const int controllers : {1, 3}) {
    TestCluster cluster{{.controllers = controllers}};
    cluster.create_topic("orders", {{1}});
    cluster.controller(1).kill();
    cluster.controller(1).disk("metadata").wipe();
    cluster.controller(1).start();
    cluster.world().run_for(10s);
    ASSERT_EQ(cluster.broker(1).running(), controllers == 3);
    if (controllers == 1) continue;
    cluster.active_controller().kill();
    EXPECT_EQ(cluster.create_topic("orders", {{1}}), ErrorCode::topic_already_exists);
  }
}

TEST(Quorum, ProducerIdsAreNeverHandedOutTwice) {
  TestCluster cluster;
  std::set<protocol::ProducerId> ids;
  for (const NodeId id : std::vector<NodeId>{1, 2, 1, 3}) {
    cluster.on_broker(id, [&](Broker& broker) {
      for (int count = 0; count < 700; ++count) ids.insert(broker.cluster->next_producer_id().value());
    });
    cluster.controller(1).power_off();
    cluster.controller(1).start();
    cluster.world().run_for(1s);
  }
  EXPECT_EQ(ids.size(), 2800U);
}

void strike(TestCluster& cluster, sim::Host& host, sim::Random& random) {
  sim::Network& network = cluster.world().network();
  switch (random.below(8)) {
    case 0: return host.request_stop();
    case 1: return host.kill();
    case 2: return host.power_off();
    case 3: return host.pause();
    case 4: return network.isolate(host.id());
    case 5: return network.reject(host.id());
    case 6: return network.block(host.id(), static_cast<sim::HostId>(random.below(cluster.world().hosts().size())));
    default: return network.slow(host.id(), {.latency = random.between(sim::Duration{1ms}, 1500ms)});
  }
}

void mend(TestCluster& cluster, sim::Host& host) {
  cluster.world().network().heal(host.id());
  host.resume();
  host.start();
}

// Broker 3 is spared. It asks for topics all along, and keeps whatever it has once seen committed.
void survive_random_faults(uint64_t seed) {
  TestCluster cluster{{.controllers = 1 + 2 * static_cast<int>(seed % 3),
                       .release = seed % 2 == 0 ? protocol::default_release : under_zookeeper,
                       .settings = {{"default.replication.factor", "2"}},
                       .seed = seed}};
  sim::World& world = cluster.world();
  sim::Random random{seed, "faults"};
  for (int step = 0; step < 25; ++step) {
    cluster.on_broker(3, [&](Broker& broker) { broker.cluster->create_topic("topic-" + std::to_string(step)); });
    sim::Host& host = random.chance(0.3) ? cluster.active_controller()
                                         : world.host(static_cast<sim::HostId>(random.below(world.hosts().size() - 1)));
    strike(cluster, host, random);
    world.run_for(random.between(sim::Duration{0}, random.chance(0.5) ? 20ms : 12s));
    for (const auto& other : world.hosts()) {
      if (random.chance(0.6)) mend(cluster, *other);
    }
  }
  for (int round = 0; round < 2; ++round) {
    for (const auto& host : world.hosts()) mend(cluster, *host);
    world.run_for(40s);
  }

  ASSERT_EQ(cluster.create_topic("last", {{1, 2, 3}}), ErrorCode::none);
  ASSERT_EQ(cluster.broker(3).incarnation(), 1U);
  for (const NodeId id : std::vector<NodeId>{1, 2}) {
    const MetadataImage& image = cluster.link(id).image();
    ASSERT_TRUE(image.is_active(id));
    ASSERT_EQ(image.topics().size(), cluster.image().topics().size());
    for (const auto& [name, topic] : cluster.image().topics()) {
      ASSERT_NE(topic.partitions[0].leader, no_leader);
      ASSERT_EQ(image.topics().at(name).partitions, topic.partitions);
    }
  }
}

TEST(Quorum, RecoversFromRandomFaults) {
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    survive_random_faults(seed);
  }
}

}  // namespace
}  // namespace klamm::broker
