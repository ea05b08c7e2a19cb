// Each waiver for a producer or a transaction, with one history just inside its bounds and one just outside.
#include <gtest/gtest.h>

#include "protocol/events/client.h"
#include "protocol/events/log.h"
#include "protocol/events/transactions.h"
#include "sim/events.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

using events::Election;
using events::TransactionDecision;
using events::TransactionOutcome;

void hear_out_of_order(FakeCluster& run) {
  run.emit(*run.shop, events::ErrorReceived{run.name("shop"), run.name("OUT_OF_ORDER_SEQUENCE_NUMBER")});
}

void refuse_retry(FakeCluster& run, int64_t send) {
  run.emit(run.broker(1), events::SequenceNotNext{run.partition, FakeCluster::producer_id, 0, send, 1, -1});
}

void store_again(FakeCluster& run, int64_t send) {
  run.append(send);
  run.replicate();
}

TEST(SequencesReset, TakesACauseWhileTheSendWasUnderWay) {
  for (const bool is_during : {true, false}) {
    FakeCluster run{{}};
    if (!is_during) hear_out_of_order(run);
    const int64_t send = run.produce(1);
    if (is_during) hear_out_of_order(run);
    run.bump_epoch();
    store_again(run, send);
    EXPECT_EQ(finding(run, Metric::duplicated).mechanism, "epoch-bump");
    EXPECT_EQ(ruling(run, Metric::duplicated), is_during ? "sequences-reset" : "breaks idempotent-write-is-once");
  }
}

TEST(SequencesReset, TakesACauseThatNoResetBeforeTheFirstCopyUsedUp) {
  for (const bool has_own_cause : {true, false}) {
    FakeCluster run{{}};
    const int64_t send = run.send(1);
    hear_out_of_order(run);
    run.bump_epoch();
    run.world.run_for(10ms);
    store_again(run, send);
    if (has_own_cause) hear_out_of_order(run);
    run.bump_epoch();
    store_again(run, send);
    EXPECT_EQ(ruling(run, Metric::duplicated), has_own_cause ? "sequences-reset" : "breaks idempotent-write-is-once");
  }
}

TEST(SequencesReset, IsNoExcuseForALeaderThatShouldHaveKnownTheBatch) {
  for (const int64_t later : {4, 5}) {
    FakeCluster run{{}};
    const int64_t send = run.produce(1);
    for (int64_t number = 2; number <= later + 1; ++number) run.produce(number);
    refuse_retry(run, send);
    hear_out_of_order(run);
    run.bump_epoch();
    store_again(run, send);
    EXPECT_EQ(harm(run), later == 4 ? "duplicated=1 violations=2 retry-is-recognised=1" : "duplicated=1");
  }
}

TEST(ProducerSnapshot, WaivesOnlyBatchesFromBeforeTheLogWasLoaded) {
  for (const bool is_before : {true, false}) {
    FakeCluster run{{}};
    const int64_t first = run.produce(1);
    run.emit(run.broker(1), events::LogOpened{run.partition, 0, 1, 0, 0});
    const int64_t second = run.produce(2);
    run.produce(3);
    refuse_retry(run, is_before ? first : second);
    EXPECT_EQ(harm(run), is_before ? "" : "violations=1 retry-is-recognised=1");
    EXPECT_EQ(judge(run.history).waivers.contains("producer-snapshot"), is_before);
  }
}

TEST(Invariants, NoBatchIsADuplicateOfOneThatIsGone) {
  FakeCluster run{{}};
  const int64_t send = run.send(1);
  run.append(send);
  run.truncate(1, 0);
  run.emit(run.broker(1), events::SequenceNotNext{run.partition, FakeCluster::producer_id, 0, send, 1, 0});
  EXPECT_EQ(ruling(run, Metric::retry_is_recognised), "breaks retry-is-recognised");
}

TEST(UncleanElection, WaivesAnAckForOldSequencesOnlyIfItCutTheNewOnes) {
  for (const bool is_after_reset : {true, false}) {
    FakeCluster run{{.release = "2.0"}};
    run.allow_unclean_election();
    run.produce(1);
    if (is_after_reset) run.bump_epoch();
    run.set_isr({1});
    run.append_marker(true);
    run.replicate({});
    fail_over(run, 1, {2}, Election::unclean);
    if (!is_after_reset) run.bump_epoch();
    const int64_t send = run.send(2);
    run.emit(*run.shop, events::RecordTransmitted{send, run.partition, 2, 1});
    run.ack(send, 0);
    EXPECT_EQ(ruling(run, Metric::lost), is_after_reset ? "unclean-election" : "breaks acked-record-is-kept");
  }
}

