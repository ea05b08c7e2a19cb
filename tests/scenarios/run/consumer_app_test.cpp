// The options of a scenario's consumers and mirrors that the library's lessons leave out.
#include <gtest/gtest.h>

#include "scenarios/file/reader.h"
#include "scenarios/run/run.h"

namespace klamm::scenarios {
namespace {

// 200 records with keys, from 5 s to 15 s, in two partitions.
constexpr std::string_view shop = R"(
cluster: {config: {offsets.topic.num.partitions: 3, transaction.state.log.num.partitions: 3}}
topics:
  orders: {partitions: 2, replicas: 3}
  invoices: {partitions: 2, replicas: 3}
producers:
  shop: {topic: orders, count: 200, every: 50ms, keys: 10, start: 5s}
)";

void expect_to_pass(std::string_view rest, std::string_view opening = shop) {
  const RunResult result =
      run_scenario(read_scenario(std::string{opening} + std::string{rest}, "test.yaml").scenario, {});
  for (const std::string& problem : result.problems) ADD_FAILURE() << problem;
  for (const ExpectationResult& judged : result.expectations) {
    EXPECT_TRUE(judged.holds()) << judged.expectation.quantity.text() << " is " << judged.actual;
  }
}

TEST(ConsumerApp, CommittingBeforeTheWorkSkipsTheRestOfABatchInACrash) {
  expect_to_pass(R"(
consumers:
  billing: {topics: [orders], start: 20s, process: 10ms, commit: before, config: {auto.offset.reset: earliest}}
steps:
  - {when: billing.processed == 10, kill: billing, for: 1s}
expect: {skipped: "> 0", reprocessed: 0}
)");
}

TEST(ConsumerApp, CommittingEachRecordRepeatsOneInACrash) {
  expect_to_pass(R"(
consumers:
  billing: {topics: [orders], start: 20s, commit: after-record, config: {auto.offset.reset: earliest}}
steps:
  - {when: billing.processed == 10, kill: billing, for: 1s}
expect: {reprocessed: 1}
)");
}

TEST(ConsumerApp, WithoutCommitsOnlyDeduplicationPreventsRepeats) {
  expect_to_pass(R"(
consumers:
  billing: {assign: [orders-0, orders-1], commit: none, config: {auto.offset.reset: earliest}}
  audit: {assign: [orders-0, orders-1], commit: none, deduplicate: true, config: {auto.offset.reset: earliest}}
steps:
  - {at: 20s, stop: [billing, audit], for: 1s}
expect: {billing.processed: 400, audit.processed: 200, rebalances: 0}
)");
}

TEST(ConsumerApp, RetriesUntilItsAttemptsAreSpent) {
  expect_to_pass(R"(
consumers:
  patient:
    topics: [orders]
    fail: {every: 50, times: 2}
    on_error: {do: retry, attempts: 3, then: skip}
  hasty:
    topics: [orders]
    fail: {every: 50, times: 2, in: deserialize}
    on_error: {do: retry, attempts: 2, then: skip}
expect: {patient.processed: 200, hasty.processed: 196, hasty.skipped: 4, out_of_order: 0, reprocessed: 0}
)");
}

TEST(ConsumerApp, StoppingAtAnErrorLeavesTheRecordForTheNextStart) {
  expect_to_pass(R"(
consumers:
  billing: {topics: [orders], commit: after-batch, fail: {records: [shop-100], times: 1}}
steps:
  - {at: 30s, start: billing}
expect: {exits: 1, processed: ">= 200"}
)");
}

TEST(ConsumerApp, WorkersThatCommitWhatIsFinishedSurviveARebalanceAndAFailure) {
  expect_to_pass(R"(
consumers:
  billing:
    topics: [orders]
    instances: 2
    process: 300ms
    slow: {records: [shop-3], process: 5s}
    fail: {records: [shop-7], times: 2}
    on_error: {do: retry, backoff: 1s}
    workers: {count: 3, commit: finished}
    config: {auto.offset.reset: earliest}
steps:
  - {at: 12s, stop: billing-2, for: 5s}
expect: {processed: ">= 200", out_of_order: "> 0"}
)");
}

TEST(ConsumerApp, APlainPipelineFiltersAndReadsAgainWhatItCouldNotWrite) {
  expect_to_pass(R"(
consumers:
  billing: {topics: [orders], commit: after-batch, output: {topic: invoices, drop_every: 4}}
  archive: {topics: [invoices]}
steps:
  - {at: 8s, intercept: {api: Produce, from: billing, do: {error: INVALID_RECORD}}}
expect: {archive.processed: 150, billing.reprocessed: "> 0", billing.dropped: any}
)");
}

TEST(ConsumerApp, ATransactionalPipelineWritesOnceThroughCrashesAndPauses) {
  expect_to_pass(R"(
consumers:
  billing:
    topics: [orders]
    instances: 2
    process: 20ms
    output: {topic: invoices, config: {transactional.id: billing}}
    config: {auto.offset.reset: earliest}
  archive: {topics: [invoices], config: {isolation.level: read_committed}}
steps:
  - {when: billing-1.processed == 20, kill: billing-1, for: 2s}
  - {when: billing-2.processed == 60, pause: billing-2, for: 2m}
expect: {archive.processed: 200, duplicated: 0, aborted_reads: 0, exits: 0}
)");
}

TEST(Mirror, MakesTheTargetTopicAndFollowsNewPartitions) {
  expect_to_pass(R"(
clusters: {a: {brokers: 1}, b: {brokers: 2}}
topics:
  a/orders: {partitions: 2, replicas: 1}
producers:
  shop: {topic: a/orders, records: [{partition: 1}, {partition: 1}]}
  till: {topic: a/orders, records: [{partition: 2}], start: 12s}
mirrors:
  copier: {from: a, to: b, topics: [orders], config: {metadata.max.age.ms: 5s}}
steps:
  - {at: 10s, add_partitions: {topic: a/orders, to: 3}}
expect: {b/orders-0.end: 0, b/orders.stored: 3, b/orders.skew: "66..67", duplicated: 0}
)",
                 "");
}

