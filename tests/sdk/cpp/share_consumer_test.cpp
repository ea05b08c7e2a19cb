#include "support.h"

namespace klamm::api_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Config acknowledging{{"share.acknowledgement.mode", "explicit"}};

// A share group starts at the end, so the shop waits for it.
void sell_to_queue(World& world, int count) {
  small_cluster(world);
  world.host("shop", [count](Host& host) {
    host.sleep(20s);
    shop_of(count)(host);
  });
}

KLAMM_TEST(ShareConsumer, ReleasesRejectsAndAccepts, .seeds = 2) {
  sell_to_queue(world, 3);
  std::vector<std::string> deliveries;
  world.service("billing", [&](Host& host) {
    ShareConsumer consumer{host, acknowledging, {.reports_work = true}};
    consumer.subscribe({"orders"});
    while (!host.stop_requested()) {
      for (const ConsumerRecord& record : consumer.poll(1s)) {
        deliveries.push_back(*record.value + "/" + std::to_string(record.delivery_count));
        const bool is_done = record.value == "1" || record.delivery_count == 2;
        if (is_done) consumer.report(record);
        consumer.acknowledge(record, is_done               ? Acknowledge::accept
                                     : record.value == "2" ? Acknowledge::release
                                                           : Acknowledge::reject);
      }
      for (const Acknowledged& result : consumer.commit_sync()) EXPECT_FALSE(result.error);
    }
  });
  EXPECT_THAT(world.settle(), Meets("{processed: 2, skipped: 1, max_deliveries: 2}"));
  EXPECT_THAT(deliveries, testing::UnorderedElementsAre("1/1", "2/1", "2/2", "3/1"));
}

KLAMM_TEST(ShareConsumer, KeepsARecordBeyondItsLockByRenewing, .seeds = 1) {
  sell_to_queue(world, 1);
  std::vector<int32_t> counts;
  int64_t confirmed = 0;
  world.service("billing", [&](Host& host) {
    ShareConsumer consumer{host, acknowledging};
    consumer.on_acknowledged([&](const Acknowledged& result) { confirmed += result.error ? 0 : 1; });
    consumer.subscribe({"orders"});
    while (!host.stop_requested()) {
      for (const ConsumerRecord& record : consumer.poll(1s)) {
        EXPECT_THAT(error_of([&] { consumer.poll(0s); }), HasSubstr("must be acknowledged"));
        host.sleep(*consumer.lock_duration() / 2);
        counts.push_back(record.delivery_count);
        consumer.acknowledge(record, counts.size() < 4 ? Acknowledge::renew : Acknowledge::accept);
      }
    }
  });
  EXPECT_THAT(world.settle(), Meets("{processed: 1, max_deliveries: 1, failed_commits: 0}"));
  EXPECT_THAT(counts, ElementsAre(1, 1, 1, 1));
  EXPECT_EQ(confirmed, 4);
}

KLAMM_TEST(ShareConsumer, RefusesWhatJavaRefuses, .seeds = 1) {
  small_cluster(world);
  world.host("billing", [](Host& host) {
    EXPECT_THAT(error_of([&] { ShareConsumer{host, {{"isolation.level", "read_committed"}}}; }),
                HasSubstr("share.isolation.level"));
    ShareConsumer consumer{host};
    EXPECT_THAT(error_of([&] { consumer.acknowledge({}); }), HasSubstr("share.acknowledgement.mode=explicit"));
  });
  world.settle();
}

}  // namespace
}  // namespace klamm::api_test
