// Each waiver for a group, with one history just inside its bounds and one just outside.
#include <gtest/gtest.h>

#include "protocol/events/groups.h"
#include "tests/check/outcomes.h"

namespace klamm::check {
namespace {

using events::CommitSource;
using events::Election;
using events::PositionSource;

void read_again(FakeCluster& run, Offset from, Offset to, PositionSource source = PositionSource::committed) {
  run.world.run_for(1s);
  run.emit(*run.billing, events::PositionSet{run.consumer, run.partition, from, source});
  run.consume(from, to);
}

TEST(MemberFailed, WaivesOnlyWhatWasReadBeforeIt) {
  for (const bool is_between : {true, false}) {
    FakeCluster run{{.has_consumer = true}};
    run.produce(1);
    run.start_consumer(0);
    const events::CommitFailed failure{run.consumer, run.name("REBALANCE_IN_PROGRESS")};
    if (!is_between) run.emit(*run.billing, failure);
    run.world.run_for(1ms);
    run.consume(0, 1);
    if (is_between) run.emit(*run.billing, failure);
    read_again(run, 0, 1);
    EXPECT_EQ(harm(run),
              is_between ? "reprocessed=1 repeated=1" : "reprocessed=1 repeated=1 violations=1 clean-handover=1");
    EXPECT_EQ(judge(run.history).waivers.contains("member-failed"), is_between);
  }
}

TEST(OffsetsMoved, WaivesOnlyTheOffsetsThatTheGroupWasSetBackOver) {
  for (const Offset lowered_to : std::vector<Offset>{0, 1}) {
    FakeCluster run{{.has_consumer = true}};
    produce(run, 2);
    run.start_consumer(0);
    run.consume(0, 2);
    run.commit(2);
    run.commit(lowered_to);
    read_again(run, 0, 2);
    EXPECT_EQ(judge(run.history).waivers["offsets-moved"], 2 - lowered_to);
    EXPECT_EQ(judge(run.history)[Metric::clean_handover], lowered_to);
  }
}

TEST(PositionUnchecked, TakesARecentChangeOfLeader) {
  for (const sim::Duration wait : {298s, 300s}) {
    FakeCluster run{{.has_consumer = true}};
    run.produce(1);
    run.elect(2, {1, 2, 3});
    run.world.run_for(wait);
    run.start_consumer(0);
    run.consume(0, 1);
    read_again(run, 0, 1);
    EXPECT_EQ(ruling(run, wait == 298s ? Metric::reprocessed : Metric::clean_handover),
              wait == 298s ? "position-unchecked" : "breaks clean-handover");
  }
}

TEST(RevokedUncommitted, WaivesOnlyWhatWasReadAfterTheLastCommit) {
  FakeCluster run{{.has_consumer = true, .auto_commit = true}};
  produce(run, 2);
  run.start_consumer(0);
  run.consume(0, 1);
  run.world.run_for(1ms);
  run.emit(*run.billing, events::LastCommitBegun{run.consumer});
  run.consume(1, 2);
  for (const auto change : {events::Ownership::revoked, events::Ownership::assigned})
    run.emit(*run.billing, events::OwnershipChanged{run.consumer, run.partition, change});
  read_again(run, 0, 2);
  EXPECT_EQ(judge(run.history).waivers["revoked-uncommitted"], 1);
  EXPECT_EQ(finding(run, Metric::clean_handover).summary, "shop-1");
}

TEST(KnownBug, LetsOnlyAnAutoCommitMissTheLastPoll) {
  for (const bool auto_commit : {true, false}) {
    FakeCluster run{{.release = "3.2.1", .has_consumer = true, .auto_commit = auto_commit}};
    run.produce(1);
    run.start_consumer(0);
    run.consume(0, 1);
    read_again(run, 0, 1);
    EXPECT_EQ(ruling(run, Metric::clean_handover), auto_commit ? "known-bug KAFKA-14196" : "breaks clean-handover");
  }
}

// Only broker 1 has offset 1. The consumer has been handed the offsets below `read_to` when broker 2 takes over.
void cut_under_consumer(FakeCluster& run, Offset read_to) {
  run.allow_unclean_election();
  run.produce(1);
  run.set_isr({1});
  run.produce(2);
  run.start_consumer(0);
  run.consume(0, read_to);
  run.elect(2, {2}, Election::unclean);
}

void refill(FakeCluster& run) {
  run.truncate(1, 1);
  run.set_isr({1, 2, 3});
  for (const int64_t number : {3, 4, 5}) run.produce(number);
}

TEST(KnownBug, LetsAConsumerMissOnlyTheOffsetsThatWereCut) {
  for (const auto& [release, goes_on_at, expected] : {std::tuple{"2.2", 2, "known-bug KIP-320"},
                                                      {"2.2", 3, "breaks consumer-misses-nothing"},
                                                      {"2.3", 2, "breaks consumer-misses-nothing"}}) {
    FakeCluster run{{.release = release, .has_consumer = true}};
    cut_under_consumer(run, 2);
    refill(run);
    run.consume(Offset::of(goes_on_at), 4);
    EXPECT_EQ(ruling(run, Metric::skipped), expected);
  }
}

TEST(OffsetsMoved, WaivesAMissedTruncationOnlyWhileASeekHasLeftNoEpoch) {
  for (const bool reads_on : {false, true}) {
    FakeCluster run{{.has_consumer = true}};
    run.allow_unclean_election();
    run.produce(1);
    run.set_isr({1});
    for (const int64_t number : {2, 6}) run.produce(number);
    run.start_consumer(0);
    run.consume(0, 2);
    run.hand(2);
    read_again(run, 2, Offset::of(reads_on ? 3 : 2), PositionSource::seek);
    run.elect(2, {2}, Election::unclean);
    refill(run);
    run.consume(Offset::of(reads_on ? 3 : 2), 4);
    EXPECT_EQ(finding(run, Metric::skipped).violation, reads_on);
    EXPECT_EQ(judge(run.history).waivers.contains("offsets-moved"), !reads_on);
  }
}

TEST(LateFetch, TakesAnAnswerFromAfterTheElection) {
  for (const bool is_late : {true, false}) {
    FakeCluster run{{.has_consumer = true}};
    cut_under_consumer(run, Offset::of(is_late ? 1 : 2));
    if (is_late) {
      run.emit(*run.billing, events::RecordHanded{run.consumer, run.partition, 1, run.epoch - 1});
      run.emit(*run.billing, events::RecordHandled{run.partition, 1, run.epoch - 1, events::Handling::processed});
    }
    refill(run);
    run.consume(2, 4);
    EXPECT_EQ(ruling(run, Metric::skipped), is_late ? "late-fetch" : "breaks consumer-misses-nothing");
  }
}

TEST(CameBack, WaivesOnlyTheOffsetsAtWhichOthersWereRead) {
  for (const Offset goes_on_at : std::vector<Offset>{2, 3}) {
    FakeCluster run{{.has_consumer = true}};
    cut_under_consumer(run, 1);
    run.produce(3);
    run.consume(1, 2);
    run.elect(1, {1}, Election::unclean);
    run.truncate(2, 1);
    run.produce(4);
    run.produce(5);
    run.consume(goes_on_at, 4);
    EXPECT_EQ(ruling(run, Metric::skipped), goes_on_at == 2 ? "came-back" : "breaks consumer-misses-nothing");
  }
}

void commit_to(FakeCluster& run, sim::Name offsets, Offset offset, CommitSource source, int32_t broker = 1) {
  run.emit(run.broker(broker), events::OffsetCommitted{run.name("billing"), run.partition, offset, source, offsets, 0});
}

TEST(Invariants, AnAckedCommitSurvivesAllButItsRemovalAndAnAllowedElection) {
  for (const std::string fate : {"unclean", "in sync", "removed"}) {
    FakeCluster run{{.has_consumer = true}};
    run.allow_unclean_election("");
    const sim::Name offsets = run.add_internal("__consumer_offsets");
    commit_to(run, offsets, 0, CommitSource::request);
    if (fate == "removed") run.emit(run.broker(1), events::OffsetRemoved{run.name("billing"), run.partition});
    run.lose_internal("__consumer_offsets", fate == "unclean" ? Election::unclean : Election::in_sync);
    run.emit(run.broker(2), events::GroupsLoaded{offsets});
    EXPECT_EQ(judge(run.history)[Metric::acked_commit_survives], fate == "in sync" ? 1 : 0) << fate;
  }
}

TEST(Invariants, AStaleMembersCommitIsRefused) {
  for (const auto& [member, generation, expected] : {std::tuple{1, 2, 0}, {1, 1, 1}, {9, 2, 1}, {9, -1, 0}}) {
    FakeCluster run{{.has_consumer = true}};
    const sim::Name group = run.name("billing");
    run.emit(run.broker(1), events::GroupStateChanged{group, {}, events::GroupState::stable, 2, 2});
    run.emit(run.broker(1), events::MemberRemoved{group, group, events::RemovalReason::left, 0, 9});
    run.emit(run.broker(1), events::CommitAccepted{group, member, generation, 0});
    EXPECT_EQ(judge(run.history).value("violations"), expected) << member << " " << generation;
  }
}

// The pipeline reads offset 0, and writes its output in a transaction.
void pipe(FakeCluster& run, bool commits, bool sends_offsets = true) {
  run.consume(0, 1);
  const int64_t send = run.forward(0);
  run.ack(send, run.append(send));
  if (sends_offsets) run.emit(run.broker(1), events::CommitAccepted{run.name("billing"), 1, -1, 1});
  run.world.run_for(10ms);
  run.append_marker(commits);
  run.replicate();
  if (sends_offsets)
    run.end_transaction(commits ? events::TransactionOutcome::committed : events::TransactionOutcome::aborted);
}

void begin_pipeline(FakeCluster& run) {
  run.produce(1);
  run.start_consumer(0);
  run.start_pipeline("billing");
}

TEST(Invariants, ACommittedInputHasItsOutputUnlessTheGroupWasMoved) {
  for (const CommitSource source : {CommitSource::log, CommitSource::request}) {
    FakeCluster run{{.has_consumer = true, .read_committed = true}};
    begin_pipeline(run);
    pipe(run, false);
    commit_to(run, {}, 1, source);
    EXPECT_EQ(harm(run), source == CommitSource::log ? "dropped=1 violations=1 input-has-output=1" : "dropped=1");
  }
}

TEST(UncleanElection, WaivesAMissingOutputOnlyForAnInputAtAnOffsetThatItCut) {
  for (const bool is_cut : {true, false}) {
    FakeCluster run{{.has_consumer = true, .read_committed = true}};
    run.allow_unclean_election();
    if (!is_cut) run.produce(1);
    run.set_isr({1});
    const Offset marker = run.append_marker(true);
    run.replicate({});
    fail_over(run, marker, {2}, Election::unclean);
    run.produce(2);
    run.start_consumer(0);
    run.start_pipeline("billing");
    pipe(run, false);
    commit_to(run, {}, 1, CommitSource::log);
    EXPECT_EQ(judge(run.history)[Metric::input_has_output], is_cut ? 0 : 1);
  }
}

TEST(OffsetsMoved, WaivesASecondOutputOnlyAfterAChosenSeek) {
  for (const PositionSource source : {PositionSource::seek, PositionSource::committed}) {
    FakeCluster run{{.has_consumer = true}};
    begin_pipeline(run);
    pipe(run, true);
    read_again(run, 0, 0, source);
    pipe(run, true);
    EXPECT_EQ(ruling(run, Metric::duplicated),
              source == PositionSource::seek ? "offsets-moved" : "breaks pipeline-writes-once");
  }
}

TEST(UncleanElection, OfTheOffsetsWaivesOnlyWhatWasWrittenBeforeIt) {
  for (const bool is_between : {true, false}) {
    FakeCluster run{{.has_consumer = true}};
    run.allow_unclean_election("");
    commit_to(run, run.add_internal("__consumer_offsets"), 0, CommitSource::request);
    if (!is_between) run.lose_internal("__consumer_offsets", Election::unclean);
    begin_pipeline(run);
    pipe(run, true);
    if (is_between) run.lose_internal("__consumer_offsets", Election::unclean);
    read_again(run, 0, 0);
    pipe(run, true);
    EXPECT_EQ(ruling(run, Metric::duplicated), is_between ? "unclean-election" : "breaks pipeline-writes-once");
  }
}

TEST(KnownBug, LetsOnlyAnotherTransactionalIdWriteAnOutputAgain) {
  for (const std::string id : {"another", "billing"}) {
    FakeCluster run{{.release = "2.4", .has_consumer = true}};
    begin_pipeline(run);
    pipe(run, true);
    run.start_pipeline(id);
    read_again(run, 0, 0);
    pipe(run, true);
    EXPECT_EQ(ruling(run, Metric::duplicated), id == "another" ? "known-bug KIP-447" : "breaks pipeline-writes-once");
  }
}

TEST(KnownBug, LetsALateCommitPartAnOutputOnlyFromOffsetsNotYetSent) {
  for (const bool sends_offsets : {false, true}) {
    FakeCluster run{{.release = "3.9", .has_consumer = true}};
    begin_pipeline(run);
    pipe(run, true, sends_offsets);
    run.start_pipeline("billing");
    read_again(run, 0, 0);
    pipe(run, true);
    EXPECT_EQ(ruling(run, Metric::duplicated), sends_offsets ? "breaks pipeline-writes-once" : "known-bug KAFKA-17754");
  }
}

TEST(AfterAnUpgrade, AnUnfencedMemberRepeatsOnlyWhatWasReadBeforeIt) {
  for (const bool is_between : {true, false}) {
    FakeCluster run{{.release = "2.4", .has_consumer = true}};
    begin_pipeline(run);
    if (!is_between) run.upgrade("2.8");
    pipe(run, true);
    if (is_between) run.upgrade("2.8");
    run.start_pipeline("another");
    read_again(run, 0, 0);
    pipe(run, true);
    EXPECT_EQ(ruling(run, Metric::duplicated), is_between ? "known-bug KIP-447" : "breaks pipeline-writes-once");
  }
}

TEST(AfterAnUpgrade, OnlyAnEarlierCommitExpiresInALiveGroup) {
  for (const bool is_earlier : {true, false}) {
    FakeCluster run{{.release = "2.0", .has_consumer = true}};
    run.produce(1);
    run.start_consumer(0);
    run.consume(0, 1);
    if (is_earlier) run.commit(1);
    run.upgrade("2.1");
    if (!is_earlier) run.commit(1);
    run.emit(run.broker(1), events::OffsetExpired{run.name("billing"), run.partition, 1000, 1});
    read_again(run, 0, 1, PositionSource::no_committed_offset);
    EXPECT_EQ(ruling(run, Metric::reprocessed), is_earlier ? "known-bug KIP-211" : "breaks live-group-keeps-offsets");
  }
}

TEST(AfterAnUpgrade, ATruncationIsMissedOnlyWhileMetadataMayBeOlder) {
  for (const sim::Duration wait : {4min, 6min}) {
    FakeCluster run{{.release = "2.2", .has_consumer = true}};
    run.upgrade("2.8");
    run.world.run_for(wait);
    cut_under_consumer(run, 2);
    refill(run);
    run.consume(2, 4);
    EXPECT_EQ(ruling(run, Metric::skipped), wait == 4min ? "known-bug KIP-320" : "breaks consumer-misses-nothing");
  }
}

TEST(AfterAnUpgrade, APositionMayAwaitItsCheck) {
  FakeCluster run{{.release = "2.2", .has_consumer = true}};
  run.upgrade("2.8");
  run.produce(1);
  run.elect(2, {1, 2, 3});
  run.start_consumer(0);
  run.consume(0, 1);
  read_again(run, 0, 1);
  EXPECT_EQ(ruling(run, Metric::reprocessed), "position-unchecked");
}

TEST(KnownBug, OfAConsumerDoesNotComeWithItsBrokersRelease) {
  FakeCluster run{{.release = "3.2.1", .has_consumer = true, .auto_commit = true}};
  run.history.declare(
      {.name = "billing", .hosts = {run.billing->id()}, .rules = protocol::Rules{}, .group = "billing"});
  run.produce(1);
  run.start_consumer(0);
  run.consume(0, 1);
  read_again(run, 0, 1);
  EXPECT_EQ(ruling(run, Metric::clean_handover), "breaks clean-handover");
}

}  // namespace
}  // namespace klamm::check
