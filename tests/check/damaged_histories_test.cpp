// Each test damages a sound history in one way, and holds the checker to exactly that harm and no other.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/explain/measures.h"
#include "check/explain/story.h"
#include "check/history/log_epochs.h"
#include "protocol/events/groups.h"
#include "protocol/events/log.h"
#include "protocol/events/replication.h"
#include "sim/disk.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

using events::Election;
using events::Handling;
using events::PositionSource;
using events::TransactionOutcome;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(SoundHistory, HasNoHarm) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 5);
  run.start_consumer(0);
  run.consume(0, 4);
  EXPECT_FALSE(run.history.caught_up());
  run.consume(4, 5);
  EXPECT_TRUE(run.history.caught_up());
  EXPECT_EQ(harm(run), "");
  const Verdict verdict = judge(run.history);
  EXPECT_THAT(verdict.findings, testing::IsEmpty());
  for (const char* name : {"sent", "acked", "processed", "stored", "end", "max_lag"})
    EXPECT_EQ(verdict.value(name, "orders"), 5) << name;
  EXPECT_EQ(verdict.value("processed", "billing-1"), 5);
  EXPECT_EQ(verdict.value("unavailable"), 0);
  EXPECT_EQ(run.history.record_at(run.partition, 3, run.epoch)->number, 4);
}

TEST(SoundHistory, AnUnansweredSendIsHarmOnlyOnceTheRunHasSettled) {
  FakeCluster run{{}};
  run.send(1);
  EXPECT_FALSE(run.history.caught_up());
  EXPECT_EQ(harm(run, Settled::no), "");
  EXPECT_EQ(harm(run), "dropped=1 unnoticed=1 stuck=1");
}

TEST(Lost, WithAcksOneIsNoViolation) {
  FakeCluster run{{.acks = 1, .idempotent = false}};
  produce(run, 2);
  const int64_t send = run.send(3);
  run.ack(send, run.append(send));
  fail_over(run, 2, {2, 3}, Election::in_sync);
  EXPECT_EQ(harm(run), "lost=1 unnoticed=1");
  EXPECT_EQ(finding(run, Metric::lost).mechanism, "acks-one");
}

TEST(Lost, WithAcksAllIsAViolation) {
  FakeCluster run{{}};
  produce(run, 2);
  const int64_t send = run.send(3);
  run.ack(send, run.append(send));
  fail_over(run, 2, {2, 3}, Election::in_sync);
  EXPECT_EQ(harm(run), "lost=1 unnoticed=1 violations=1");
}

TEST(Lost, ByAnUncleanElectionIsTracedToItsEvents) {
  FakeCluster run{{}};
  run.allow_unclean_election();
  run.produce(1);
  run.set_isr({1});
  run.produce(2);
  run.produce(3);
  run.broker(1).kill();
  run.elect(2, {2}, Election::unclean);
  run.restart(1, 3);
  run.truncate(1, 1);
  run.set_isr({1, 2, 3});
  EXPECT_EQ(harm(run), "lost=2 unnoticed=2");
  const Finding lost = finding(run, Metric::lost);
  EXPECT_THAT(lost.records, ElementsAre("shop-2", "shop-3"));
  EXPECT_EQ(lost.summary, "shop-2 to shop-3");
  EXPECT_EQ(lost.cause,
            "shop-2 was acked by broker-1 at 2.02 s with an ISR of one; broker-1 was killed at 2.03 s; broker-2 was "
            "elected unclean at "
            "3.03 s with a log that ended at offset 1; broker-1 truncated offsets 1..2 of orders-0 at 4.03 s");

  std::vector<std::string> story;
  for (const StoryLine& line : tell_story(run.history)) story.push_back(line.text);
  EXPECT_THAT(story, ElementsAre("shop sends 3 records, until 2.03 s", "the ISR of orders-0 shrinks to {1}",
                                 "broker-1 is killed", "broker-2 is elected leader of orders-0 from outside the ISR",
                                 "broker-1 starts again", "broker-1 truncates offsets 1..2 of orders-0",
                                 "the ISR of orders-0 is full again"));
}

