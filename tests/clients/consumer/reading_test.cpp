#include "clients/consumer/consumer_config.h"
#include "tests/clients/consumer/consumer_fixture.h"

namespace klamm::clients {
namespace {

using protocol::Scope;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Reading = ConsumerFixture;

TEST_F(Reading, HandsOutWhatWasSentUnderEveryCodec) {
  start_cluster();
  run([&](sim::Host& host) {
    for (const char* codec : {"none", "gzip", "snappy", "lz4", "zstd"}) {
      Producer producer{host, config_of(Scope::producer, {{"compression.type", codec}})};
      producer.send({.topic = "orders", .key = codec, .timestamp = 1234, .headers = {{"trace", "7"}}}).get();
    }
    std::vector<ConsumerRecord> records;
    {
      Consumer consumer{host, java()};
      consumer.assign({first});
      records = consumer.poll(10s);
    }
    ASSERT_EQ(records.size(), 5U);
    EXPECT_EQ(records[4].key, "zstd");
    EXPECT_EQ(records[4].value, std::nullopt);
    EXPECT_EQ(records[4].timestamp, 1234);
    EXPECT_THAT(records[4].headers, ElementsAre(Header{"trace", "7"}));
  });
}

TEST_F(Reading, DrainsOnePartitionBeforeTheNext) {
  start_cluster(2);
  produce(3, 0);
  produce(3, 1);
  run([&](sim::Host& host) {
    Consumer consumer{host, java({{"max.poll.records", "2"}})};
    consumer.assign({first, second});
    EXPECT_EQ(read(consumer, 1), (Offsets{0, 1}));
    EXPECT_EQ(read(consumer, 1), (Offsets{2, 0}));
    EXPECT_EQ(read(consumer, 1), (Offsets{1, 2}));
  });
}

TEST_F(Reading, SeeksPausesAndResumes) {
  start_cluster();
  produce(5);
  run([&](sim::Host& host) {
    Consumer consumer{host, java({{"max.poll.records", "2"}})};
    consumer.assign({first});
    EXPECT_EQ(read(consumer, 1), (Offsets{0, 1}));
    consumer.pause(first);
    EXPECT_THAT(read(consumer, 1), IsEmpty());
    consumer.resume(first);
    EXPECT_EQ(read(consumer, 1), (Offsets{2, 3}));
    consumer.seek({first, 1});
    EXPECT_EQ(read(consumer, 1), (Offsets{1, 2}));
    consumer.seek_to_end(first);
    EXPECT_EQ(consumer.position(first), 5);
    consumer.seek_to_beginning(first);
    EXPECT_EQ(consumer.position(first), 0);
    EXPECT_EQ(error_of([&] { consumer.pause(second); }), "ILLEGAL_STATE");
  });
}

TEST_F(Reading, LooksUpOffsetsWithoutAnAssignment) {
  start_cluster();
  produce(3);
  run([&](sim::Host& host) {
    Consumer consumer{host, java()};
    EXPECT_EQ(consumer.partition_count("orders"), 1);
    EXPECT_EQ(consumer.beginning_offset(first), 0);
    EXPECT_EQ(consumer.end_offset(first), 3);
    EXPECT_EQ(consumer.offset_for_time(first, 0), 0);
    EXPECT_EQ(consumer.offset_for_time(first, host.calendar_ms() + 1), std::nullopt);
    EXPECT_EQ(error_of([&] { consumer.end_offset(second); }), "TIMEOUT");
  });
}

TEST_F(Reading, ResetsAsToldWithoutACommitOrOutOfRange) {
  start_cluster();
  produce(3);
  run([&](sim::Host& host) {
    Consumer latest{host, java({{"auto.offset.reset", "latest"}, {"enable.auto.commit", "false"}})};
    latest.assign({first});
    EXPECT_EQ(latest.position(first), 3);

    Consumer earliest{host, java({{"enable.auto.commit", "false"}})};
    earliest.assign({first});
    earliest.seek({first, 99});
    EXPECT_EQ(read(earliest, 3), (Offsets{0, 1, 2}));

    Consumer none{host, java({{"auto.offset.reset", "none"}})};
    none.assign({first});
    EXPECT_EQ(error_of([&] { read(none, 1); }), "NO_OFFSET_FOR_PARTITION");
    none.seek({first, 99});
    EXPECT_EQ(error_of([&] { read(none, 1); }), "OFFSET_OUT_OF_RANGE");
  });
}

TEST_F(Reading, ThrowsAtAnUndecodableRecordUntilItIsPassed) {
  start_cluster();
  produce(4);
  run([&](sim::Host& host) {
    Consumer consumer{host, java(), [](const ConsumerRecord& record) {
                        if (record.value == "2") throw ClientError(Failure::serialization, "not a number we like");
                      }};
    consumer.assign({first});
    EXPECT_EQ(read(consumer, 1), (Offsets{0, 1}));
    EXPECT_EQ(error_of([&] { consumer.poll(1s); }), "SERIALIZATION");
    EXPECT_EQ(error_of([&] { consumer.poll(1s); }), "SERIALIZATION");
    EXPECT_EQ(consumer.position(first), 2);
    consumer.seek({first, 3});
    EXPECT_EQ(read(consumer, 1), Offsets{3});
  });
}

TEST_F(Reading, ReadCommittedDropsAbortedRecordsAndStopsAtAnOpenTransaction) {
  start_cluster();
  run([&](sim::Host& host) {
    Producer producer{host, config_of(Scope::producer, {{"transactional.id", "shop"}})};
    producer.init_transactions();
    const auto write = [&] {
      producer.begin_transaction();
      producer.send({.topic = "orders", .value = "x"}).get();
    };
    write();
    producer.abort_transaction();
    write();
    producer.commit_transaction();
    write();

    Consumer committed{host, java({{"isolation.level", "read_committed"}, {"group.id", "careful"}})};
    committed.assign({first});
    EXPECT_EQ(read(committed, 9), Offsets{2});
    EXPECT_EQ(committed.position(first), 4);
    EXPECT_EQ(committed.end_offset(first), 4);
    Consumer uncommitted{host, java()};
    uncommitted.assign({first});
    EXPECT_EQ(read(uncommitted, 9), (Offsets{0, 2, 4}));
  });
}

TEST_F(Reading, FollowsTheLeader) {
  start_cluster(1, 3);
  produce(2);
  Offsets seen;
  start([&](sim::Host& host) {
    Consumer consumer{host, java()};
    consumer.assign({first});
    seen = read(consumer, 4, 60);
  });
  simulation.run_for(5s);
  kafka->leader_of("orders", 0)->kill();
  produce(2);
  simulation.run_for(5s);
  EXPECT_EQ(seen, (Offsets{0, 1, 2, 3}));
}

TEST_F(Reading, ReportsATruncationIfItMayNotReset) {
  start_cluster(1, 2, {{"unclean.leader.election.enable", "true"}});
  sim::Host* const leader = kafka->leader_of("orders", 0);
  sim::Host* const follower = kafka->brokers()[kafka->brokers()[0] == leader ? 1 : 0];
  follower->request_stop();
  simulation.run_for(5s);
  produce(3);
  std::string error;
  start([&](sim::Host& host) {
    Consumer consumer{host, java({{"auto.offset.reset", "none"}, {"enable.auto.commit", "false"}})};
    consumer.assign({first});
    consumer.seek({first, 0});
    error = error_of([&] { read(consumer, 9, 120); });
  });
  simulation.run_for(5s);
  leader->request_stop();
  follower->start();
  simulation.run_for(2min);
  EXPECT_EQ(error, "LOG_TRUNCATION");
}

TEST_F(Reading, WakeupEndsOnePoll) {
  start_cluster();
  run([&](sim::Host& host) {
    Consumer consumer{host, java()};
    consumer.subscribe({"orders"});
    sim::Timer alarm{host, sim::TimerKind::deadline, [&] { consumer.wakeup(); }};
    alarm.arm(7s);
    const sim::Instant began = host.now();
    consumer.poll(1h);
    EXPECT_EQ(host.now() - began, 7s);
    consumer.poll(2s);
    EXPECT_EQ(host.now() - began, 9s);
    consumer.close();
    EXPECT_EQ(error_of([&] { consumer.poll(1s); }), "CLOSED");
  });
}

TEST_F(Reading, RefusesWhatTheRealClientsRefuse) {
  start_cluster();
  const auto conflict = [](const ClientConfig& config) { return consumer_config_conflict(config).value_or(""); };
  EXPECT_EQ(conflict(java()), "");
  EXPECT_THAT(conflict(java({{"heartbeat.interval.ms", "45s"}})), HasSubstr("less than session.timeout.ms"));
  EXPECT_THAT(conflict(java({{"group.protocol", "consumer"}, {"session.timeout.ms", "10s"}})),
              HasSubstr("cannot be set"));
  EXPECT_THAT(conflict(java({{"request.timeout.ms", "5s"}}, {1, 1, 1})), HasSubstr("request.timeout.ms"));
  EXPECT_EQ(conflict(java({{"request.timeout.ms", "5s"}})), "");
  EXPECT_THAT(conflict(config_of(Scope::librdkafka, {{"max.poll.interval.ms", "20s"}})), HasSubstr("at least"));
  EXPECT_THAT(conflict(config_of(Scope::librdkafka, {{"partition.assignment.strategy", "range,cooperative-sticky"}})),
              HasSubstr("cannot mix"));
}

}  // namespace
}  // namespace klamm::clients
