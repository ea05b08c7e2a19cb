// The steps of scenario files, played on a real cluster: when they fire, whom they hit, and what each verb does.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "scenarios/file/reader.h"
#include "scenarios/run/run.h"
#include "sim/world.h"

namespace klamm::scenarios {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Lt;

struct Performance {
  // The milliseconds, from time 0 on, at which the host published that event.
  std::vector<int64_t> times(const std::string& host, const std::string& event) const {
    std::vector<int64_t> found;
    const auto [first, last] = events.equal_range({host, event});
    for (auto each = first; each != last; ++each) {
      if (each->second > origin) found.push_back(sim::to_millis(each->second - origin));
    }
    return found;
  }
  std::vector<int64_t> ends(const std::string& host) const { return times(host, "process_ended"); }
  std::vector<int64_t> starts(const std::string& host) const { return times(host, "process_started"); }

  RunResult result;
  sim::Instant origin;
  std::multimap<std::pair<std::string, std::string>, sim::Instant> events;
};

const std::string steps_cluster = "cluster: {config: {offsets.topic.num.partitions: 1}}\n";
const std::string steps_billing = "consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}}}\n";

// Broker 1 leads orders-0, and shop sends it 20 records, one every 100 ms.
Performance perform(const std::string& steps, const std::string& rest = steps_cluster, const std::string& shop = "") {
  const std::string text =
      "topics: {orders: {assignment: [[1, 2, 3]]}}\n"
      "producers: {shop: {topic: orders, count: 20, every: 100ms, " +
      shop +
      "}}\n"
      "steps: [" +
      steps + "]\n" + rest;
  Performance performance;
  const auto note = [&](const sim::Event& event, const sim::World& world) {
    performance.origin = world.origin();
    if (event.host == sim::no_host) return;
    performance.events.emplace(std::pair{world.host(event.host).name(), std::string{event.type->name}}, event.at);
  };
  performance.result = run_scenario(read_scenario(text, "test.yaml").scenario, {.on_event = note});
  return performance;
}

// No step may fail, and the counts that are 0 by default must be so unless named.
Performance expect_of_steps(const std::string& steps, const std::string& expect,
                            const std::string& rest = steps_cluster, const std::string& shop = "") {
  SCOPED_TRACE(steps);
  Performance performance = perform(steps, rest + "expect: {" + expect + "}\n", shop);
  EXPECT_THAT(performance.result.problems, IsEmpty());
  for (const ExpectationResult& each : performance.result.expectations) {
    EXPECT_TRUE(each.holds()) << each.expectation.quantity.text() << " is " << each.actual;
  }
  return performance;
}

auto from_to(int64_t first_ms, int64_t end_ms) { return AllOf(Ge(first_ms), Lt(end_ms)); }

TEST(Steps, AtAndAfterCountFromTimeZeroAndFromTheStepBefore) {
  const Performance run = expect_of_steps(
      "{at: 1s, pause: broker-2, for: 3s}, {after: 500ms, pause: broker-3}, {pause: controller}, {at: 2s, resume: "
      "[broker-3, controller-1]}",
      "acked: 20");
  EXPECT_THAT(run.times("broker-2", "paused"), ElementsAre(1000));
  EXPECT_THAT(run.times("broker-3", "paused"), ElementsAre(1500));
  EXPECT_THAT(run.times("controller-1", "paused"), ElementsAre(1500));
  EXPECT_THAT(run.times("broker-3", "resumed"), ElementsAre(2000));
  EXPECT_THAT(run.times("broker-2", "resumed"), ElementsAre(4000));
}

TEST(Steps, AStepComesBeforeASendDueAtTheSameTime) { expect_of_steps("{at: 500ms, kill: shop}", "sent: 5, acked: 5"); }

TEST(Steps, AfterAStopMeansAfterTheProcessHasEnded) {
  const Performance run = expect_of_steps("{at: 1s, stop: broker-3}, {after: 1s, start: broker-3}", "acked: 20");
  ASSERT_THAT(run.ends("broker-3"), ElementsAre(from_to(1001, 10'000)));
  EXPECT_THAT(run.starts("broker-3"), ElementsAre(run.ends("broker-3")[0] + 1000));
}

TEST(Steps, ForUndoesTheFaultOnTheHostThatHadTheRole) {
  const Performance run =
      expect_of_steps("{at: 1s, kill: leader of orders-0, for: 15s}", "acked: 20, broker-2.leaders: 1");
  EXPECT_THAT(run.starts("broker-1"), ElementsAre(16'000));
  EXPECT_THAT(run.ends("broker-2"), IsEmpty());
}

TEST(Steps, WhenFiresAtTheVeryEvent) {
  expect_of_steps("{when: shop.acked >= 7, kill: shop}", "sent: 7, acked: 7");
  // The follower dies between its append and the fetch that would report it.
  const Performance run = expect_of_steps("{when: log end of orders-0 on broker-3 >= 4, kill: broker-3}",
                                          "acked: 20, max_ack_time: '> 5s'");
  EXPECT_THAT(run.ends("broker-3"), ElementsAre(run.times("broker-3", "log_appended").at(3)));
}

TEST(Steps, WaitForStatesOfPartitionsAndGroups) {
  const Performance run = expect_of_steps(
      "{when: high watermark of orders-0 >= 20, delete_records: {topic: orders, before: 5}},"
      "{when: log start of orders-0 == 5, skew_clock: {host: broker-3, by: 1s}},"
      "{when: billing stable, stop: broker-1}, {when: leader of orders-0 == broker-2, stop: broker-3},"
      "{when: isr of orders-0 == 1, start: brokers}",
      "orders-0.start: 5, processed: 15, skipped: any", steps_cluster + steps_billing);
  EXPECT_THAT(run.times("broker-3", "clock_skewed"), ElementsAre(from_to(1900, 2000)));
  EXPECT_THAT(run.times("broker-1", "stop_requested"), ElementsAre(from_to(3000, 4000)));
  EXPECT_EQ(run.starts("broker-3").size(), 1U);
}

TEST(Steps, AMomentPointsAtItsHostAndNotBeforeDelaysTheWatch) {
  const Performance run = expect_of_steps(
      "{not_before: 950ms, when: next append of orders, power_off: that host, for: 1s}", "acked: 20, duplicated: 0");
  EXPECT_THAT(run.ends("broker-1"), ElementsAre(from_to(1000, 1100)));
}

TEST(Steps, MeanwhileRunsBesideAListThatWaits) {
  const Performance run = expect_of_steps("{when: isr of orders-0 == 2, start: broker-3}", "acked: 20",
                                          steps_cluster + "meanwhile: [{at: 1s, stop: broker-3}]\n");
  EXPECT_EQ(run.starts("broker-3"), run.ends("broker-3")) << "a start waits for the stop under way";
}

TEST(Steps, TargetsNameRoles) {
  const Performance run = expect_of_steps(
      "{at: 1s, pause: follower of orders-0, for: 1ms}, {at: 2s, pause: followers of orders-0, for: 1ms},"
      "{at: 5s, skew_clock: {host: coordinator of billing, by: 1s}}, {at: 6s, pause: clients, for: 1ms},"
      "{at: 7s, pause: all, for: 1ms}",
      "processed: 20", steps_cluster + steps_billing);
  EXPECT_THAT(run.times("broker-1", "paused"), ElementsAre(7000));
  EXPECT_THAT(run.times("broker-2", "paused"), ElementsAre(1000, 2000, 7000));
  EXPECT_THAT(run.times("broker-3", "paused"), ElementsAre(2000, 7000));
  EXPECT_THAT(run.times("billing-1", "paused"), ElementsAre(6000, 7000));
  for (const char* broker : {"broker-1", "broker-2", "broker-3"}) {
    EXPECT_EQ(run.times(broker, "clock_skewed").empty(), run.times(broker, "group_state_changed").empty()) << broker;
  }
}

TEST(Steps, MaxDownPassesOverAFaultUntilTheLastVictimIsBackInSync) {
  const Performance run = expect_of_steps(
      "{at: 1s, kill: broker-2, for: 1s}, {at: 3s, kill: broker-3, for: 1s, max_down: 1},"
      "{at: 20s, kill: broker-3, for: 1s, max_down: 1}",
      "acked: 20");
  EXPECT_THAT(run.ends("broker-3"), ElementsAre(20'000));
}

TEST(Steps, AStepThatCannotBeTakenFailsTheRunUnlessOptional) {
  const std::pair<std::string, std::string> failures[] = {
      {"{when: shop.acked >= 21, within: 3s, kill: shop", "did not come true in time"},
      {"{after: 2s, heal: all}, {at: 1s, kill: shop", "its time had passed"},
      {"{kill: coordinator of billing", "matches no host"},
      {"{intercept: {api: EndTxn, do: drop-request}", "matched no request"},
      {"{corrupt: broker-1", "has no such disk or log"},
      {"{delete_records: {partition: orders-0, before: 99}", "OFFSET_OUT_OF_RANGE"},
      {"{at: 4s, reset_offsets: {group: billing, to: earliest}", "UNKNOWN_MEMBER_ID"},
  };
  for (const auto& [steps, cause] : failures) {
    const RunResult result = perform(steps + "}", steps_cluster + steps_billing).result;
    EXPECT_THAT(result.problems, ElementsAre(AllOf(HasSubstr("test.yaml:3:"), HasSubstr(cause))));
    EXPECT_FALSE(result.passed());
    expect_of_steps(steps + ", optional: true}", "acked: 20", steps_cluster + steps_billing);
  }
}

TEST(Steps, AMissedStepEndsItsListUnlessOptional) {
  const std::string missed = "{when: shop.acked >= 21, within: 1s, heal: all";
  EXPECT_THAT(perform(missed + "}, {kill: broker-3}").ends("broker-3"), IsEmpty());
  EXPECT_THAT(perform(missed + ", optional: true}, {kill: broker-3}").ends("broker-3"), ElementsAre(1000));
}

TEST(Steps, ARunThatWouldWaitForEverEndsWithAMessage) {
  const std::string small = "cluster: {config: {replica.fetch.wait.max.ms: 20s}}\n";
  EXPECT_THAT(perform("{when: shop.acked >= 21, kill: shop}", small).result.problems,
              ElementsAre(HasSubstr("never fired")));
  const RunResult frozen = perform("{at: 1s, pause: shop}", small).result;
  EXPECT_THAT(frozen.problems, ElementsAre(HasSubstr("can never finish: shop")));
}

TEST(Steps, UntilEndsTheFaultsAndFailsTheStepsThatAreLeft) {
  const Performance run = perform("{at: 1s, kill: broker-3, for: 1h}, {at: 9s, kill: broker-2}", "until: 5s\n");
  EXPECT_THAT(run.starts("broker-3"), ElementsAre(5000));
  EXPECT_THAT(run.ends("broker-2"), IsEmpty());
  EXPECT_THAT(run.result.problems, ElementsAre(HasSubstr("the run ended first")));
}

TEST(Verbs, SilenceDelaysWhereAResetMakesTheClientRetry) {
  expect_of_steps("{at: 950ms, isolate: shop, for: 2s}", "acked: 20, retries: 0, max_ack_time: '> 1900ms'");
  expect_of_steps("{at: 950ms, isolate: shop}, {after: 1s, reject: shop}, {after: 1s, heal: shop}",
                  "acked: 20, retries: '> 0'");
  expect_of_steps("{slow: {host: shop, latency: 20ms}, at: 550ms, for: 1s}", "max_ack_time: 45ms..50ms");
}

TEST(Verbs, APartitionCutsBothWaysAndABlockOnlyOne) {
  const std::string then_die = "}, {at: 1050ms, kill: shop}, {reject: shop}";
  expect_of_steps("{at: 950ms, partition: [shop, brokers]" + then_die, "acked: 10, orders-0.end: 10, dropped: 1");
  expect_of_steps("{at: 950ms, block: {from: brokers, to: shop}" + then_die, "acked: 10, orders-0.end: 11");
}

TEST(Verbs, InterceptTakesTheNthRequestsAndDoesAsTold) {
  const std::string plain = "send: sync, config: {enable.idempotence: false, request.timeout.ms: 2s}";
  const auto intercept = [&](const std::string& keys, const std::string& expect) {
    expect_of_steps("{intercept: {api: Produce, from: shop, nth: 3, " + keys + "}}", "acked: 20, " + expect,
                    steps_cluster, plain);
  };
  intercept("do: drop-request", "retries: 1, duplicated: 0");
  intercept("do: drop-response", "retries: 1, duplicated: 1");
  intercept("do: {delay: 1s}", "retries: 0, max_ack_time: 1s..1100ms");
  intercept("do: {delay-response: 1s}", "retries: 0, max_ack_time: 1s..1100ms");
  intercept("do: {delay: 10s}", "retries: 1, duplicated: 1");
  intercept("times: 2, do: {error: NOT_ENOUGH_REPLICAS}", "errors.NOT_ENOUGH_REPLICAS: 2, duplicated: 0");
  expect_of_steps("{at: 1s, intercept: {api: Fetch, from: broker-3, times: always, do: {delay: 300ms}}, for: 500ms}",
                  "max_ack_time: 200ms..700ms");
}

TEST(Verbs, OnlyAPowerCutOrAWipeCostsWhatWasWritten) {
  expect_of_steps("{at: 3s, stop: brokers}, {power_off: brokers}", "acked: 20, lost: 0");
  expect_of_steps("{at: 3s, kill: brokers}", "acked: 20, lost: 0");
  expect_of_steps("{at: 3s, power_off: brokers}", "lost: 1..20");
  expect_of_steps("{at: 3s, wipe: brokers}", "lost: 20");
}

TEST(Verbs, ARollingRestartTakesOneHostAtATime) {
  const Performance run = expect_of_steps("{at: 500ms, rolling_restart: brokers}", "acked: 20, duplicated: 0");
  EXPECT_GT(run.times("broker-2", "stop_requested").at(0), run.starts("broker-1").at(0));
  EXPECT_GT(run.times("broker-3", "stop_requested").at(0), run.starts("broker-2").at(0));
  EXPECT_EQ(run.starts("broker-3").size(), 1U);
}

TEST(Verbs, ARollingRestartAwaitsOnlyAGroupThatTheHostJoins) {
  const std::string earliest = "config: {auto.offset.reset: earliest, group.id: readers, enable.auto.commit: false}";
  const std::string by_hand = "assign: [orders-0], commit: none, " + earliest + "}";
  const Performance alone = expect_of_steps("{at: 1s, rolling_restart: [reader, shop]}", "acked: 20, reprocessed: any",
                                            steps_cluster + "consumers: {reader: {" + by_hand + "}\n");
  EXPECT_EQ(alone.starts("reader-1").size(), 1U);
  EXPECT_EQ(alone.starts("shop").size(), 1U);

  const std::string members = "billing: {topics: [orders], instances: 2, " + earliest + "}";
  const Performance mixed =
      expect_of_steps("{at: 10s, rolling_restart: [reader, billing]}", "acked: 20, reprocessed: any",
                      steps_cluster + "consumers: {reader: {start: 9s, " + by_hand + ", " + members + "}\n");
  EXPECT_GT(mixed.times("billing-2", "stop_requested").at(0), mixed.starts("billing-1").at(0));
}

TEST(Verbs, DiskFaults) {
  for (const std::string verb : {"fill_disk", "fail_disk"}) {
    const Performance run = expect_of_steps("{at: 950ms, " + verb + ": broker-1, for: 20s}", "acked: 20, exits: 1");
    EXPECT_THAT(run.starts("broker-1"), ElementsAre(20'950));
  }
  const std::string two_disks = "cluster: {config: {log.dirs: [/a, /b]}}\n";
  expect_of_steps("{at: 950ms, fail_disk: {host: broker-1, dir: /a}, for: 5s}",
                  "acked: 20, exits: 0, broker-2.leaders: 1", two_disks);
  expect_of_steps("{at: 950ms, fail_disk: {host: broker-1, dir: /b}, for: 5s}", "acked: 20, broker-1.leaders: 1",
                  two_disks);
  expect_of_steps("{slow_disk: {host: broker-2, latency: 50ms}}", "max_ack_time: 50ms..60ms");
  const Performance run =
      expect_of_steps("{at: 3s, corrupt: {host: broker-3, partition: orders-0}}, {kill: broker-3}", "diverged: 0");
  EXPECT_GT(run.times("broker-3", "log_appended").size(), 20U) << "it copies again what recovery cut off";
}

TEST(Verbs, ASkewedClockGivesTimestampsThatTheBrokerRefuses) {
  expect_of_steps("{at: 950ms, skew_clock: {host: shop, by: 2h}, for: 500ms}",
                  "errors.INVALID_TIMESTAMP: 5, dropped: 5");
}

TEST(Verbs, TopicsAreCreatedGrownChangedAndDeleted) {
  expect_of_steps("{create_topic: {topic: audit, assignment: [[1, 2, 3]]}}, {add_partitions: {topic: audit, to: 2}}",
                  "broker-2.replicas: 3");
  expect_of_steps("{at: 3s, delete_topic: orders}", "acked: 20, lost: 0, replicas: 0");
  expect_of_steps("{at: 3s, delete_records: orders-0}", "orders-0.start: 20");
  expect_of_steps(
      "{at: 950ms, alter_config: {topic: orders, config: {max.message.bytes: 100}}},"
      "{at: 1450ms, alter_config: {topic: orders, unset: [max.message.bytes]}}",
      "dropped: 5");
  expect_of_steps("{at: 950ms, alter_config: {config: {message.max.bytes: 100}}}", "dropped: 10");
}

TEST(Verbs, ReplicasMoveToANewBrokerAndLeadershipFollows) {
  expect_of_steps(
      "{at: 500ms, add_broker: broker-4}, {after: 1s, reassign: {partition: orders-0, to: [4, 1]}},"
      "{after: 2s, elect_preferred: all}",
      "acked: 20, broker-4.leaders: 1, broker-2.replicas: 0");
  const Performance run = expect_of_steps("{at: 1s, reassign: {partition: orders-0, broker: 1, dir: /b}}", "acked: 20",
                                          "cluster: {config: {log.dirs: [/a, /b]}}\n");
  EXPECT_THAT(run.times("broker-1", "log_placed"), ElementsAre(from_to(1000, 1100)));
}

TEST(Verbs, OffsetsAreListedAndReset) {
  const Performance run = expect_of_steps(
      "{at: 5s, list_offsets: orders}, {stop: billing}, {reset_offsets: {group: billing, to: 15}}, {after: 1s, start: "
      "billing}",
      "processed: 25, reprocessed: 5", steps_cluster + steps_billing);
  EXPECT_THAT(run.result.story,
              testing::Contains(testing::Field(&check::StoryLine::text, HasSubstr("orders ends at 20"))));
}

// A fault, then `pause`, then more work. Every retention time is far below that pause or far above it, since a skip
// may shift the phase of heartbeats.
std::string scenario_around_a_pause(uint64_t seed, const std::string& pause) {
  sim::Random random{seed, "skip"};
  const auto pick = [&](std::initializer_list<const char*> choices) -> std::string {
    return choices.begin()[random.below(choices.size())];
  };
  std::string text = "kafka: " + pick({"'1.1'", "'2.8'", "'4.2'"});
  text += "\ncluster: {config: {replica.fetch.wait.max.ms: 8s, offsets.topic.num.partitions: 1, ";
  text += "log.retention.check.interval.ms: 1m, offsets.retention.check.interval.ms: 1m, offsets.retention.minutes: ";
  text += pick({"3", "60"});
  text += "}}\ntopics: {orders: {assignment: [[1, 2, 3]], config: {retention.ms: " + pick({"3m", "1h"});
  text += "}}}\nproducers: {shop: {topic: orders, count: 10}, late: {topic: orders, count: 5, start: manual}}";
  text += "\nconsumers: {billing: {topics: [orders], commit: " + pick({"auto", "after-batch"});
  text += ", config: {fetch.max.wait.ms: 8s, auto.offset.reset: earliest}}}\nsteps: [{at: 20s, ";
  text += pick({"heal: all", "stop: billing", "kill: billing", "kill: broker-1", "stop: broker-2", "kill: controller",
                "isolate: broker-3", "pause: billing"});
  return text + "}, " + pause +
         ", {heal: all}, {resume: clients}, {start: [brokers, controllers]}, {after: 30s, start: [late, billing]}]\n";
}

TEST(Skip, HasTheOutcomeOfWaiting) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    const std::string text = scenario_around_a_pause(seed, "{skip: 15m}");
    SCOPED_TRACE(text);
    const RunResult skipped = run_scenario(read_scenario(text, "test.yaml").scenario, {seed});
    const RunResult waited = run_scenario(
        read_scenario(scenario_around_a_pause(seed, "{after: 15m, heal: all}"), "test.yaml").scenario, {seed});
    EXPECT_THAT(skipped.problems, IsEmpty());
    EXPECT_LT(skipped.simulated, waited.simulated - 1min);
    for (const check::MetricInfo& metric : check::all_metrics()) {
      if (metric.kind == check::MetricKind::measure) continue;
      EXPECT_EQ(skipped.verdict[metric.metric], waited.verdict[metric.metric]) << metric.name;
    }
    EXPECT_EQ(skipped.verdict.value("start", "orders-0"), waited.verdict.value("start", "orders-0"));
  }
}

TEST(Verbs, AMoveBetweenDirectoriesFailsNoAppendThatWaitsForTheDisk) {
  const std::string two_disks = "cluster: {config: {log.dirs: [/a, /b]}}\n";
  for (const std::string broker : {"1", "2"}) {
    const std::string steps = fmt::format(
        "{{at: 500ms, slow_disk: {{host: broker-{0}, dir: /a, latency: 300ms}}, for: 5s}}, "
        "{{at: 1s, reassign: {{partition: orders-0, broker: {0}, dir: /b}}}}",
        broker);
    const Performance run = expect_of_steps(steps, "acked: 20, retries: 0, stuck: 0", two_disks);
    EXPECT_EQ(run.times("broker-" + broker, "log_placed").size(), 1U);
  }
}

}  // namespace
}  // namespace klamm::scenarios
