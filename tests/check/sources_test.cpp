// Which figures a verdict knows follows from the sources that have declared themselves to the history.
#include <gtest/gtest.h>

#include "check/brokers/broker_watch.h"
#include "protocol/records/control.h"
#include "sim/disk.h"
#include "tests/check/fake_cluster.h"

namespace klamm::check {
namespace {

TEST(Sources, OwnClientsShowAllOfTheirSide) {
  FakeCluster run{{}};
  run.history.sources().serve();
  EXPECT_FALSE(judge(run.history).knows(Metric::sent));
  run.history.declare({.name = "till", .rules = protocol::Rules{}});
  EXPECT_TRUE(judge(run.history).knows(Metric::sent));
  EXPECT_FALSE(judge(run.history).knows(Metric::max_lag));
  run.history.declare({.name = "audit", .rules = protocol::Rules{}, .group = "audit"});
  EXPECT_TRUE(judge(run.history).gaps.empty());
}

TEST(Sources, AFrameThatCannotBeReadLeavesACaveat) {
  FakeCluster run{{}};
  const protocol::Settings settings;
  brokers::BrokerWatch watch{run.world, run.history, "klamm", settings, 1};
  watch.add_node(run.broker(1), {});
  EXPECT_TRUE(judge(run.history).caveats.empty());
  watch.received(run.broker(1), {}, sim::Bytes::copy_of("cut"));
  EXPECT_EQ(judge(run.history).caveats.size(), 1U);
}

// Else a leader's commit could be seen before the shrinking of its ISR, which would be a false violation.
TEST(Sources, ALoneControllersAnswerShowsThatItsLogIsCommitted) {
  using namespace std::string_view_literals;
  for (const int32_t voters : {1, 3}) {
    FakeCluster run{{}};
    const protocol::Settings settings;
    brokers::BrokerWatch watch{run.world, run.history, "klamm", settings, voters};
    sim::Host& host = run.world.add_host("voter", [](sim::Host&) {});
    watch.add_node(host, {.id = 1, .quorum_disk = &host.disk()});
    watch.started(host);
    const std::string path = "__cluster_metadata-0/00000000000000000000.log";
    const sim::Bytes elected =
        protocol::make_control_batch({.leader_epoch = 1}, 0, protocol::ControlType::leader_change, "\0\0\0\0\0\1"sv);
    host.disk().open(path).append(elected.span());
    watch.file_changed(host, {host.disk(), path});

    const brokers::Link link{1, run.broker(1).id(), true, true};
    watch.received(host, link, sim::Bytes::copy_of("\0\0\0\12\0\22\0\0\0\0\0\7\0\0"sv));  // ApiVersions
    const uint64_t before = run.world.event_count();
    watch.sending(host, link, sim::Bytes::copy_of("\0\0\0\4\0\0\0\7"sv));
    EXPECT_EQ(run.world.event_count() - before, voters == 1 ? 1U : 0U);
  }
}

TEST(Sources, TheWireNeedsReportsToShowAGhost) {
  FakeCluster run{{}};
  const int64_t send = run.send(1);
  run.append(send);
  run.replicate();
  run.fail(send);
  run.history.sources().serve();
  run.history.sources().declare(Source::wire, Side::producer);
  const Verdict unreported = judge(run.history);
  EXPECT_FALSE(unreported.knows(Metric::ghosts));
  EXPECT_EQ(unreported.gap_in(Metric::ghosts)->why, "the wire does not show it; report it with POST /history");
  EXPECT_TRUE(unreported.findings.empty());

  run.history.sources().declare(Source::reports, Side::producer);
  const Verdict reported = judge(run.history);
  EXPECT_TRUE(reported.knows(Metric::ghosts));
  EXPECT_FALSE(reported.knows(Metric::max_send_block));
  ASSERT_EQ(reported.findings.size(), 1U);
  EXPECT_EQ(reported.findings.front().kind, Metric::ghosts);
}

TEST(Sources, HarmThatIsFoundIsKnownThoughMoreMayBeUnseen) {
  FakeCluster run{{}};
  run.history.sources().serve();
  run.history.sources().declare(Source::wire, Side::producer);
  EXPECT_FALSE(judge(run.history).knows(Metric::dropped));
  run.fail(run.send(1));
  EXPECT_TRUE(judge(run.history).knows(Metric::dropped));
}

TEST(Sources, AProgramHidesOnlyWhatItWasToldOfFailedSends) {
  FakeCluster run{{}};
  run.history.sources().declare(Source::program, Side::consumer);
  EXPECT_TRUE(judge(run.history).gaps.empty());
  run.history.sources().declare(Source::program, Side::producer);
  const Verdict verdict = judge(run.history);
  EXPECT_EQ(verdict.gaps.size(), 3U);
  for (const Metric metric : {Metric::failed, Metric::unnoticed, Metric::ghosts}) EXPECT_FALSE(verdict.knows(metric));
}

}  // namespace
}  // namespace klamm::check