std::string harm_of_power_loss(const std::string& release, const FakeCluster::Brokers& unpowered) {
  FakeCluster run{{.release = release}};
  produce(run, 2);
  for (const int32_t id : unpowered) run.broker(id).power_off();
  run.elect(-1, {2});
  for (const int32_t id : unpowered) run.restart(id, 1);
  fail_over(run, 1, {2}, Election::in_sync);
  return harm(run);
}

TEST(Lost, ByPowerLossIsAViolationOnlyWhereTheReleasePromisesMore) {
  EXPECT_EQ(harm_of_power_loss("3.9", {2}), "lost=1 unnoticed=1");
  EXPECT_EQ(harm_of_power_loss("4.2", {2}), "lost=1 unnoticed=1 violations=2 leader-holds-committed=1");
  EXPECT_EQ(harm_of_power_loss("4.2", {1, 2}), "lost=1 unnoticed=1");
}

TEST(Lost, IsFoundOnTheDiskThoughNoEventTellsOfIt) {
  FakeCluster run{{}};
  produce(run, 3);
  for (const int32_t id : {1, 2, 3}) run.erase(id, 1);
  EXPECT_EQ(harm(run), "lost=1 unnoticed=1 violations=1");
}

TEST(Lost, WithTheControllersMetadataIsNoViolation) {
  FakeCluster run{{}};
  sim::Host& controller = run.broker(1);
  run.emit(controller, events::ControllerElected{run.name("klamm"), 1, 1});
  produce(run, 2);
  controller.disk("metadata").wipe();
  run.emit(controller, events::ControllerElected{run.name("klamm"), 1, 1});
  EXPECT_EQ(harm(run), "lost=2 unnoticed=2 committed-metadata-is-kept=1");
  EXPECT_EQ(finding(run, Metric::lost).mechanism, "metadata-lost");
}

TEST(Lost, IsNotJudgedWithoutALeader) {
  FakeCluster run{{}};
  produce(run, 3);
  run.erase(1, 1);
  run.elect(-1, {1});
  run.world.run_for(5s);
  EXPECT_EQ(harm(run), "stuck=1");
  EXPECT_EQ(judge(run.history).value("unavailable", "orders-0"), sim::Duration{5s}.count());
}

TEST(Dropped, IsUnnoticedUnlessTheApplicationLooked) {
  FakeCluster run{{}};
  run.fail(run.send(1));
  const int64_t seen = run.send(2);
  run.fail(seen);
  run.emit(*run.shop, events::FailureSeen{seen});
  EXPECT_EQ(harm(run), "failed=2 dropped=2 unnoticed=1");
  EXPECT_EQ(judge(run.history).value("errors.TIMEOUT", "shop"), 2);
}

TEST(Dropped, IsUndoneByAResend) {
  FakeCluster run{{}};
  run.fail(run.send(1));
  run.produce(1);
  EXPECT_EQ(harm(run), "");
  EXPECT_EQ(run.history.count(Metric::sent), 1);
}

TEST(Ghost, IsStoredThoughReportedFailed) {
  FakeCluster run{{}};
  const int64_t send = run.send(1);
  run.append(send);
  run.replicate();
  run.fail(send);
  EXPECT_EQ(harm(run), "failed=1 ghosts=1");
}

