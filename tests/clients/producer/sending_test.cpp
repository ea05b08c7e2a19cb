// Batching, retries, idempotence and partitioning, release by release.
#include <gmock/gmock.h>

#include <set>

#include "clients/producer/partitioner.h"
#include "clients/producer/producer_config.h"
#include "clients/serializers.h"
#include "sim/network.h"
#include "tests/clients/producer/stub_cluster.h"

namespace klamm::clients::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

ProducerRecord order(std::string value) { return {.topic = "orders", .value = std::move(value)}; }

std::string_view outcome(const SendFuture& future) {
  const SendResult result = future.wait();
  return result.error ? result.error->name() : "ok";
}

// Sends "1", "2", ... a millisecond apart over a slow link, so that each is a batch and several are in flight.
Values send_pipelined(StubCluster& kafka, const ClientConfig& config, int count,
                      const std::function<void()>& once_warm = {}) {
  Values outcomes;
  kafka.world.network().set_quality({.latency = 10ms});
  kafka.run(config, [&](sim::Host& host, Producer& producer) {
    producer.send(order("0")).get();
    if (once_warm) once_warm();
    std::vector<SendFuture> futures;
    for (int number = 1; number <= count; ++number) {
      futures.push_back(producer.send(order(std::to_string(number))));
      host.sleep(1ms);
    }
    for (const SendFuture& future : futures) outcomes.emplace_back(outcome(future));
  });
  return outcomes;
}

TEST(Batching, LingersUntilTheTimeIsUpOrAFlush) {
  StubCluster kafka;
  kafka.run(producer_config("2.8", {{"linger.ms", "1s"}}), [&](sim::Host& host, Producer& producer) {
    producer.send(order("a"));
    sim::Instant start = host.now();
    EXPECT_EQ(producer.send(order("b")).get().offset, 1);
    EXPECT_NEAR(sim::to_seconds(host.now() - start), 1, 0.02);
    start = host.now();
    const SendFuture third = producer.send(order("c"));
    producer.flush();
    EXPECT_TRUE(third.done());
    EXPECT_LT(host.now() - start, 20ms);
  });
  EXPECT_THAT(kafka.batches[0].values, ElementsAre("a", "b"));
}

TEST(Batching, CompressionFitsMoreIntoABatchAsItsEstimateImproves) {
  StubCluster kafka;
  kafka.run(producer_config("2.8", {{"compression.type", "lz4"}, {"batch.size", "2000"}, {"linger.ms", "1s"}}),
            [&](sim::Host& host, Producer& producer) {
              for (int count = 0; count < 3000; ++count, host.sleep(1ms)) producer.send(order(std::string(100, 'x')));
              producer.close();
            });
  EXPECT_EQ(kafka.logs[0].size(), 3000);
  EXPECT_LE(kafka.batches.front().values.size(), 17);
  EXPECT_GT(kafka.batches[kafka.batches.size() - 2].values.size(), 30);
}

TEST(Send, BlocksForMetadataAndThenFailsThroughItsFuture) {
  StubCluster kafka;
  kafka.run(producer_config("2.8"), [&](sim::Host& host, Producer& producer) {
    const sim::Instant start = host.now();
    const SendFuture future = producer.send({.topic = "missing"});
    EXPECT_EQ(host.now() - start, 60s);
    EXPECT_EQ(outcome(future), "TIMEOUT");
    EXPECT_EQ(outcome(producer.send({.topic = "orders", .partition = PartitionIndex{7}})), "TIMEOUT");
    EXPECT_EQ(outcome(producer.send({.topic = "orders", .partition = PartitionIndex{-2}})), "UNKNOWN_PARTITION");
    EXPECT_EQ(outcome(producer.send(order(std::string(1 << 20, 'x')))), "RECORD_TOO_LARGE");
    producer.close();
    EXPECT_EQ(outcome(producer.send(order("late"))), "CLOSED");
  });
}