TEST(ImpliedAck, WaivesOnlyASendBeforeTheProducersFirstRecord) {
  for (const bool is_first : {true, false}) {
    FakeCluster run{{}};
    protocol::Rules rules;
    rules.set(protocol::Rule::librdkafka, true);
    run.history.declare({.name = "shop", .hosts = {run.shop->id()}, .rules = rules});
    run.append_marker(true);
    if (!is_first) run.produce(1);
    const int64_t send = run.send(2);
    run.emit(*run.shop, events::RecordTransmitted{send, run.partition, 2, 1});
    run.produce(3);
    run.ack(send);
    EXPECT_EQ(ruling(run, Metric::lost), is_first ? "implied-ack" : "breaks acked-record-is-kept");
  }
}

TEST(ProducerForgotten, TakesTheIdleTimeThatTheSettingsAskFor) {
  constexpr int64_t day_ms = 86'400'000;
  for (const int64_t idle_ms : {day_ms, day_ms - 1}) {
    FakeCluster run{{}};
    const int64_t send = run.produce(1);
    run.emit(run.broker(1), events::ProducerExpired{run.partition, FakeCluster::producer_id, idle_ms});
    store_again(run, send);
    EXPECT_EQ(ruling(run, Metric::duplicated),
              idle_ms == day_ms ? "producer-forgotten" : "breaks idempotent-write-is-once");
  }
}

TEST(ProducerForgotten, TakesTheRemovalOfThatVeryBatch) {
  for (const Offset start : std::vector<Offset>{2, 1}) {
    FakeCluster run{{}};
    run.produce(1);
    const int64_t send = run.produce(2);
    run.emit(run.broker(1), events::LogStartMoved{run.partition, start, events::LogStartReason::delete_records, 0, 0});
    store_again(run, send);
    EXPECT_EQ(ruling(run, Metric::duplicated), start == 2 ? "producer-forgotten" : "breaks idempotent-write-is-once");
  }
}

TEST(KnownBug, LetsOneRequestInFlightBeOvertakenOnlyInARetry) {
  for (const bool is_retried : {true, false}) {
    FakeCluster run{{.idempotent = false, .max_in_flight = 1}};
    protocol::Rules rules;
    rules.set_bug(*protocol::find_bug("KAFKA-3197"), true);
    run.history.declare({.name = "shop", .hosts = {run.shop->id()}, .rules = rules});
    const int64_t first = run.send(1);
    if (is_retried) run.emit(*run.shop, events::RecordTransmitted{first, run.partition, 2, 1});
    run.produce(2);
    run.ack(first, run.append(first));
    run.replicate();
    EXPECT_EQ(ruling(run, Metric::reordered), is_retried ? "known-bug KAFKA-3197" : "breaks writes-keep-their-order");
  }
}