TEST(Expired, IsNotLostAndNeitherIsDeleted) {
  FakeCluster run{{}};
  produce(run, 5);
  run.emit(run.broker(1), events::LogStartMoved{run.partition, 2, events::LogStartReason::retention_time, 60'000, 0});
  run.emit(run.broker(1), events::LogStartMoved{run.partition, 3, events::LogStartReason::delete_records, 0, 0});
  EXPECT_EQ(harm(run), "expired=2");
}

TEST(Duplicated, IsAViolationOnlyWithIdempotence) {
  for (const bool idempotent : {false, true}) {
    FakeCluster run{{.idempotent = idempotent}};
    const int64_t send = run.produce(1);
    run.append(send);
    run.append(send);
    run.replicate();
    EXPECT_EQ(harm(run), idempotent ? "duplicated=2 violations=1" : "duplicated=2");
  }
}

TEST(Duplicated, ByTheApplicationEscapesIdempotenceAndIsRepeated) {
  FakeCluster run{{.has_consumer = true}};
  run.produce(1);
  run.produce(1);
  run.start_consumer(0);
  run.consume(0, 2);
  EXPECT_EQ(harm(run), "duplicated=1 repeated=1");
}

TEST(Reordered, LeavesAStaleKey) {
  for (const bool idempotent : {false, true}) {
    FakeCluster run{{.idempotent = idempotent}};
    const int64_t create = run.send(1, "product");
    const int64_t remove = run.send(2, "product", true);
    run.ack(remove, run.append(remove));
    run.ack(create, run.append(create));
    run.replicate();
    EXPECT_EQ(harm(run), idempotent ? "reordered=1 stale_keys=1 violations=1" : "reordered=1 stale_keys=1");
    EXPECT_THAT(finding(run, Metric::reordered).records, ElementsAre("shop-1"));
    EXPECT_THAT(finding(run, Metric::stale_keys).records, ElementsAre("product"));
  }
}

TEST(Skipped, ByStartingAtTheEnd) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 3);
  run.start_consumer(3, PositionSource::no_committed_offset);
  EXPECT_EQ(harm(run), "skipped=3");
  EXPECT_EQ(finding(run, Metric::skipped).mechanism, "started-at-end");
}

TEST(Skipped, AfterAnErrorButNotAfterADeadLetter) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 2);
  run.start_consumer(0);
  run.hand(0);
  run.hand(1);
  run.handle(0, Handling::given_up);
  run.handle(1, Handling::dead_lettered);
  EXPECT_EQ(harm(run), "skipped=1");
  EXPECT_EQ(run.history.count(Metric::dead_lettered), 1);
}

TEST(Skipped, ByAGapIsAViolation) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 3);
  run.start_consumer(0);
  run.consume(0, 1);
  run.consume(2, 3);
  EXPECT_EQ(harm(run), "skipped=1 violations=2 poll-follows-position=1");
}

TEST(Unprocessed, BeginsWhereADeadConsumerCommitted) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 5);
  run.start_consumer(0);
  for (Offset offset = 0; offset < 5; ++offset) run.hand(offset);
  run.handle(0);
  run.commit(2);
  run.billing->kill();
  EXPECT_EQ(harm(run), "skipped=1 unprocessed=3");
  EXPECT_TRUE(run.history.caught_up());
}

TEST(Unprocessed, LeavesARunningGroupStuck) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 3);
  run.start_consumer(0);
  run.consume(0, 1);
  run.handle(1, Handling::undecodable);
  EXPECT_EQ(harm(run), "unprocessed=2 stuck=1");
  EXPECT_THAT(finding(run, Metric::stuck).cause, HasSubstr("could not deserialise shop-2"));
}

TEST(Reprocessed, AfterACrash) {
  FakeCluster run{{.has_consumer = true}};
  produce(run, 3);
  run.start_consumer(0);
  run.consume(0, 3);
  run.billing->kill();
  run.start_consumer(1);
  EXPECT_FALSE(run.history.caught_up());
  run.consume(1, 3);
  EXPECT_EQ(harm(run), "reprocessed=2 repeated=2");
  EXPECT_THAT(finding(run, Metric::reprocessed).cause, HasSubstr("billing-1 was killed"));
}

TEST(Reprocessed, WithNothingGoneWrongBreaksCleanHandover) {
  FakeCluster run{{.has_consumer = true}};
  run.produce(1);
  run.start_consumer(0);
  run.consume(0, 1);
  run.emit(*run.billing, events::PositionSet{run.consumer, run.partition, 0, PositionSource::committed});
  run.consume(0, 1);
  EXPECT_EQ(harm(run), "reprocessed=1 repeated=1 violations=1 clean-handover=1");
}

