// Each waiver for a log, with one history just inside its bounds and one just outside.
#include <gtest/gtest.h>

#include "protocol/events/log.h"
#include "protocol/events/replication.h"
#include "sim/disk.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

using events::Election;

// Broker 1 alone gets offset 2, and broker 2 is then elected from outside the ISR.
void elect_unclean(FakeCluster& run) {
  produce(run, 2);
  run.set_isr({1});
  run.produce(3);
  fail_over(run, 2, {2}, Election::unclean);
}

TEST(UncleanElection, WaivesOnlyWhereItWasAllowedOrAskedFor) {
  for (const std::string allowed : {"orders", "", "another-topic"}) {
    FakeCluster run{{}};
    run.allow_unclean_election(allowed);
    elect_unclean(run);
    EXPECT_EQ(ruling(run, Metric::lost),
              allowed == "another-topic" ? "breaks acked-record-is-kept" : "unclean-election");
  }
  FakeCluster asked{{}};
  asked.emit(asked.broker(1), events::UncleanElectionAsked{asked.partition});
  elect_unclean(asked);
  EXPECT_EQ(harm(asked), "lost=1 unnoticed=1");
  EXPECT_EQ(judge(asked.history).waivers, (std::map<std::string, int64_t>{{"unclean-election", 1}}));
}

TEST(UncleanElection, WaivesNeitherTheOffsetBelowItsCutNorALaterLoss) {
  FakeCluster below{{}};
  below.allow_unclean_election();
  elect_unclean(below);
  for (const int32_t id : {1, 2, 3}) below.erase(id, 1);
  EXPECT_EQ(finding(below, Metric::lost).summary, "shop-2");
  EXPECT_EQ(ruling(below, Metric::lost), "breaks acked-record-is-kept");

  FakeCluster later{{}};
  later.allow_unclean_election();
  elect_unclean(later);
  const int64_t send = later.send(4);
  later.ack(send, later.append(send));
  later.elect(3, {1, 3});
  EXPECT_EQ(finding(later, Metric::lost).summary, "shop-4");
  EXPECT_EQ(ruling(later, Metric::lost), "breaks acked-record-is-kept");
}

std::string ruling_on_power_loss(const std::string& release, const FakeCluster::Brokers& unpowered,
                                 const FakeCluster::Brokers& isr) {
  FakeCluster run{{.release = release}};
  produce(run, 2);
  for (const int32_t id : unpowered) run.broker(id).power_off();
  run.elect(-1, isr);
  for (const int32_t id : unpowered) run.restart(id, 1);
  fail_over(run, 1, {2}, Election::in_sync);
  return ruling(run, Metric::lost);
}

TEST(ReplicasLostData, TakesAsManyAsTheMinimumIsrOrAKnownBug) {
  EXPECT_EQ(ruling_on_power_loss("4.2", {1, 2}, {2}), "replicas-lost-data");
  EXPECT_EQ(ruling_on_power_loss("4.2", {2}, {2}), "breaks acked-record-is-kept");
  EXPECT_EQ(ruling_on_power_loss("3.9", {2}, {2}), "replicas-lost-data KIP-966");
  EXPECT_EQ(ruling_on_power_loss("3.9", {2}, {1, 2}), "breaks acked-record-is-kept");
  EXPECT_EQ(ruling_on_power_loss("3.4", {2}, {1, 2}), "replicas-lost-data KIP-903");
}

TEST(UncleanElection, WaivesADivergenceOnlyAtOffsetsThatHadBeenRemoved) {
  for (const Offset start : std::vector<Offset>{2, 1}) {
    FakeCluster run{{}};
    run.allow_unclean_election();
    run.produce(1);
    run.set_isr({1});
    run.produce(2);
    run.emit(run.broker(1), events::LogStartMoved{run.partition, start, events::LogStartReason::delete_records, 0, 0});
    run.emit(run.broker(1), events::LogOpened{run.partition, 0, 2, 0, 0});
    run.elect(2, {2}, Election::unclean);
    run.produce(3);
    run.set_isr({1, 2});
    EXPECT_EQ(ruling(run, Metric::diverged), start == 2 ? "unclean-election" : "breaks replicas-agree");
  }
}