TEST(Send, ForgetsAnIdleTopicAndSoBlocksAgain) {
  StubCluster kafka;
  kafka.run(producer_config("2.8", {{"max.block.ms", "1s"}}), [&](sim::Host& host, Producer& producer) {
    producer.send(order("a")).get();
    host.sleep(11min);
    kafka.after(0s, [&] { kafka.silence(); });
    const sim::Instant start = host.now();
    producer.send(order("b"));
    EXPECT_EQ(host.now() - start, 1s);
  });
}

TEST(Send, EachBatchTakesAWholeBatchSizeOfBufferMemory) {
  StubCluster kafka;
  kafka.delays[ApiKey::produce] = {10s};
  kafka.run(producer_config("2.8", {{"buffer.memory", "32768"}, {"max.block.ms", "6s"}}),
            [&](sim::Host& host, Producer& producer) {
              for (const char* value : {"a", "b"}) {
                producer.send(order(value));
                host.sleep(100ms);
              }
              EXPECT_EQ(outcome(producer.send(order("c"))), "BUFFER_EXHAUSTED");
              EXPECT_EQ(outcome(producer.send(order("d"))), "ok");
            });
  EXPECT_THAT(kafka.logs[0], ElementsAre("a", "b", "d"));
}

TEST(Send, WithAcksZeroSucceedsOnceWritten) {
  StubCluster kafka;
  kafka.run(producer_config("4.2", {{"acks", "0"}}), [&](sim::Host& host, Producer& producer) {
    producer.send(order("a")).get();
    kafka.after(1s, [&] { kafka.silence(); });
    host.sleep(2s);
    EXPECT_EQ(producer.send(order("b")).get().offset, protocol::no_offset);
  });
  EXPECT_THAT(kafka.logs[0], ElementsAre("a"));
}

TEST(Close, FailsWhatIsLeftWhenItsTimeIsUp) {
  StubCluster kafka;
  kafka.delays[ApiKey::produce] = {10s};
  kafka.run(producer_config("4.2"), [&](sim::Host&, Producer& producer) {
    const SendFuture future = producer.send(order("a"));
    producer.close(1s);
    EXPECT_EQ(outcome(future), "CLOSED");
  });
}

