#include "support.h"

namespace klamm::api_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

TEST(World, MatchersTellHarmFromSafety) {
  const auto verdict_with = [](const Config& config) {
    World world{1};
    Cluster& kafka = small_cluster(world, 3);
    world.host("shop", shop_of(20, config));
    world.run_until("shop.acked >= 5");
    const std::string leader = kafka.leader_of("orders", 0);
    world.partition(leader, "brokers");
    world.run_for(500ms);
    world.power_off(leader, 30s);
    return world.settle();
  };
  EXPECT_THAT(verdict_with({{"acks", "all"}}), testing::AllOf(Harmless(), DuplicatedNothing(), KeptOrder()));

  const Verdict unsafe = verdict_with({{"acks", "1"}});
  EXPECT_GT(unsafe.count("shop.lost"), 0);
  EXPECT_THAT(unsafe, Not(LostNothing()));
  EXPECT_THAT(unsafe, Not(Meets("{sent: 20}")));
  EXPECT_THAT(unsafe, HasCounts("{sent: 20}"));
  EXPECT_THAT(unsafe, Meets("{lost: '> 0'}"));
  EXPECT_THAT(unsafe.unmet("{lost: 0}"), ElementsAre(HasSubstr("where 0 was expected"), HasSubstr("acks")));
  EXPECT_EQ(unsafe.findings().front().kind, "lost");
  EXPECT_THAT(error_of([&] { unsafe.count("lots"); }), HasSubstr("did you mean 'lost'"));
}

TEST(World, AWaitThatRunsOutIsAFailureUntilTheApplicationLearnsBetter) {
  const auto verdict_if = [](bool waits_again) {
    World world{1};
    small_cluster(world);
    world.host("shop", [=](Host& host) {
      Producer producer{host, {{"linger.ms", "1000"}}};
      const SendFuture sent = producer.send({.topic = "orders", .value = "1"});
      sent.wait(100ms);
      if (waits_again) sent.wait();
      producer.close();
    });
    world.run_for(5s);
    return world.settle();
  };
  EXPECT_THAT(verdict_if(false), HasCounts("{acked: 0, failed: 1, ghosts: 1}"));
  EXPECT_THAT(verdict_if(true), HasCounts("{acked: 1, failed: 0, ghosts: 0}"));
}

TEST(World, ReachesTheObjectStore) {
  World world{1};
  Cluster& kafka = world.cluster(
      {.brokers = 1,
       .config = {{"remote.log.storage.system.enable", "true"}, {"log.retention.check.interval.ms", "5s"}}});
  kafka.create_topic("orders", {.config = {{"remote.storage.enable", "true"}, {"local.retention.ms", "1s"}}});
  world.host("shop", shop_of(5));
  world.kill("object-store", 1min);
  world.run_for(50s);
  EXPECT_FALSE(world.running("object-store"));
  world.run_for(1min);
  EXPECT_EQ(kafka.read("orders").size(), 5U);
  EXPECT_THAT(world.settle(), HasCounts("{stored: 5, local_start: 5}"));
}

TEST(World, ASeedGivesOneTrace) {
  const auto hash_of = [](uint64_t seed) {
    World world{seed};
    small_cluster(world, 3);
    world.host("shop", shop_of(10));
    world.random_faults({.kinds = {"pause"}, .over = 1s, .max = 1});
    world.settle();
    return world.trace_hash();
  };
  EXPECT_EQ(hash_of(3), hash_of(3));
  EXPECT_NE(hash_of(3), hash_of(4));
}

TEST(World, RefusesWhatIsWrongAndSaysWhy) {
  World world{1};
  const auto idle = [](Host& host) { host.wait_for_stop(); };
  EXPECT_THAT(error_of([&] { world.host("shop", idle); }), HasSubstr("start a cluster first"));
  EXPECT_THAT(error_of([&] { world.cluster({.kafka = "9.9"}); }), HasSubstr("unknown Kafka release '9.9'"));
  EXPECT_THAT(error_of([&] { world.cluster({.config = {{"num.partition", "1"}}}); }), HasSubstr("num.partitions"));
  Cluster& kafka = small_cluster(world);
  EXPECT_THAT(error_of([&] { world.cluster(); }), HasSubstr("each needs a name"));
  EXPECT_THAT(error_of([&] { kafka.create_topic("big", {.replicas = 2}); }), HasSubstr("asks for 2 replicas"));
  EXPECT_THAT(error_of([&] { kafka.leader_of("order", 0); }), HasSubstr("no partition 'order-0'"));
  world.service("shop", idle);
  EXPECT_THAT(error_of([&] { world.host("shop", idle); }), HasSubstr("already the name"));
  EXPECT_THAT(error_of([&] { world.kill("shpo"); }), HasSubstr("did you mean 'shop'"));
  EXPECT_THAT(error_of([&] { world.play("- {kill: shop}\n- {kil: shop}"); }), HasSubstr("World::play:2:4"));
  EXPECT_THAT(error_of([&] { world.run_until("acked >= 1", 1s); }), HasSubstr("did not come true in 1 s"));
  world.play("{when: acked >= 1, within: 1s, kill: shop}");
  EXPECT_THAT(error_of([&] { world.settle(); }), HasSubstr("never fired"));

  world.host("meddler", [&](Host& /*host*/) { world.kill("shop"); });
  EXPECT_THAT(error_of([&] { world.run_for(1s); }), HasSubstr("meddler: World::kill: only the test itself"));
  world.host("typo", [](Host& host) { const Producer producer{host, {{"ack", "1"}}}; });
  EXPECT_THAT(error_of([&] { world.run_for(1s); }), HasSubstr("did you mean 'acks'"));
  world.host("endless", idle);
  EXPECT_THAT(error_of([&] { world.settle(2s); }), HasSubstr("endless has not returned"));
}