void decide(FakeCluster& run, TransactionDecision decision) {
  run.world.run_for(10ms);
  run.emit(run.broker(1), events::TransactionDecided{run.name("shop"), FakeCluster::producer_id, decision, 60'000});
  run.world.run_for(10ms);
}

void complete(FakeCluster& run, bool committed) {
  run.world.run_for(10ms);
  run.emit(run.broker(1), events::TransactionCompleted{run.name("shop"), FakeCluster::producer_id, committed});
  run.world.run_for(10ms);
}

TEST(KnownBug, BlamesALateEndOnlyIfTheCoordinatorTookOne) {
  const std::tuple<std::string, TransactionDecision, std::string> cases[] = {
      {"3.9", TransactionDecision::abort, "known-bug KAFKA-17754"},
      {"3.9", TransactionDecision::commit, "breaks transaction-is-atomic"},
      {"4.0", TransactionDecision::abort, "breaks transaction-is-atomic"}};
  for (const auto& [release, decision, expected] : cases) {
    FakeCluster run{{.release = release, .transactional = true}};
    run.produce(1);
    decide(run, decision);
    complete(run, decision == TransactionDecision::commit);
    run.end_transaction(TransactionOutcome::committed);
    run.append_marker(false);
    run.replicate();
    EXPECT_EQ(ruling(run, Metric::lost), expected);
  }
}

TEST(AfterAnUpgrade, ALateEndTakesAProducerThatCanHaveTheOldVersion) {
  for (const std::string start : {"before", "in trouble", "after"}) {
    FakeCluster run{{.release = "3.9", .transactional = true}};
    run.upgrade("4.0");
    if (start == "in trouble") run.emit(run.broker(3), sim::Paused{});
    run.emit(run.broker(1), events::FeatureLevelSet{run.name("klamm"), 1000, run.name("metadata.version"), 25});
    run.emit(run.broker(1), events::FeatureLevelSet{run.name("klamm"), 1001, run.name("transaction.version"), 2});
    run.world.run_for(2min);
    if (start != "before") {
      run.producer = run.shop->next_serial();
      run.emit(*run.shop, events::ProducerStarted{run.producer, run.name("shop"), -1, 1, run.name("shop"), 5, 10,
                                                  30'000, 120'000});
    }
    run.produce(1);
    decide(run, TransactionDecision::abort);
    complete(run, false);
    run.end_transaction(TransactionOutcome::committed);
    run.append_marker(false);
    run.replicate();
    EXPECT_EQ(ruling(run, Metric::lost), start == "after" ? "breaks transaction-is-atomic" : "known-bug KAFKA-17754");
  }
}

TEST(KnownBug, LetsATransactionHangOnlyAfterALateWrite) {
  for (const auto& [release, is_late, expected] : {std::tuple{"3.5", true, "known-bug KIP-890"},
                                                   {"3.5", false, "breaks transaction-is-atomic"},
                                                   {"3.6", true, "breaks transaction-is-atomic"}}) {
    FakeCluster run{{.release = release, .transactional = true, .has_consumer = true, .read_committed = true}};
    const int64_t send = run.send(1);
    if (!is_late) run.append(send);
    decide(run, TransactionDecision::commit);
    complete(run, true);
    if (is_late) run.append(send);
    run.end_transaction(TransactionOutcome::committed);
    run.replicate({2, 3}, 0);
    run.start_consumer(0);
    EXPECT_EQ(ruling(run, Metric::stuck), expected);
  }
}

// The producer is told of a commit. `damage` runs before or after; the next marker in the log is an abort.
template <class Damage>
std::string ruling_on_missing_marker(Damage damage, bool is_after_write) {
  FakeCluster run{{.transactional = true}};
  run.allow_unclean_election("");
  run.emit(run.broker(1), events::TransactionalIdPlaced{run.name("shop"), run.add_internal("__transaction_state")});
  if (!is_after_write) damage(run);
  run.world.run_for(1s);
  run.produce(1);
  decide(run, TransactionDecision::commit);
  complete(run, true);
  run.end_transaction(TransactionOutcome::committed);
  if (is_after_write) damage(run);
  run.append_marker(false);
  run.replicate();
  return ruling(run, Metric::lost);
}

TEST(UncleanElection, WaivesAMarkerThatItCutButNoLaterOne) {
  const auto cut_marker = [](FakeCluster& run) {
    run.set_isr({1});
    const Offset marker = run.append_marker(true);
    run.replicate({});
    fail_over(run, marker, {2}, Election::unclean);
  };
  EXPECT_EQ(ruling_on_missing_marker(cut_marker, true), "unclean-election");
  EXPECT_EQ(ruling_on_missing_marker(cut_marker, false), "breaks transaction-is-atomic");
}

TEST(UnreplicatedState, TakesALoadOfRecordsThatAreThenLost) {
  for (const bool is_loaded : {true, false}) {
    const auto lose_tail = [is_loaded](FakeCluster& run) {
      const sim::Name state = run.name("__transaction_state-0");
      run.emit(run.broker(2), events::LogAppended{state, 0, 1, 1, 100});
      run.emit(run.broker(1), events::LogAppended{state, 1, 2, 1, 200});
      if (is_loaded) run.emit(run.broker(1), events::BecameLeader{state, 2, 1, 1, 1, INT64_MAX, 1});
      run.lose_internal("__transaction_state", Election::in_sync, 1);
    };
    EXPECT_EQ(ruling_on_missing_marker(lose_tail, true),
              is_loaded ? "unreplicated-state" : "breaks transaction-is-atomic");
  }
}

TEST(UncleanElection, OfTheTransactionsStateWaivesOnlyThoseUnderWay) {
  const auto cut_state = [](FakeCluster& run) { run.lose_internal("__transaction_state", Election::unclean); };
  EXPECT_EQ(ruling_on_missing_marker(cut_state, true), "unclean-election");
  EXPECT_EQ(ruling_on_missing_marker(cut_state, false), "breaks transaction-is-atomic");
}

}  // namespace
}  // namespace klamm::check
