// The producing application of scenario files, against real brokers.
#include <gtest/gtest.h>

#include "scenarios/file/reader.h"
#include "scenarios/run/run.h"

namespace klamm::scenarios {
namespace {

// One producer, shop, with a record due every 100 ms.
void expect_run(const std::string& keys, const std::string& steps, const std::string& expect,
                const std::string& rest = "") {
  const std::string text =
      "topics: {orders: {partitions: 2, replicas: 3}}\nproducers: {shop: {topic: orders, every: 100ms, " + keys +
      "}}\nsteps: [" + steps + "]\nexpect: {" + expect + "}\n" + rest;
  const RunResult result = run_scenario(read_scenario(text, "test.yaml").scenario, {});
  for (const std::string& problem : result.problems) ADD_FAILURE() << problem << '\n' << text;
  for (size_t index = 0; index < result.expectations.size(); ++index) {
    EXPECT_TRUE(result.expectations[index].holds())
        << "expectation " << index + 1 << " got " << result.expectations[index].actual << '\n'
        << text;
  }
}

constexpr const char* refuse_fifth = "{at: 390ms, intercept: {api: Produce, from: shop, do: {error: INVALID_RECORD}}}";
constexpr const char* committed_reader =
    "consumers: {billing: {topics: [orders], config: {isolation.level: read_committed, auto.offset.reset: earliest}}}";

TEST(ProducerApp, DoesAboutAnErrorWhatItIsTold) {
  expect_run("count: 20, send: fire-and-forget", refuse_fifth, "acked: 19, dropped: 1, unnoticed: 1");
  expect_run("count: 20", refuse_fifth, "acked: 19, dropped: 1, unnoticed: 0");
  expect_run("count: 20, on_error: stop", refuse_fifth, "sent: 5, dropped: 1");
  expect_run("count: 20, on_error: {do: resend, backoff: 1s}", refuse_fifth, "acked: 20, reordered: 1");
  expect_run("count: 20, send: sync, on_error: {do: resend, backoff: 1s}", refuse_fifth, "acked: 20, reordered: 0");
}

TEST(ProducerApp, StopsResendingOnceItsAttemptsAreSpent) {
  const std::string keys = "count: 3, size: 2MB, send: sync, on_error: {do: resend, attempts: 4";
  expect_run(keys + "}", "", "sent: 3, dropped: 3, errors.RECORD_TOO_LARGE: 12");
  expect_run(keys + ", then: stop}", "", "sent: 1, dropped: 1, errors.RECORD_TOO_LARGE: 4");
}

TEST(ProducerApp, TakesASendAsFailedOnceItsWaitRunsOut) {
  const std::string impatient = "count: 3, send: sync, wait: 1s";
  const std::string slow_answer = "{at: 90ms, intercept: {api: Produce, from: shop, do: {delay: 1500ms}}}";
  expect_run(impatient, slow_answer, "acked: 2, failed: 1, ghosts: 1, stored: 3, unnoticed: 0");
  expect_run(impatient + ", on_error: resend", slow_answer, "acked: 3, failed: 0, ghosts: 0, duplicated: 1");
}

TEST(ProducerApp, DeliversItsBufferOnlyIfItCloses) {
  const std::string lingering = "count: 20, config: {linger.ms: 10s}";
  expect_run(lingering, "", "acked: 20");
  expect_run(lingering + ", close: exit", "", "acked: 0, dropped: 20, unnoticed: 20");
  expect_run(lingering, "{at: 950ms, stop: shop}", "sent: 10, acked: 10");
  expect_run(lingering + ", close: exit", "{at: 950ms, stop: shop}", "sent: 10, dropped: 10");
}

TEST(ProducerApp, GoesOnAfterARestartAndOnlyAnOutboxKeepsItsBuffer) {
  const std::string lingering = "count: 20, config: {linger.ms: 10s}";
  expect_run(lingering, "{at: 950ms, kill: shop, for: 5s}", "sent: 20, acked: 10, dropped: 10");
  expect_run(lingering + ", send: outbox", "{at: 950ms, kill: shop, for: 5s}", "sent: 20, acked: 20, duplicated: 0");
}

TEST(ProducerApp, CommitsAndAbortsItsTransactions) {
  expect_run("count: 22, transaction: {size: 5, abort_every: 2}", "",
             "acked: 12, aborted: 10, processed: 12, aborted_reads: 0", committed_reader);
}

TEST(ProducerApp, RepeatsAFailedTransactionOnlyIfItIsToldTo) {
  const std::string keys = "count: 20, transaction: {size: 10}";
  const std::string refuse_first = "{intercept: {api: Produce, from: shop, do: {error: INVALID_RECORD}}}";
  expect_run(keys + ", on_error: resend", refuse_first, "acked: 20, processed: 20, duplicated: 0", committed_reader);
  expect_run(keys, refuse_first, "sent: 20, acked: 10..19, dropped: any", committed_reader);
}

TEST(ProducerApp, EndsWhenFencedUnlessItInsists) {
  const std::string keys = "count: 40, transaction: {size: 40}, config: {transaction.timeout.ms: 5s}";
  const std::string pause = "{at: 2s, pause: shop, for: 30s}";
  const std::string rest = std::string{committed_reader} + "\nkafka: '3.9'";
  expect_run(keys, pause, "acked: 0, processed: 0, exits: 1, dropped: any", rest);
  expect_run(keys + ", on_error: resend", pause, "acked: 40, processed: 40", rest);
}

TEST(ProducerApp, ClosesWhileItsMetadataIsAlwaysBeingRefreshed) {
  expect_run("count: 2, config: {metadata.max.age.ms: 0, retry.backoff.ms: 0}", "", "acked: 2");
}

TEST(ProducerApp, WritesStatedValuesInItsSchema) {
  const std::string schema = "schema: {type: record, name: Order, fields: [{name: id, type: int}]}";
  const std::string reader =
      "consumers: {billing: {topics: [orders], config: {auto.offset.reset: earliest}, " + schema + "}}";
  expect_run(schema + R"(, records: [{value: '{"id": 1}'}, {key: gone, value: null}, {}])", "", "processed: 3", reader);
  expect_run(schema + ", count: 3", "{at: 0s, kill: registry}", "dropped: 3, errors.SERIALIZATION: 3");
  EXPECT_THROW(expect_run(schema + ", records: [{value: text}]", "", ""), BadInput);
}

TEST(ProducerApp, PinsKeysAndKeepsOthersAway) {
  expect_run("count: 20, keys: [big, a, b, c], partitioner: {pin: {big: 1}}", "", "orders-0.end: 15, orders-1.end: 5");
}

TEST(ProducerApp, LosesATransactionToARefusalOnlyWithLibrdkafka) {
  const std::string keys = "count: 60, keys: 1, transaction: {size: 20}, client: ";
  // On so slow a link, other batches follow the refused one before its answer comes.
  const std::string refusal =
      "{at: 0s, slow: {host: shop, latency: 120ms}, for: 100s}, "
      "{when: shop.acked == 20, intercept: {api: Produce, from: shop, nth: 3, do: {error: NOT_ENOUGH_REPLICAS}}}";
  expect_run(keys + "java", refusal, "acked: 60, aborted: 0");
  expect_run(keys + "librdkafka", refusal, "acked: '< 60', aborted: '> 0', dropped: any, duplicated: 0, exits: any");
}

}  // namespace
}  // namespace klamm::scenarios