TEST(Mirror, RepeatsNothingAfterItsPositionInTheTargetHasExpired) {
  expect_to_pass(R"(
clusters: {a: {brokers: 1}, b: {brokers: 1, config: {offsets.retention.minutes: 60}}}
topics:
  a/orders: {partitions: 1, replicas: 1}
producers:
  shop: {topic: a/orders, count: 10}
mirrors:
  copier: {from: a, to: b, topics: [orders], transactional: true}
steps:
  - {at: 20s, skip: 2h}
  - {kill: copier, for: 1s}
  - {skip: 2m}
expect: {copier.processed: 10, duplicated: 0}
)",
                 "");
}

TEST(ConsumerApp, StoresEachOffsetItselfWhereLibrdkafkaDoesNot) {
  const auto billing = [](const std::string& keys, const std::string& rest) {
    return "consumers: {billing: {topics: [orders], client: librdkafka, " + keys +
           ", config: {auto.offset.reset: earliest, enable.auto.offset.store: false}}}\n" + rest;
  };
  for (const char* keys : {"process: 5ms", "commit: before", "commit: after-record", "output: invoices",
                           "process: 200ms, workers: {count: 8}", "commit: after-batch, workers: {count: 2}"}) {
    SCOPED_TRACE(keys);
    expect_to_pass(billing(keys, "steps: [{at: 12s, stop: billing, for: 1s}]\nexpect: {processed: 200}"));
  }
  // The auto-commit at 10 s falls into the work on a record, which the crash then cuts short.
  for (const char* keys : {"process: 4s", "process: 4s, workers: {count: 2}"}) {
    SCOPED_TRACE(keys);
    expect_to_pass(billing(
        keys, "steps: [{at: 10500ms, kill: billing, for: 1s}]\nsettle: 20m\nexpect: {reprocessed: 0, skipped: 0}"));
  }
}

}  // namespace
}  // namespace klamm::scenarios