TEST(DamagedFile, WaivesItsOwnPartitionFromItsOwnSegmentOn) {
  const std::pair<std::string, std::string> cases[] = {
      {"orders-0/00000000000000000001.log", "damaged-file"},
      {"orders-0/00000000000000000002.log", "breaks acked-record-is-kept"},
      {"orders-1/00000000000000000000.log", "breaks acked-record-is-kept"}};
  for (const auto& [path, expected] : cases) {
    FakeCluster run{{}};
    produce(run, 3);
    run.corrupt(1, path);
    run.erase(1, 1);
    EXPECT_EQ(ruling(run, Metric::lost), expected) << path;
  }
}

TEST(DamagedFile, WaivesNothingBeforeIt) {
  FakeCluster run{{}};
  run.append(run.send(1));
  run.replicate({2});
  run.world.run_for(1ms);
  run.corrupt(3, "orders-0/00000000000000000000.log");
  EXPECT_EQ(ruling(run, Metric::isr_holds_committed), "breaks isr-holds-committed");
}

TEST(MetadataLost, TakesADamagedDiskAndWaivesNothingBeforeIt) {
  for (const bool is_wiped : {true, false}) {
    FakeCluster run{{}};
    run.emit(run.broker(2), events::BecameLeader{run.partition, run.epoch, 0, 0, 2, INT64_MAX, 0});
    run.emit(run.broker(1), events::MetadataCommitted{run.name("klamm"), 0, 5, 1});
    run.world.run_for(1ms);
    if (is_wiped) run.broker(3).disk("metadata").wipe();
    run.emit(run.broker(3), events::MetadataCommitted{run.name("klamm"), 4, 5, 2});
    EXPECT_EQ(ruling(run, Metric::committed_metadata_is_kept),
              is_wiped ? "metadata-lost" : "breaks committed-metadata-is-kept");
    EXPECT_EQ(ruling(run, Metric::one_leader_per_epoch), "breaks one-leader-per-epoch");
  }
}

TEST(Invariants, OneControllerPerEpoch) {
  for (const Epoch epoch : std::vector<Epoch>{1, 2, 3}) {
    FakeCluster run{{}};
    run.emit(run.broker(1), events::ControllerElected{run.name("klamm"), 1, 2});
    run.emit(run.broker(2), events::ControllerElected{run.name("klamm"), 2, epoch});
    EXPECT_EQ(harm(run), epoch == 2 ? "violations=1 one-controller-per-epoch=1" : "");
  }
}

// Broker 2 cuts its log to offset 1 while in the ISR, and then leads.
void lead_after_truncating(FakeCluster& run, events::TruncationReason reason) {
  produce(run, 2);
  run.truncate(2, 1, reason);
  fail_over(run, 1, {2}, Election::in_sync);
}

TEST(KnownBug, WaivesOnlyWhatItsOwnRuleDid) {
  FakeCluster blind{{.release = "0.10.2"}};
  lead_after_truncating(blind, events::TruncationReason::own_high_watermark);
  EXPECT_EQ(ruling(blind, Metric::lost), "known-bug KIP-101");
  for (const int32_t id : {1, 2, 3}) blind.erase(id, 0);
  EXPECT_EQ(finding(blind, Metric::lost).summary, "shop-1");
  EXPECT_EQ(ruling(blind, Metric::lost), "breaks acked-record-is-kept");

  FakeCluster other{{.release = "0.10.2"}};
  lead_after_truncating(other, events::TruncationReason::diverging_epoch);
  EXPECT_EQ(ruling(other, Metric::lost), "breaks acked-record-is-kept");
}

