// One property, held against both shops. The first case fails, and prints the one fault that it takes.
#include <klamm/gtest.h>

#include "order_service.h"

namespace {

using namespace std::chrono_literals;

void every_accepted_order_is_charged(klamm::World& world, const klamm::World::Main& shop) {
  auto& kafka = world.cluster({.config = {{"offsets.topic.num.partitions", "1"}}});
  kafka.create_topic("orders", {.partitions = 2, .replicas = 3, .config = {{"min.insync.replicas", "2"}}});
  world.host("shop", shop);
  world.service("billing", orders::billing);
  world.invariant("no more charges than orders",
                  [&] { return world.stored("billing").size() <= world.stored("shop").size(); });
  world.random_faults({.kinds = {"stop", "kill", "power_off", "pause", "isolate"}, .over = 6s});

  const klamm::Verdict verdict = world.settle();
  for (const auto& [order, status] : world.stored("shop")) {
    ASSERT_TRUE(world.stored("billing").contains(order)) << order << " was accepted and never charged";
  }
  EXPECT_EQ(world.stored("billing").size(), orders::order_count);
  EXPECT_THAT(verdict, klamm::LostNothing());
}

KLAMM_TEST(Orders, DualWrite) { every_accepted_order_is_charged(world, orders::shop_with_dual_write); }

KLAMM_TEST(Orders, Outbox) { every_accepted_order_is_charged(world, orders::shop_with_outbox); }

}  // namespace
