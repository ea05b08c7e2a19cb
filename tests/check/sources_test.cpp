// Which figures a verdict knows follows from the sources that have declared themselves to the history.
#include <gtest/gtest.h>

#include "check/brokers/broker_watch.h"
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
