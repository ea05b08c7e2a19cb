// What Kafka promises of share groups, each broken on purpose, and the waivers with a history on either side.
#include <gtest/gtest.h>

#include "check/history/queue_tracker.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

using events::Election;
using protocol::ErrorCode;

constexpr std::string_view share_state = "__share_group_state";

// billing reads orders-0 as a share group, from its start. The members are numbered; all run on one host.
struct FakeQueue : FakeCluster {
  explicit FakeQueue(int64_t records = 1) : FakeCluster({.has_consumer = true}) {
    history.declare({.name = "billing", .group = "billing", .shares = true});
    history.queues().configured(name("billing"), "share.auto.offset.reset", "earliest");
    add_internal(share_state);
    check::produce(*this, records);
    start_consumer(0);
    history.queues().asked(call(1), 0, {}, 0);
  }

  ShareCall call(int32_t member) {
    return {name("billing"), billing->id(), broker(leader).id(), member, member, world.now()};
  }

  void deliver(int32_t member, Offset offset, int32_t count) {
    world.run_for(1ms);
    history.queues().delivered(call(member), history.facts().partitions[0].copy_at.get(offset), count, 30s);
    world.run_for(1ms);
  }

  void acknowledge(int32_t member, Offset offset, AcknowledgeType type, ErrorCode error = ErrorCode::none) {
    std::vector<HandoutId> handouts;
    history.queues().acknowledged(call(member), 0, offset, type, handouts);
    history.queues().answered(call(member), handouts, error);
  }

  void finish(int32_t member, Offset offset, int32_t count = 1) {
    deliver(member, offset, count);
    consume(offset, offset + 1);
    acknowledge(member, offset, AcknowledgeType::accept);
  }

  void find_nothing_for(sim::Duration time) {
    history.queues().found_empty(call(1), 0, 30s);
    world.run_for(time);
    history.queues().found_empty(call(1), 0, 30s);
  }

  int32_t leader = 1;
};

TEST(AcknowledgementIsFinal, UnlessItWasRefused) {
  for (const ErrorCode error : {ErrorCode::none, ErrorCode::invalid_record_state}) {
    FakeQueue run;
    run.deliver(1, 0, 1);
    run.consume(0, 1);
    run.acknowledge(1, 0, AcknowledgeType::accept, error);
    run.finish(2, 0, 2);
    const bool is_confirmed = error == ErrorCode::none;
    EXPECT_EQ(harm(run), is_confirmed ? "reprocessed=1 repeated=1 violations=1 acknowledgement-is-final=1"
                                      : "reprocessed=1 repeated=1");
    EXPECT_EQ(finding(run, Metric::reprocessed).mechanism, is_confirmed ? "state-lost" : "acknowledgement-lost");
  }
}

TEST(AcknowledgementIsFinal, IsWaivedByALossOfItsStateSinceThen) {
  for (const bool is_between : {true, false}) {
    FakeQueue run;
    run.allow_unclean_election(share_state);
    if (!is_between) run.lose_internal(share_state, Election::unclean);
    run.finish(1, 0);
    if (is_between) run.lose_internal(share_state, Election::unclean);
    run.finish(2, 0);
    EXPECT_EQ(judge(run.history)[Metric::acknowledgement_is_final], is_between ? 0 : 1);
  }
}

TEST(AcknowledgementIsFinal, IsWaivedByAResetSinceThen) {
  for (const bool is_between : {true, false}) {
    FakeQueue run;
    if (!is_between) run.history.queues().reset(run.name("billing"));
    run.finish(1, 0);
    if (is_between) run.history.queues().reset(run.name("billing"));
    run.finish(2, 0);
    EXPECT_EQ(ruling(run, Metric::acknowledgement_is_final),
              is_between ? "offsets-moved" : "breaks acknowledgement-is-final");
  }
}

TEST(AcknowledgementIsFinal, IsWaivedByALateWriteThatStartsAtOrBelowTheRecord) {
  for (const Offset start : std::vector<Offset>{0, 1}) {
    FakeQueue run;
    run.finish(1, 0);
    run.history.queues().writes_state(run.name("billing"), 0, 2);
    run.history.queues().writes_state(run.name("billing"), 0, start);
    run.finish(2, 0);
    EXPECT_EQ(ruling(run, Metric::acknowledgement_is_final),
              start == 0 ? "late-state-write" : "breaks acknowledgement-is-final");
  }
}

TEST(AcknowledgementIsFinal, DoesNotBindADeposedLeader) {
  for (const int32_t later : {1, 2}) {
    FakeQueue run;
    run.elect(run.leader = 2, {1, 2, 3});
    run.finish(1, 0);
    run.leader = later;
    run.finish(2, 0);
    EXPECT_EQ(judge(run.history)[Metric::acknowledgement_is_final], later == 2 ? 1 : 0);
  }
}

TEST(OneHolderPerRecord, ForAsLongAsTheLockLasts) {
  for (const sim::Duration wait : {29s, 31s}) {
    FakeQueue run;
    run.deliver(1, 0, 1);
    run.world.run_for(wait);
    run.deliver(2, 0, 2);
    run.consume(0, 1);
    run.acknowledge(1, 0, AcknowledgeType::accept);
    EXPECT_EQ(harm(run), wait == 29s ? "violations=1 one-holder-per-record=1" : "");
  }
}

TEST(DeliveriesAreLimited, ToFiveByDefault) {
  for (const int32_t count : {5, 6}) {
    FakeQueue run;
    run.finish(1, 0, count);
    EXPECT_EQ(harm(run), count == 6 ? "violations=1 deliveries-are-limited=1" : "");
  }
}

TEST(QueueMissesNothing, OnceItsLeaderHasHadNothingForLongerThanALock) {
  for (const sim::Duration wait : {34s, 36s}) {
    FakeQueue run{2};
    run.finish(1, 1);
    run.find_nothing_for(wait);
    EXPECT_EQ(harm(run), wait == 34s ? "unprocessed=1 stuck=1" : "skipped=1 violations=1");
  }
}

TEST(QueueMissesNothing, UnlessLostFetchesMayHaveUsedUpTheDeliveries) {
  for (const int lost : {4, 5}) {
    FakeQueue run;
    for (int fetch = 0; fetch < lost; ++fetch) run.history.queues().lost_fetch(run.call(1), {}, run.world.now());
    run.find_nothing_for(1min);
    EXPECT_EQ(finding(run, Metric::skipped).mechanism, lost == 5 ? "delivery-limit" : "never-delivered");
  }
}

TEST(QueueMissesNothing, IsWaivedByALossOfItsState) {
  for (const bool is_allowed : {true, false}) {
    FakeQueue run;
    if (is_allowed) run.allow_unclean_election(share_state);
    run.lose_internal(share_state, Election::unclean);
    run.find_nothing_for(1min);
    EXPECT_EQ(ruling(run, Metric::skipped), is_allowed ? "unclean-election" : "breaks queue-misses-nothing");
  }
}

}  // namespace
}  // namespace klamm::check