TEST(World, RefusesAPlanForHostsThatItLacks) {
  World drawn_for{1};
  small_cluster(drawn_for);
  drawn_for.service("shop", [](Host& host) { host.wait_for_stop(); });
  const Plan plan = Planner{drawn_for, {.kinds = {"kill"}, .targets = "shop", .max = 1}}(1);

  World other{1};
  small_cluster(other);
  EXPECT_THAT(error_of([&] { other.play(plan); }), HasSubstr("World::play:1:3: kill: unknown target 'shop'"));
  EXPECT_THAT(error_of([&] { other.fault("skip", "brokers"); }), HasSubstr("takes more than a target"));
}

TEST(World, FollowsItsReleaseAndWarnsOfSettingsWithoutEffect) {
  World world{1};
  world.cluster({.brokers = 1, .kafka = "0.10.2"}).create_topic("orders");
  world.host("shop", shop_of(3, {{"enable.idempotence", "true"}}));
  EXPECT_THAT(world.settle(), Meets("{acked: 3}"));
  EXPECT_THAT(world.warnings(), ElementsAre(HasSubstr("ignores 'enable.idempotence'")));
}

TEST(World, ControllersGoByTheirOwnSettings) {
  World world{1};
  EXPECT_THROW(world.cluster({.features = {{"metadata.version", "9.9"}}}), std::exception);
  Cluster& kafka = world.cluster({.config = {{"default.replication.factor", "3"}},
                                  .controller_config = Config{{"default.replication.factor", "2"}},
                                  .features = {{"metadata.version", "3.9"}}});
  kafka.create_topic("orders");
  EXPECT_EQ(kafka.isr_of("orders", 0).size(), 2U);
}

TEST(World, AnInvariantStopsTheRunAtTheEventThatBreaksIt) {
  World world{1};
  small_cluster(world);
  world.host("shop", shop_of(20));
  world.invariant("few acks", [&] { return world.counts().acked < 7; });
  EXPECT_THAT(error_of([&] { world.settle(); }), HasSubstr("the invariant 'few acks' broke at 0.6"));
  EXPECT_EQ(world.counts().acked, 7);
}

TEST(World, AStopIsEnforcedAndARestartRunsTheFunctionAgain) {
  std::vector<Duration> starts;
  World world{1};
  small_cluster(world);
  world.service("deaf", [&](Host& host) {
    starts.push_back(host.now());
    host.sleep(forever);
  });
  world.run_for(1s);
  world.stop("deaf", 2s);
  world.skip(1h);
  EXPECT_THAT(starts, ElementsAre(0s, 31s));
  EXPECT_TRUE(world.running("deaf"));
}

TEST(World, SettleWaitsForTheWorkOnWhatWasPolled) {
  int finished = 0;
  World world{1};
  small_cluster(world);
  world.host("shop", shop_of(5));
  world.service("billing", [&](Host& host) {
    Consumer consumer{host, {{"auto.offset.reset", "earliest"}}};
    consumer.subscribe({"orders"});
    while (true) {
      for (size_t left = consumer.poll(1s).size(); left > 0; --left, ++finished) host.sleep(2s);
    }
  });
  EXPECT_THAT(world.settle(), ProcessedEverything());
  EXPECT_EQ(finished, 5);
}

