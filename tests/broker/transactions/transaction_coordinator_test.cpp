#include <gtest/gtest.h>

#include "broker/transactions/transaction_records.h"
#include "tests/broker/transactions/transaction_cluster.h"

namespace klamm::test {
namespace {

using namespace std::string_view_literals;

TEST(TransactionRecords, HaveKafkasLayout) {
  broker::TransactionMetadata metadata;
  metadata.producer = {7, 2};
  metadata.timeout_ms = 3;
  metadata.state = broker::TransactionState::ongoing;
  metadata.partitions = {{"t", 4}};
  metadata.update_timestamp = 5;
  metadata.start_timestamp = 6;
  EXPECT_EQ(broker::transaction_key("s").text(), "\0\0\0\1s"sv);
  EXPECT_EQ(broker::transaction_value(metadata, false).text(),
            "\0\0\0\0\0\0\0\0\0\7\0\2\0\0\0\3\1\0\0\0\1\0\1t\0\0\0\1\0\0\0\4\0\0\0\0\0\0\0\5\0\0\0\0\0\0\0\6"sv);
}

TEST(InitProducerId, RefusesBadRequests) {
  TransactionCluster kafka{{}};
  const auto error_of = [&](const InitProducerIdRequest& request) {
    return kafka.call(kafka.coordinator(), request).error_code;
  };
  EXPECT_EQ(error_of({"", 1000}), ErrorCode::invalid_request);
  EXPECT_EQ(error_of({"shop", 1000, 5, -1}), ErrorCode::invalid_request);
  EXPECT_EQ(error_of({"shop", 900'001}), ErrorCode::invalid_transaction_timeout);
  EXPECT_EQ(kafka.call(kafka.other_than(kafka.coordinator()), InitProducerIdRequest{"shop", 1000}).error_code,
            ErrorCode::not_coordinator);
}

TEST(InitProducerId, ABumpCanBeRepeatedUntilAnotherHolderComes) {
  TransactionCluster kafka{{}};
  TestProducer producer, rival;
  kafka.init(producer);
  TestProducer repeat = producer;
  kafka.init(producer);
  EXPECT_EQ(kafka.init(repeat), ErrorCode::none);
  EXPECT_EQ(repeat.epoch, 1);
  kafka.init(rival);
  EXPECT_EQ(kafka.init(producer), ErrorCode::producer_fenced);
  const EndTxnRequest late{"shop", producer.id, producer.epoch, true};
  EXPECT_EQ(kafka.call(kafka.coordinator(), late, 1).error_code, ErrorCode::invalid_producer_epoch);
}

TEST(AddPartitions, AddsAllOrNone) {
  TransactionCluster kafka{{}};
  TestProducer producer;
  kafka.init(producer);
  const AddPartitionsToTxnRequest request{{}, "shop", producer.id, producer.epoch, {{"orders", {0, 9}}}};
  const auto results = kafka.call(kafka.coordinator(), request, 3).results_by_topic_v3_and_below.at(0);
  EXPECT_EQ(results.results_by_partition.at(0).partition_error_code, ErrorCode::operation_not_attempted);
  EXPECT_EQ(results.results_by_partition.at(1).partition_error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(kafka.end(producer, true), ErrorCode::invalid_txn_state);
}

TEST(Verification, RefusesAWriteAfterTheMarkerFrom36) {
  for (const auto& [release, log] : {std::pair{"3.5", "Ar"}, {"3.6", "A"}}) {
    TransactionCluster kafka{{.release = release}};
    TestProducer producer;
    kafka.init(producer);
    kafka.add(producer, 0);
    kafka.end(producer, false);
    kafka.produce(producer, 0);
    EXPECT_EQ(kafka.log_of(0), log) << release;
  }
}

TEST(EndTxn, ALateOneEndsTheNextTransactionOnlyInASharedEpoch) {
  for (const auto& [bumps_epoch, log] : {std::pair{false, "rCrC"}, {true, "rCr"}}) {
    TransactionCluster kafka{{}};
    TestProducer producer{.bumps_epoch = bumps_epoch};
    kafka.init(producer);
    kafka.write(producer, 0);
    TestProducer late = producer;
    kafka.end(producer, true);
    kafka.write(producer, 0);
    kafka.end(late, true);
    EXPECT_EQ(kafka.log_of(0), log);
  }
}

TEST(EndTxn, ARepeatLearnsTheBumpedEpochFromANewCoordinator) {
  TransactionCluster kafka{{}};
  TestProducer producer{.bumps_epoch = true};
  kafka.init(producer);
  kafka.write(producer, 0);
  TestProducer repeat = producer;
  kafka.end(producer, true);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.end(repeat, false), ErrorCode::invalid_txn_state);
  EXPECT_EQ(kafka.end(repeat, true), ErrorCode::none);
  EXPECT_EQ(repeat.epoch, producer.epoch);
}

TEST(EndTxn, TheNextCoordinatorFinishesWhatWasDecided) {
  for (const bool bumps_epoch : {false, true}) {
    TransactionCluster kafka{{.brokers = 3}};
    TestProducer producer{.bumps_epoch = bumps_epoch};
    kafka.init(producer);
    for (const PartitionIndex index : std::vector<PartitionIndex>{0, 1}) kafka.write(producer, index);
    kafka.send_offset(producer, 10);
    ASSERT_EQ(kafka.decide(producer, true), ErrorCode::none);
    sim::Host& coordinator = kafka.node(kafka.coordinator());
    coordinator.power_off();
    kafka.world.run_for(15s);
    coordinator.start();
    kafka.await_full_isrs();
    for (const PartitionIndex index : std::vector<PartitionIndex>{0, 1})
      EXPECT_EQ(kafka.log_of(index).substr(0, 2), "rC");
    EXPECT_EQ(kafka.fetch_offset(0, true).committed_offset, 10);
    EXPECT_EQ(kafka.write(producer, 0), ErrorCode::none);
  }
}

TEST(Timeout, RunsFromTheFirstPartitionAndFencesTheProducer) {
  TransactionCluster kafka{{.release = "3.9"}};
  TestProducer producer{.timeout_ms = 30'000};
  kafka.init(producer);
  kafka.world.run_for(40s);
  kafka.write(producer, 0);
  kafka.world.run_for(29s);
  EXPECT_EQ(kafka.write(producer, 1), ErrorCode::none);
  kafka.world.run_for(12s);
  EXPECT_EQ(kafka.log_of(1), "rA");
  EXPECT_EQ(kafka.produce(producer, 1), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(kafka.end(producer, true), ErrorCode::producer_fenced);
}

TEST(Expiry, ForgetsAnIdleTransactionalId) {
  TransactionCluster kafka{{.settings = {{"transactional.id.expiration.ms", "1m"},
                                         {"transaction.remove.expired.transaction.cleanup.interval.ms", "10s"}}}};
  TestProducer producer;
  kafka.init(producer);
  kafka.world.run_for(71s);
  kafka.restart(kafka.coordinator());
  EXPECT_EQ(kafka.add(producer, 0), ErrorCode::invalid_producer_id_mapping);
  const ProducerId old_id = producer.id;
  EXPECT_EQ(kafka.init(producer), ErrorCode::none);
  EXPECT_NE(producer.id, old_id);
}

TEST(TxnOffsetCommit, IsFencedByTheGroupFrom25) {
  for (const auto& [release, error] : {std::pair{"2.4", ErrorCode::none}, {"2.5", ErrorCode::unknown_member_id}}) {
    TransactionCluster kafka{{.release = release}};
    TestProducer producer;
    kafka.init(producer);
    EXPECT_EQ(kafka.send_offset(producer, 10, 3), error) << release;
  }
}

}  // namespace
}  // namespace klamm::test
