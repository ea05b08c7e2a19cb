// Holds the checker to what a service has promised its callers, and to what a silent program's fetches show.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "protocol/events/outside.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

struct Service {
  Service() { run.history.sources().add_programs(); }

  void call(int64_t number, int64_t status) {
    run.emit(web, events::CallMade{number, run.name("orders")});
    run.emit(web, events::CallEnded{number, run.shop->id(), status});
  }
  int64_t send(int64_t number) {
    const int64_t send = run.send(number);
    run.emit(*run.shop, events::RecordCarries{send, run.name("web"), number});
    return send;
  }
  void store(int64_t number) {
    const int64_t sent = send(number);
    const Offset offset = run.append(sent);
    run.replicate();
    run.ack(sent, offset);
  }

  FakeCluster run{{}};
  sim::Host& web = run.world.add_host("web", [](sim::Host& /*host*/) {});
};

TEST(Calls, APromiseIsAwaitedAndIsLostOnlyOnceTheRunHasSettled) {
  Service service;
  service.call(1, 201);
  EXPECT_FALSE(service.run.history.caught_up());
  EXPECT_EQ(harm(service.run, Settled::no), "");
  EXPECT_EQ(harm(service.run), "lost=1 unnoticed=1");
  EXPECT_EQ(finding(service.run, Metric::lost).mechanism, "answered-unsent");
  service.store(1);
  EXPECT_TRUE(service.run.history.caught_up());
  EXPECT_EQ(harm(service.run), "");
}

TEST(Calls, ASendThatFailsLosesOnlyWhatWasPromised) {
  Service service;
  service.call(1, 500);
  service.call(2, 200);
  service.run.fail(service.send(1));
  service.run.fail(service.send(2));
  const Verdict verdict = judge(service.run.history);
  EXPECT_EQ(verdict[Metric::dropped] + verdict[Metric::violations], 0);
  EXPECT_THAT(finding(service.run, Metric::lost).records, testing::ElementsAre("web-2"));
  EXPECT_EQ(finding(service.run, Metric::lost).mechanism, "answered-unstored");
}

TEST(Calls, AFailedCallThatIsStoredIsAGhost) {
  Service service;
  service.call(1, 0);
  service.store(1);
  EXPECT_EQ(judge(service.run.history).value("ghosts", "web"), 1);
}

TEST(Calls, WhatKafkaLosesIsStillItsViolation) {
  Service service;
  service.call(1, 200);
  service.store(1);
  for (const int32_t broker : {1, 2, 3}) service.run.erase(broker, 0);
  const Verdict verdict = judge(service.run.history);
  EXPECT_EQ(verdict[Metric::lost], 1);
  EXPECT_EQ(verdict.value("lost", "web"), 1);
  EXPECT_EQ(ruling(service.run, Metric::lost), "breaks acked-record-is-kept");
}

TEST(Fetches, ACommitCoversOnlyWhatWasFetched) {
  FakeCluster run{{.has_consumer = true}};
  run.history.sources().add_programs();
  run.history.sources().add_real_client(run.billing->id());
  produce(run, 5);
  run.start_consumer(0);
  run.emit(*run.billing, events::BatchFetched{run.consumer, run.partition, 0, 3, run.epoch});
  run.commit(3);
  EXPECT_FALSE(run.history.caught_up());
  EXPECT_EQ(harm(run, Settled::no), "unprocessed=2");
  run.commit(5);
  EXPECT_EQ(harm(run), "skipped=2");
  EXPECT_EQ(finding(run, Metric::skipped).mechanism, "never-fetched");
}

TEST(Fetches, AnyInstanceMayFinishWhatTheOwnerHasFetched) {
  FakeCluster run{{.has_consumer = true}};
  run.history.sources().add_programs();
  produce(run, 3);
  run.start_consumer(0);
  run.emit(*run.billing, events::BatchFetched{run.consumer, run.partition, 0, 3, run.epoch});
  run.emit(*run.billing, events::ReportsItsWork{run.consumer});
  run.commit(3);
  run.handle(0);
  run.handle(1);
  EXPECT_FALSE(run.history.caught_up());
  run.handle(2);
  EXPECT_TRUE(run.history.caught_up());
  EXPECT_EQ(harm(run), "");
}

}  // namespace
}  // namespace klamm::check