TEST(Consumer, ReportedWorkShowsACommitThatCameTooEarly) {
  for (const bool commits_first : {true, false}) {
    World world{1};
    small_cluster(world);
    world.host("shop", shop_of(10));
    world.service("billing", [commits_first](Host& host) {
      Consumer consumer{host,
                        {{"group.id", "g"}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}},
                        {.reports_work = true}};
      consumer.subscribe({"orders"});
      while (true) {
        const std::vector<ConsumerRecord> records = consumer.poll(1s);
        if (commits_first) consumer.commit_sync();
        for (const ConsumerRecord& record : records) {
          host.sleep(10ms);
          consumer.report(record);
        }
        consumer.commit_sync();
      }
    });
    world.play(
        "[{when: billing stable, heal: coordinator of billing}, {when: processed >= 4, kill: billing, for: 1s}]");
    EXPECT_THAT(world.settle(), Meets(commits_first ? "{billing.skipped: 6}" : "{billing.reprocessed: 4}"));
  }
}

TEST(Consumer, TheConsumerProtocolRevokesOnlyWhatMoves) {
  std::vector<std::string> heard;
  World world{1};
  small_cluster(world).create_topic("refunds", {.partitions = 4, .replicas = 1});
  for (const std::string name : {"first", "second"}) {
    world.service(name, [&heard, name](Host& host) {
      const Config config{{"group.id", "g"}, {"group.protocol", "consumer"}};
      EXPECT_THAT(error_of([&] { Consumer{host, {{"group.protocol", "consumer"}, {"session.timeout.ms", "10s"}}}; }),
                  testing::HasSubstr("session.timeout.ms cannot be set"));
      if (name == "second") host.sleep(10s);
      const auto note = [&](const char* what) {
        return [&heard, name, what](const Partitions& partitions) {
          if (!partitions.empty()) heard.push_back(name + what + std::to_string(partitions.size()));
        };
      };
      Consumer consumer{host, config};
      consumer.subscribe({"refunds"}, {note(" gets "), note(" gives up "), note(" loses ")});
      while (!host.stop_requested()) consumer.poll(1s);
      consumer.close();
    });
  }
  world.run_for(30s);
  EXPECT_THAT(heard, testing::ElementsAre("first gets 4", "first gives up 2", "second gets 2"));
}

TEST(Consumer, HasTheProtocolThatSetFeaturesTurnedOn) {
  World world{1};
  world.cluster({.brokers = 1, .features = {{"group.version", "0"}, {"share.version", "0"}}});
  world.set_features({{"group.version", "1"}});
  std::vector<std::string> errors;
  world.host("billing", [&errors](Host& host) {
    errors.push_back(error_of([&] { Consumer{host, {{"group.protocol", "consumer"}}}; }));
    errors.push_back(error_of([&] { const ShareConsumer queue{host}; }));
  });
  world.run_for(1s);
  EXPECT_THAT(errors, testing::ElementsAre("nothing was thrown", testing::HasSubstr("share groups are off")));
}