TEST(Reprocessed, AfterOffsetsExpireInALiveGroupIsAViolationFromKip211On) {
  for (const std::string release : {"2.0", "2.1"}) {
    FakeCluster run{{.release = release, .has_consumer = true}};
    run.produce(1);
    run.start_consumer(0);
    run.consume(0, 1);
    run.emit(run.broker(1), events::OffsetExpired{run.name("billing"), run.partition, 86'400'000, 1});
    run.emit(*run.billing, events::PositionSet{run.consumer, run.partition, 0, PositionSource::no_committed_offset});
    run.consume(0, 1);
    EXPECT_EQ(harm(run), release == "2.0" ? "reprocessed=1 repeated=1" : "reprocessed=1 repeated=1 violations=1");
  }
}

TEST(OutOfOrder, GoesByKey) {
  FakeCluster run{{.has_consumer = true}};
  run.produce(1, "a");
  run.produce(2, "b");
  run.produce(3, "a");
  run.start_consumer(0);
  for (const Offset offset : std::vector<Offset>{0, 1, 2}) run.hand(offset);
  for (const Offset offset : std::vector<Offset>{2, 1, 0}) run.handle(offset);
  EXPECT_EQ(harm(run), "out_of_order=1");
}

std::string harm_of_transaction(TransactionOutcome told, bool commit_marker, bool is_read, bool read_committed) {
  FakeCluster run{{.transactional = true, .has_consumer = is_read, .read_committed = read_committed}};
  run.produce(1);
  EXPECT_EQ(run.history.count(Metric::acked), 0);
  run.end_transaction(told);
  run.append_marker(commit_marker);
  run.replicate();
  if (is_read) {
    run.start_consumer(0);
    run.consume(0, 1);
  }
  return harm(run);
}

TEST(Transactions, GoByWhatTheApplicationWasTold) {
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::committed, true, true, true), "");
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::aborted, false, false, false), "");
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::unknown, false, false, false), "");
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::aborted, false, true, false), "aborted_reads=1");
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::aborted, true, true, true), "aborted_reads=1 violations=1");
  EXPECT_EQ(harm_of_transaction(TransactionOutcome::committed, false, false, false), "lost=1 unnoticed=1 violations=1");
}

TEST(Transactions, OnlyCommittedCopiesAreDuplicates) {
  FakeCluster run{{.transactional = true}};
  for (const bool commit : {false, true}) {
    run.produce(1);
    run.end_transaction(commit ? TransactionOutcome::committed : TransactionOutcome::aborted);
    run.append_marker(commit);
  }
  run.replicate();
  EXPECT_EQ(harm(run), "");
  EXPECT_EQ(run.history.count(Metric::acked), 1);
}

TEST(Diverged, WhenAFollowerKeepsWhatItShouldHaveTruncated) {
  FakeCluster run{{.acks = 1, .idempotent = false}};
  run.produce(1);
  const int64_t orphan = run.send(2);
  run.append(orphan);
  run.fail(orphan);
  run.elect(2, {2, 3});
  run.produce(3);
  run.set_isr({1, 2, 3});
  EXPECT_EQ(harm(run), "failed=1 dropped=1 unnoticed=1 diverged=1 violations=2 isr-holds-committed=1");
  EXPECT_THAT(finding(run, Metric::diverged).cause,
              AllOf(HasSubstr("broker-1 holds shop-2"), HasSubstr("broker-2 holds shop-3")));
}

TEST(Diverged, AllowsForCompactionButNotForItsTakingTheLatestValue) {
  FakeCluster run{{}};
  run.produce(1, "a");
  run.produce(2, "a");
  run.emit(run.broker(1), events::LogCompacted{run.partition, 2, 1, 0});
  run.erase(1, 0);
  EXPECT_EQ(harm(run), "");
  run.erase(3, 1);
  EXPECT_EQ(harm(run), "violations=1 compaction-keeps-latest=1");
}

