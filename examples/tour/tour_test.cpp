// The examples of docs/cpp.md. Every case passes.
#include <klamm/gtest.h>
#include <klamm/rapidcheck.h>

using namespace std::chrono_literals;

KLAMM_TEST(Orders, SurviveALeaderCrash) {
  auto& kafka = world.cluster({.brokers = 3});
  kafka.create_topic("orders", {.replicas = 3, .config = {{"min.insync.replicas", "2"}}});
  world.host("shop", [](klamm::Host& host) {
    klamm::Producer producer{host, {{"acks", "all"}}};
    for (int i = 0; i < 100; ++i) producer.send({.topic = "orders", .value = std::to_string(i)}).get();
  });
  world.run_until([&] { return world.counts().acked >= 50; });
  world.power_off(kafka.leader_of("orders", 0));
  EXPECT_THAT(world.settle(), klamm::LostNothing());
}

klamm::Cluster& start_kafka(klamm::World& world) {
  klamm::Cluster& kafka = world.cluster();
  kafka.create_topic("orders", {.replicas = 3, .config = {{"min.insync.replicas", "2"}}});
  return kafka;
}

void start_shop(klamm::World& world, const klamm::Config& config = {}) {
  world.host("shop", [config](klamm::Host& host) {
    klamm::Producer producer{host, config};
    for (int i = 0; i < 50; ++i) {
      producer.send({.topic = "orders", .value = std::to_string(i)});
      host.sleep(100ms);
    }
    producer.close();
  });
}

KLAMM_TEST(Orders, ReachBillingInOrder, .seeds = 20) {
  start_kafka(world);
  start_shop(world);
  std::vector<std::string> billed;  // stands for a database that never fails
  world.service("billing", [&](klamm::Host& host) {
    klamm::Consumer consumer{host, {{"auto.offset.reset", "earliest"}}};
    consumer.subscribe({"orders"});
    while (!host.stop_requested()) {
      for (const klamm::ConsumerRecord& record : consumer.poll(1s)) billed.push_back(*record.value);
    }
    consumer.close();
  });
  world.invariant("nothing is billed before it is sent", [&] { return std::ssize(billed) <= world.counts().sent; });
  world.play(R"(
    - {when: billing.processed >= 10, kill: leader of orders-0, for: 5s}
    - {intercept: {api: Produce, from: shop, do: drop-response}}
  )");
  EXPECT_THAT(world.settle(), klamm::Meets("{processed: 50, duplicated: 0, out_of_order: 0}"));
}

KLAMM_TEST(Orders, SurviveRandomFaultsAndSettings, .seeds = 20) {
  start_kafka(world);
  start_shop(world, klamm::draw(world, klamm::gen::settings(klamm::Role::producer, {{"acks", "all"}})));
  world.random_faults({.kinds = {"kill", "power_off", "isolate"}, .targets = "brokers", .over = 5s});
  EXPECT_THAT(world.settle(), klamm::LostNothing());
}

KLAMM_TEST(Orders, SurviveAnySequenceOfCommands, .seeds = 20) {
  const klamm::state::FaultModel model{.hosts = start_kafka(world).brokers(),
                                       .settings = {{"orders", "compression.type", "lz4"}}};
  start_shop(world);
  rc::state::runAll(klamm::draw(world, klamm::state::commands(model)), model, world);
  EXPECT_THAT(world.settle(), klamm::DuplicatedNothing());
}

TEST(Orders, AsAPlainRapidCheckProperty) {
  EXPECT_TRUE(rc::check([] {
    klamm::World world{*klamm::gen::seed()};
    start_kafka(world);
    start_shop(world);
    world.play(*klamm::gen::faults(world, {.kinds = {"kill"}, .targets = "brokers", .max = 2}));
    RC_ASSERT(world.settle().count("lost") == 0);
  }));
}