TEST(Retry, IsOvertakenUnlessOrderIsProtected) {
  const auto log_after_one_error = [](const SettingList& settings) {
    StubCluster kafka;
    kafka.errors[ApiKey::produce] = {ErrorCode::none, ErrorCode::not_enough_replicas};
    send_pipelined(kafka, producer_config("2.8", settings), 3);
    return kafka.logs[0];
  };
  EXPECT_THAT(log_after_one_error({}), ElementsAre("0", "2", "3", "1"));
  EXPECT_THAT(log_after_one_error({{"max.in.flight.requests.per.connection", "1"}}), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(log_after_one_error({{"enable.idempotence", "true"}}), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(log_after_one_error({{"retries", "0"}}), ElementsAre("0", "2", "3"));
}

TEST(Retry, AfterADisconnectIsReversedFrom20) {
  const auto log_after_reset = [](const char* client) {
    StubCluster kafka;
    send_pipelined(kafka, producer_config(client, {{"retries", "5"}}), 3, [&] {
      kafka.after(0s, [&] { kafka.silence(); });
      kafka.after(1s, [&] { kafka.reject(); });
      kafka.after(2s, [&] { kafka.heal(); });
    });
    return kafka.logs[0];
  };
  EXPECT_THAT(log_after_reset("1.1"), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(log_after_reset("2.0"), ElementsAre("0", "3", "2", "1"));
}

TEST(Retry, GoesToANamedLeaderWithoutBackoffFrom37) {
  const auto pause_before_retry = [](const char* client) {
    StubCluster kafka{1, 2};
    send_pipelined(kafka, producer_config(client, {{"retry.backoff.ms", "1s"}}), 1, [&] {
      kafka.leader = 2;
      kafka.leader_epoch = 2;
    });
    EXPECT_EQ(kafka.batches.back().broker, 2);
    return kafka.batches.back().at - kafka.batches[1].at;
  };
  EXPECT_GE(pause_before_retry("3.6"), 1s);
  EXPECT_LT(pause_before_retry("3.7"), 200ms);
}

TEST(Retry, ABatchThatExpiresInFlightMayStillBeStored) {
  StubCluster kafka;
  kafka.errors[ApiKey::produce] = {ErrorCode::not_enough_replicas};
  kafka.delays[ApiKey::produce] = {4s, 4s};
  kafka.run(producer_config("2.8", {{"request.timeout.ms", "5s"}, {"delivery.timeout.ms", "5s"}}),
            [&](sim::Host& host, Producer& producer) {
              EXPECT_EQ(outcome(producer.send(order("ghost"))), "TIMEOUT");
              EXPECT_NEAR(sim::to_seconds(host.now().time_since_epoch()), 5, 0.1);
              producer.close();
            });
  EXPECT_THAT(kafka.logs[0], ElementsAre("ghost"));
}

TEST(Split, LoopsWhileBatchSizeExceedsTheBrokersLimit) {
  const auto outcome_of_oversized = [](const char* client, const char* batch_size) {
    StubCluster kafka;
    kafka.max_batch_bytes = 1000;
    kafka.world.network().set_quality({.latency = 100ms});
    std::string result;
    kafka.run(producer_config(client, {{"batch.size", batch_size}}), [&](sim::Host&, Producer& producer) {
      for (int count = 0; count < 29; ++count) producer.send(order(std::string(100, 'x')));
      const SendFuture last = producer.send(order("last"));
      last.wait(5min);
      result = last.done() ? outcome(last) : "looping";
    });
    return result;
  };
  EXPECT_EQ(outcome_of_oversized("0.10.2", "16384"), "MESSAGE_TOO_LARGE");
  EXPECT_EQ(outcome_of_oversized("librdkafka", "16384"), "MESSAGE_TOO_LARGE");
  EXPECT_EQ(outcome_of_oversized("1.1", "16384"), "looping");
  EXPECT_EQ(outcome_of_oversized("3.9", "16384"), "TIMEOUT");
  EXPECT_EQ(outcome_of_oversized("4.2", "16384"), "ok");
  EXPECT_EQ(outcome_of_oversized("1.1", "1000"), "ok");
}

TEST(Split, KeepsOrderAndSequences) {
  StubCluster kafka;
  kafka.max_batch_bytes = 150;
  Values sent;
  kafka.run(producer_config("4.2"), [&](sim::Host&, Producer& producer) {
    for (int number = 0; number < 40; ++number) producer.send(order(sent.emplace_back(std::to_string(number))));
    EXPECT_EQ(producer.send(order(sent.emplace_back("last"))).get().offset, 40);
  });
  EXPECT_EQ(kafka.logs[0], sent);
}

TEST(Idempotence, RecoversFromABrokerThatLostItsState) {
  const auto outcomes_after_loss = [](const char* client, StubCluster& kafka) {
    return send_pipelined(kafka, producer_config(client, {{"enable.idempotence", "true"}, {"linger.ms", "0"}}), 2,
                          [&] { kafka.forget_producers(); });
  };
  StubCluster bumping;
  EXPECT_THAT(outcomes_after_loss("2.5", bumping), ElementsAre("ok", "ok"));
  EXPECT_THAT(bumping.logs[0], ElementsAre("0", "1", "2"));
  EXPECT_EQ(bumping.batches.back().epoch, 1);
  EXPECT_EQ(bumping.batches.back().sequence, 1);
  for (const char* client : {"2.4", "librdkafka"}) {
    StubCluster failing;
    EXPECT_THAT(outcomes_after_loss(client, failing), testing::Each("OUT_OF_ORDER_SEQUENCE_NUMBER")) << client;
  }
}

TEST(Idempotence, StartsAgainAfterAnExpiredBatchLeavesAGap) {
  const auto last_batch = [](const char* client) {
    StubCluster kafka;
    kafka.errors[ApiKey::produce].assign(100, ErrorCode::not_enough_replicas);
    const SettingList settings{
        {"enable.idempotence", "true"}, {"request.timeout.ms", "1s"}, {"delivery.timeout.ms", "1s"}};
    kafka.run(producer_config(client, settings), [&](sim::Host& host, Producer& producer) {
      EXPECT_EQ(outcome(producer.send(order("a"))), "TIMEOUT");
      host.sleep(1s);
      kafka.errors.clear();
      EXPECT_EQ(outcome(producer.send(order("b"))), "ok");
    });
    const SeenBatch& batch = kafka.batches.back();
    return std::vector<int64_t>{batch.producer_id, batch.epoch, batch.sequence};
  };
  EXPECT_THAT(last_batch("2.4"), ElementsAre(2, 0, 0));
  EXPECT_THAT(last_batch("2.5"), ElementsAre(1, 1, 0));
}

TEST(Idempotence, ARefusedBatchDoesNotTakeLaterOnesWithIt) {
  for (const char* client : {"1.1", "2.8"}) {
    StubCluster kafka;
    kafka.errors[ApiKey::produce] = {ErrorCode::none, ErrorCode::invalid_timestamp};
    EXPECT_THAT(send_pipelined(kafka, producer_config(client, {{"enable.idempotence", "true"}}), 3),
                ElementsAre("INVALID_TIMESTAMP", "ok", "ok"));
    EXPECT_THAT(kafka.logs[0], ElementsAre("0", "2", "3"));
  }
}

TEST(Librdkafka, NeverBlocksAndRefusesWhenItsQueueIsFull) {
  StubCluster kafka;
  kafka.run(producer_config("librdkafka", {{"queue.buffering.max.messages", "2"}}),
            [&](sim::Host& host, Producer& producer) {
              const SendFuture missing = producer.send({.topic = "missing"});
              producer.send(order("a"));
              EXPECT_EQ(outcome(producer.send(order("b"))), "QUEUE_FULL");
              EXPECT_EQ(host.now().time_since_epoch(), 0s);
              EXPECT_EQ(outcome(missing), "UNKNOWN_TOPIC_OR_PARTITION");
              EXPECT_EQ(host.now().time_since_epoch(), 30s);
            });
  EXPECT_THAT(kafka.logs[0], ElementsAre("a"));
}

TEST(Librdkafka, ExpiresRecordsOneByOne) {
  StubCluster kafka;
  kafka.run(producer_config("librdkafka", {{"message.timeout.ms", "60s"}}), [&](sim::Host& host, Producer& producer) {
    producer.send(order("0")).get();
    kafka.after(0s, [&] { kafka.reject(); });
    kafka.after(70s, [&] { kafka.heal(); });
    for (const char* value : {"old", "young"}) {
      host.sleep(1s);
      producer.send(order(value));
      host.sleep(30s);
    }
    producer.close();
  });
  EXPECT_THAT(kafka.logs[0], ElementsAre("0", "young"));
}

TEST(Librdkafka, SpendsNoRetryOnAFormerLeader) {
  StubCluster kafka;
  kafka.errors[ApiKey::produce] = {ErrorCode::not_leader_or_follower, ErrorCode::none, ErrorCode::not_enough_replicas};
  EXPECT_THAT(send_pipelined(kafka, producer_config("librdkafka", {{"retries", "0"}}), 1),
              ElementsAre("NOT_ENOUGH_REPLICAS"));
}

TEST(Librdkafka, BumpsItsEpochWhereJavaOnlyRetries) {
  for (const auto& [client, epoch] : {std::pair{"4.2", 0}, {"librdkafka", 1}}) {
    StubCluster kafka;
    kafka.errors[ApiKey::produce] = {ErrorCode::none, ErrorCode::not_enough_replicas};
    const auto config = producer_config(client, {{"enable.idempotence", "true"}, {"linger.ms", "0"}});
    EXPECT_THAT(send_pipelined(kafka, config, 3), ElementsAre("ok", "ok", "ok")) << client;
    EXPECT_THAT(kafka.logs[0], ElementsAre("0", "1", "2", "3")) << client;
    EXPECT_EQ(kafka.batches.back().epoch, epoch) << client;
  }
}

TEST(Librdkafka, HoldsAnIdempotentPartitionWhileFiveRecordsAreInFlight) {
  StubCluster kafka;
  const auto config = producer_config("librdkafka", {{"enable.idempotence", "true"}, {"linger.ms", "100"}});
  kafka.run(config, [&](sim::Host& host, Producer& producer) {
    producer.send(order("warm")).get();
    kafka.delays[ApiKey::produce] = {5s};
    for (int number = 0; number < 5; ++number) producer.send(order("early"));
    for (int number = 0; number < 3; ++number) {
      host.sleep(1s);
      producer.send(order("late"));
    }
    producer.flush();
  });
  EXPECT_THAT(kafka.batches.back().values, ElementsAre("late", "late", "late"));
}

// The partition of each of these records, sent 1 ms apart to a topic of 12.
std::vector<int32_t> partitions_of(const ClientConfig& config, const std::vector<std::optional<std::string>>& keys) {
  StubCluster kafka{12};
  std::vector<int32_t> partitions;
  kafka.run(config, [&](sim::Host& host, Producer& producer) {
    producer.partition_count("orders");
    std::vector<SendFuture> futures;
    for (const auto& key : keys) {
      futures.push_back(producer.send({.topic = "orders", .key = key, .value = std::string(91, 'x')}));
      host.sleep(1ms);
    }
    for (const SendFuture& future : futures) partitions.push_back(future.get().partition);
  });
  return partitions;
}

TEST(Partitioner, HashesKeysAsEachClientDoes) {
  // From Utils.murmur2 of kafka-clients 4.2.1, and zlib's crc32.
  EXPECT_THAT((std::vector{murmur2(""), murmur2("a"), murmur2("key-1"), murmur2("customer-\xc3\xa9")}),
              ElementsAre(275646681, 584102524, 193331640, 923799079));
  EXPECT_THAT(partitions_of(producer_config("1.1"), {"a", "key-1"}),
              ElementsAre(murmur2("a") % 12, murmur2("key-1") % 12));
  EXPECT_THAT(partitions_of(producer_config("4.2"), {"a", "key-1"}),
              ElementsAre(murmur2("a") % 12, murmur2("key-1") % 12));
  EXPECT_THAT(partitions_of(producer_config("librdkafka"), {"a"}), ElementsAre(0xe8b7be43 % 12));
  EXPECT_THAT(partitions_of(producer_config("librdkafka", {{"partitioner", "murmur2_random"}}), {"a"}),
              ElementsAre(murmur2("a") % 12));
}

TEST(Partitioner, MovesKeylessRecordsOnByRelease) {
  const auto moves = [](const ClientConfig& config) {
    const std::vector<int32_t> partitions = partitions_of(config, std::vector<std::optional<std::string>>(400));
    int count = 0;
    for (size_t index = 1; index < partitions.size(); ++index) count += partitions[index] != partitions[index - 1];
    return count;
  };
  EXPECT_EQ(moves(producer_config("2.3", {{"linger.ms", "20"}})), 399);
  EXPECT_NEAR(moves(producer_config("2.4", {{"linger.ms", "20"}})), 19, 2);
  EXPECT_NEAR(moves(producer_config("3.3", {{"linger.ms", "20"}})), 2, 1);
  EXPECT_NEAR(moves(producer_config("librdkafka")), 36, 5);
}

TEST(Partitioner, RoundRobinSkipsEveryOtherPartitionBefore40) {
  const auto used = [](const char* client) {
    const auto config = producer_config(client, {{"partitioner.class", "RoundRobinPartitioner"}, {"batch.size", "1"}});
    const std::vector<int32_t> partitions = partitions_of(config, std::vector<std::optional<std::string>>(24, "key"));
    return std::set(partitions.begin(), partitions.end()).size();
  };
  EXPECT_EQ(used("3.9"), 6);
  EXPECT_EQ(used("4.0"), 12);
}

TEST(Partitioner, CanBeTheUsersOwn) {
  struct ByLength final : Partitioner {
    PartitionIndex partition(const ProducerRecord& record, const TopicMetadata& /*topic*/,
                             sim::Host& /*host*/) override {
      return PartitionIndex::of(record.value->size());
    }
  };
  StubCluster kafka{3};
  const auto application = [](sim::Host&, Producer& producer) {
    EXPECT_EQ(producer.send(order("ab")).get().partition, 2);
    EXPECT_EQ(outcome(producer.send(order("abc"))), "UNKNOWN_PARTITION");
  };
  kafka.run(producer_config("4.2"), application, std::make_shared<ByLength>());
}

TEST(Config, RefusesWhatTheRealClientRefuses) {
  const auto conflict = [](const char* client, const SettingList& settings) {
    return producer_config_conflict(producer_config(client, settings));
  };
  const std::pair<std::string, std::string> idempotent{"enable.idempotence", "true"};
  const std::pair<std::string, std::string> six{"max.in.flight.requests.per.connection", "6"};
  EXPECT_THAT(conflict("4.2", {idempotent, {"acks", "1"}}), Optional(HasSubstr("acks=all")));
  EXPECT_THAT(conflict("2.8", {idempotent, {"retries", "0"}}), Optional(HasSubstr("retries")));
  EXPECT_THAT(conflict("0.11", {idempotent, {six.first, "2"}}), Optional(HasSubstr("at most 1")));
  EXPECT_THAT(conflict("4.0", {six}), Optional(HasSubstr("at most 5")));
  EXPECT_THAT(conflict("2.8", {{"transactional.id", "a"}, {"enable.idempotence", "false"}}),
              Optional(HasSubstr("idempotence")));
  EXPECT_THAT(conflict("2.8", {{"delivery.timeout.ms", "10s"}}), Optional(HasSubstr("30000")));
  EXPECT_THAT(conflict("librdkafka", {{"transactional.id", "a"}, {"message.timeout.ms", "2m"}}),
              Optional(HasSubstr("transaction.timeout.ms")));
  EXPECT_EQ(conflict("3.9", {six}), std::nullopt);
  EXPECT_EQ(conflict("4.2", {six, {"acks", "1"}, {"enable.idempotence", "false"}}), std::nullopt);
  EXPECT_EQ(conflict("librdkafka", {idempotent}), std::nullopt);
}

TEST(Config, IdempotenceIsTheDefaultOnlyWhereNothingConflicts) {
  EXPECT_TRUE(ProducerConfig{producer_config("3.2")}.idempotent);
  EXPECT_FALSE(ProducerConfig{producer_config("3.0.0")}.idempotent);
  EXPECT_FALSE(ProducerConfig{producer_config("librdkafka")}.idempotent);
  EXPECT_FALSE(ProducerConfig(producer_config("4.2", {{"acks", "1"}})).idempotent);
  const ProducerConfig asked{producer_config("1.1", {{"enable.idempotence", "true"}})};
  EXPECT_EQ(asked.acks, -1);
  EXPECT_EQ(asked.retries, INT32_MAX);
}

TEST(Serializers, WriteKafkasBytesAndReadThemBack) {
  using namespace std::string_literals;
  const ProducerRecord record = make_record("orders", IntegerSerializer{}, -2, DoubleSerializer{}, 1.5);
  EXPECT_EQ(record.key, "\xff\xff\xff\xfe");
  EXPECT_EQ(record.value, "\x3f\xf8\0\0\0\0\0\0"s);
  EXPECT_EQ(IntegerSerializer{}.deserialize("orders", *record.key), -2);
  EXPECT_EQ(DoubleSerializer{}.deserialize("orders", *record.value), 1.5);
  EXPECT_EQ(LongSerializer{}.serialize("orders", 258), "\0\0\0\0\0\0\1\2"s);
  EXPECT_THAT(BytesSerializer{}.deserialize("orders", StringSerializer{}.serialize("orders", "\xe9")),
              ElementsAre(0xe9));
  EXPECT_THROW(LongSerializer{}.deserialize("orders", "short"), ClientError);
}

}  // namespace
}  // namespace klamm::clients::test