TEST(Invariants, OneLeaderPerEpoch) {
  FakeCluster run{{}};
  run.emit(run.broker(2), events::BecameLeader{run.partition, run.epoch, 0, 0, 2, INT64_MAX, 0});
  EXPECT_EQ(harm(run), "violations=1 one-leader-per-epoch=1");
}

TEST(Invariants, IsrHoldsCommitted) {
  FakeCluster run{{}};
  const int64_t send = run.send(1);
  run.ack(send, run.append(send));
  run.replicate({2});
  EXPECT_FALSE(run.history.broker_is_in_sync(run.broker(3).id()));
  run.replicate({3});
  EXPECT_TRUE(run.history.broker_is_in_sync(run.broker(3).id()));
  EXPECT_EQ(harm(run), "violations=1 isr-holds-committed=1");
}

TEST(Invariants, EndOffsetMonotonicIsPromisedFromKip207On) {
  for (const std::string release : {"2.1", "2.2"}) {
    FakeCluster run{{.release = release}};
    produce(run, 2);
    run.emit(run.broker(1), events::EndOffsetServed{run.partition, 2, run.epoch});
    run.elect(2, {1, 2, 3});
    run.emit(run.broker(2), events::EndOffsetServed{run.partition, 1, run.epoch});
    EXPECT_EQ(harm(run), release == "2.1" ? "end-offset-monotonic=1" : "violations=1 end-offset-monotonic=1");
  }
}

TEST(Invariants, StoredAsSent) {
  FakeCluster run{{}};
  const int64_t send = run.send(1);
  run.ack(send, run.append(send, "something else"));
  run.replicate();
  EXPECT_EQ(harm(run), "lost=1 unnoticed=1 violations=2 stored-as-sent=1");
}

TEST(Invariants, ReplicasCatchUp) {
  FakeCluster run{{}};
  run.set_isr({1, 2});
  run.produce(1);
  EXPECT_FALSE(run.history.caught_up());
  run.world.run_for(59s);
  EXPECT_EQ(harm(run), "replicas-catch-up=1");
  run.world.run_for(1s);
  EXPECT_EQ(harm(run), "violations=1 replicas-catch-up=1");
}

TEST(Invariants, ForgetWhatAnEmptiedFollowerHeld) {
  FakeCluster run{{}};
  const int64_t orphan = run.send(1);
  run.append(orphan);
  run.fail(orphan);
  run.elect(2, {2, 3});
  run.produce(2);
  run.produce(3);
  run.emit(run.broker(1), events::LogTruncated{run.partition, 2, 2, 0});
  run.elect(1, {1, 2, 3});
  EXPECT_EQ(judge(run.history)[Metric::leader_holds_committed], 0);
}

TEST(Measures, ADelayIsTracedToTheOpenTransactionBeforeIt) {
  FakeCluster run{{.transactional = true, .has_consumer = true, .read_committed = true}};
  run.start_consumer(0);
  run.produce(1);
  run.world.run_for(1min);
  run.end_transaction(TransactionOutcome::committed);
  run.append_marker(true);
  run.consume(0, 1);
  const Verdict verdict = judge(run.history);
  EXPECT_EQ(verdict.value("max_delay", "billing"), sim::Duration{1min}.count());
  EXPECT_EQ(explain_measure(run.history, verdict, Metric::max_delay, "billing")->reason, Reason::open_transaction);
  EXPECT_FALSE(explain_measure(run.history, verdict, Metric::max_delay, "shop"));
  EXPECT_FALSE(explain_measure(run.history, verdict, Metric::unavailable, ""));
}

TEST(LogEpochs, FindsWhereTwoLogsPart) {
  LogEpochs left;
  left.append(0, 10, 1);
  left.append(10, 20, 3);
  LogEpochs right;
  right.append(5, 12, 1);
  EXPECT_EQ(left.common_prefix(right), 10);
  right.set_end(10);
  right.extend_from(left, 15);
  EXPECT_EQ(right.common_prefix(left), 15);
  EXPECT_EQ(right.epoch_at(4), LogEpochs::unknown);
  EXPECT_FALSE(right.holds(15, 3));
}

}  // namespace
}  // namespace klamm::check