TEST(KnownBug, IsBlamedButWaivesNothingWhereTheRunRestoresIt) {
  for (const std::string id : {"KIP-101", "KIP-211"}) {
    FakeCluster run{{}};
    protocol::Rules rules;
    rules.set_bug(*protocol::find_bug(id), true);
    run.history.restore(*protocol::find_bug(id));
    run.history.declare_cluster("klamm", protocol::Settings{}, rules);
    lead_after_truncating(run, events::TruncationReason::own_high_watermark);
    EXPECT_EQ(ruling(run, Metric::lost),
              id == "KIP-101" ? "breaks acked-record-is-kept KIP-101" : "breaks acked-record-is-kept");
  }
}

TEST(KnownBug, LetsAnEndOffsetGoBackOnlyBelowTheEpochsStart) {
  for (const Offset served : std::vector<Offset>{1, 2}) {
    FakeCluster run{{.release = "2.1"}};
    produce(run, 2);
    run.elect(2, {1, 2, 3});
    run.produce(3);
    run.emit(run.broker(2), events::EndOffsetServed{run.partition, 3, run.epoch});
    run.emit(run.broker(2), events::EndOffsetServed{run.partition, served, run.epoch});
    EXPECT_EQ(ruling(run, Metric::end_offset_monotonic),
              served == 1 ? "known-bug KIP-207" : "breaks end-offset-monotonic");
  }
}

TEST(KnownBug, LetsTheCleanerTakeAValueOnlyForAnUncommittedOne) {
  for (const auto& [release, key, expected] : {std::tuple{"3.0", "a", "known-bug KAFKA-13194"},
                                               {"3.0", "b", "breaks compaction-keeps-latest"},
                                               {"3.1", "a", "breaks compaction-keeps-latest"}}) {
    FakeCluster run{{.release = release}};
    run.produce(1, "a");
    const int64_t send = run.send(2, key);
    run.append(send);
    run.fail(send);
    run.emit(run.broker(1), events::LogCompacted{run.partition, 2, 1, 0});
    run.erase(1, 0);
    fail_over(run, 1, {2, 3}, Election::in_sync);
    EXPECT_EQ(ruling(run, Metric::compaction_keeps_latest), expected);
  }
}

// The cleaner takes a key's value and its tombstone from every replica but broker 3, which has only the value.
void clean_tombstone(FakeCluster& run, sim::Duration age) {
  const int64_t tombstone = run.send(2, "a", true);
  run.ack(tombstone, run.append(tombstone));
  run.replicate();
  run.world.run_for(age);
  run.emit(run.broker(1), events::LogCompacted{run.partition, 2, 2, 0, 60'000});
  for (const int32_t id : {1, 2}) run.erase(id, 0);
  for (const int32_t id : {1, 2, 3}) run.erase(id, 1);
}

TEST(DeleteRetention, WaivesATombstoneOnlyOnceItIsThatOld) {
  for (const bool is_old : {true, false}) {
    FakeCluster run{{.has_consumer = true}};
    run.produce(1, "a");
    run.start_consumer(0);
    run.consume(0, 1);
    clean_tombstone(run, is_old ? 60s : 59s);
    run.produce(3, "b");
    run.consume(2, 3);
    EXPECT_EQ(ruling(run, Metric::tombstone_reaches_replicas),
              is_old ? "delete-retention" : "breaks tombstone-reaches-replicas");
    EXPECT_EQ(ruling(run, Metric::tombstone_reaches_consumers),
              is_old ? "delete-retention" : "breaks tombstone-reaches-consumers");
  }
}

TEST(DeleteRetention, WaivesAnAbortMarkerOnlyOnceItIsThatOld) {
  for (const bool is_old : {true, false}) {
    FakeCluster run{{.transactional = true, .has_consumer = true, .read_committed = true}};
    run.produce(1, "a");
    run.end_transaction(events::TransactionOutcome::aborted);
    run.append_marker(false);
    run.replicate();
    run.world.run_for(is_old ? 60s : 59s);
    run.emit(run.broker(2), events::LogCompacted{run.partition, 2, 1, 0, 60'000});
    run.start_consumer(0);
    run.consume(0, 1);
    EXPECT_EQ(ruling(run, Metric::aborted_reads), is_old ? "delete-retention" : "breaks aborted-record-is-hidden");
  }
}

}  // namespace
}  // namespace klamm::check