TEST(Clients, APipelineWithTransactionsCopiesEachRecordOnce) {
  World world{1};
  Cluster& kafka = small_cluster(world);
  kafka.create_topic("invoices");
  world.host("shop", shop_of(50));
  world.service("pipeline", [](Host& host) {
    Producer producer{host, {{"transactional.id", "pipeline"}}};
    producer.init_transactions();
    Consumer consumer{host, {{"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}};
    consumer.subscribe({"orders"});
    while (true) {
      for (const ConsumerRecord& order : consumer.poll(1s)) {
        producer.begin_transaction();
        producer.send({.topic = "invoices", .value = order.value, .headers = {{"from", "pipeline"}}, .input = &order});
        producer.send_offsets_to_transaction({order.next()}, consumer);
        producer.flush();
        host.sleep(50ms);
        producer.commit_transaction();
      }
    }
  });
  world.run_until("log end of invoices-0 >= 21");
  world.kill("pipeline", 1s);
  EXPECT_THAT(world.settle(), Meets("{sent: 50, duplicated: 0, reprocessed: '> 0', dropped: 0}"));
  const std::vector<ConsumerRecord> invoices = kafka.read("invoices");
  ASSERT_EQ(invoices.size(), 50);
  for (size_t index = 0; index < invoices.size(); ++index) EXPECT_EQ(invoices[index].value, std::to_string(index + 1));
  EXPECT_THAT(invoices.back().headers, ElementsAre(Pair("from", "pipeline")));
}

TEST(Clients, ReachTheClusterThatTheyName) {
  World world{1};
  Cluster& east = world.cluster({.name = "east", .brokers = 1});
  Cluster& west = world.cluster({.name = "west", .brokers = 2});
  for (Cluster* each : {&east, &west}) each->create_topic("orders");
  world.host("shop", shop_of(3, {}, {.client = "librdkafka", .cluster = "west"}));
  EXPECT_THAT(world.settle(), Meets("{west/orders.acked: 3}"));
  EXPECT_THAT(east.read("orders"), IsEmpty());
  EXPECT_EQ(west.read("orders").size(), 3);
  EXPECT_THAT(east.isr_of("orders", 0), ElementsAre("east/broker-1"));
}

TEST(Clients, AdminAndManualAssignmentWorkAndThrowKafkaError) {
  World world{1};
  small_cluster(world, 2);
  world.host("tool", [](Host& host) {
    Admin admin{host};
    admin.create_topic("jobs", {.partitions = 1, .replicas = 2, .config = {{"max.message.bytes", "500"}}});
    admin.add_partitions("jobs", 2);
    admin.alter_topic_config("jobs", {{"retention.ms", "5000000"}});
    admin.alter_group_config("workers", {{"consumer.session.timeout.ms", "50s"}});
    host.sleep(1s);
    EXPECT_EQ(admin.group_config("workers").at("consumer.session.timeout.ms"), "50000");
    EXPECT_EQ(admin.describe_topic("jobs").at(1).isr.size(), 2);
    EXPECT_EQ(admin.topic_config("jobs").at("retention.ms"), "5000000");
    EXPECT_THROW(admin.create_topic("jobs"), KafkaError);

    Producer producer{host};
    int64_t told = -1;
    for (int count = 0; count < 3; ++count) {
      producer.send({.topic = "jobs", .value = "v", .partition = 1},
                    [&](const SendResult& sent) { told = sent.offset; });
    }
    producer.flush();
    EXPECT_EQ(told, 2);
    const SendFuture large = producer.send({.topic = "jobs", .value = std::string(600, 'x')});
    EXPECT_EQ(large.wait().error->name(), "MESSAGE_TOO_LARGE");
    EXPECT_THROW(large.get(), KafkaError);

    const TopicPartition jobs{"jobs", 1};
    admin.delete_records(jobs, 1);
    admin.set_group_offset("tool", jobs, 2);
    Consumer consumer{host};
    consumer.assign({jobs});
    EXPECT_EQ(consumer.beginning_offset(jobs), 1);
    EXPECT_EQ(consumer.committed(jobs), 2);
    consumer.seek(jobs, 1);
    EXPECT_EQ(consumer.poll(5s).size(), 2);
    EXPECT_THROW(consumer.position({"jobs", 0}), KafkaError);
    consumer.close();
  });
  EXPECT_EQ(world.settle().count("acked"), 3);
}

TEST(Files, AKillKeepsWhatWasWrittenAndAPowerLossWhatWasSynced) {
  std::vector<std::string> found;
  World world{1};
  small_cluster(world);
  world.service("writer", [&](Host& host) {
    File file = host.open("journal");
    found.push_back(file.read());
    file.append("synced ");
    file.sync();
    file.append(std::string(2000, '-'));
    host.wait_for_stop();
  });
  world.play("[{at: 1s, kill: writer, for: 1s}, {at: 3s, power_off: writer, for: 1s}]");
  world.run_for(5s);
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(found[1].size(), 2007);
  EXPECT_THAT(found[2], testing::StartsWith(found[1] + "synced "));
  EXPECT_LT(found[2].size(), 2 * 2007);

  world.host("full", [](Host& host) {
    File file = host.open("a");
    host.rename("a", "b");
    host.sleep(1s);
    EXPECT_THAT(host.list(), ElementsAre("b"));
    EXPECT_THROW(file.append("x"), DiskError);
  });
  world.run_for(1ms);
  world.fault("fill_disk", "full");
  world.settle();
}

KLAMM_TEST(Store, KeepsEveryFinishedWriteWholeThroughPowerLosses, .seeds = 5) {
  small_cluster(world);
  int finished = 0;
  world.service("bank", [&](Host& host) {
    Store store{host};
    int moved = std::stoi(store.get("to").value_or("0"));
    EXPECT_THAT(moved, testing::AnyOf(finished, finished + 1));
    EXPECT_EQ(store.get("from").value_or("0"), std::to_string(-moved));
    EXPECT_EQ(store.entries("receipt").size(), moved > 0 ? 1 : 0);
    for (finished = moved; true; finished = moved) {
      ++moved;
      store.write({{"from", std::to_string(-moved)},
                   {"to", std::to_string(moved)},
                   {"receipt " + std::to_string(moved - 1), std::nullopt},
                   {"receipt " + std::to_string(moved), std::string(700, '\0')}});
    }
  });
  for (int round = 0; round < 40; ++round) {
    world.run_for(3ms);
    world.fault(round % 4 == 0 ? "kill" : "power_off", "bank", 1ms);
  }
  EXPECT_GT(finished, 40);
  EXPECT_GE(std::stoi(world.stored("bank").at("to")), finished);
  world.fault("wipe", "bank");
  EXPECT_THAT(world.stored("bank"), IsEmpty());
}

}  // namespace
}  // namespace klamm::api_test
