// The requests that a transactional producer makes, and where each error leaves it.
#include <gmock/gmock.h>

#include "tests/clients/producer/stub_cluster.h"

namespace klamm::clients::test {
namespace {

using testing::ElementsAre;

using Application = std::function<void(sim::Host&, Producer&)>;

// Runs the application inside a transaction that has one acknowledged record. `requests` holds what follows that.
void in_transaction(StubCluster& kafka, const char* client, const Application& application, SettingList settings = {}) {
  settings.emplace_back("transactional.id", "shop");
  kafka.run(producer_config(client, settings), [&](sim::Host& host, Producer& producer) {
    producer.init_transactions();
    producer.begin_transaction();
    producer.send({.topic = "orders", .value = "first"}).get();
    kafka.requests.clear();
    application(host, producer);
  });
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
    return "ok";
  } catch (const ClientError& error) {
    return std::string{error.name()};
  }
}

std::string commit(Producer& producer) {
  return error_of([&] { producer.commit_transaction(); });
}

std::string abort(Producer& producer) {
  return error_of([&] { producer.abort_transaction(); });
}

void commit_another(Producer& producer) {
  producer.begin_transaction();
  producer.send({.topic = "orders", .value = "next"});
  producer.send_offsets_to_transaction({{{"input", 0}, 5}}, {"group", 3, "member"});
  producer.commit_transaction();
}

TEST(Transaction, AddsItsPartitionsAndOffsetsItselfBeforeVersion2) {
  for (const auto& [client, broker] : {std::pair{"3.9", "4.2"}, {"4.2", "3.9"}, {"librdkafka", "4.2"}}) {
    StubCluster kafka{1, 1, broker};
    in_transaction(kafka, client, [](sim::Host&, Producer& producer) {
      producer.commit_transaction();
      commit_another(producer);
    });
    EXPECT_THAT(kafka.requests, ElementsAre("EndTxn commit", "AddPartitionsToTxn", "AddOffsetsToTxn", "FindCoordinator",
                                            "TxnOffsetCommit", "Produce", "EndTxn commit"));
    EXPECT_EQ(kafka.batches.back().epoch, 0);
    EXPECT_EQ(kafka.batches.back().sequence, 1);
  }
}

TEST(Transaction, HasAnEpochOfItsOwnUnderVersion2) {
  StubCluster kafka;
  in_transaction(kafka, "4.2", [](sim::Host&, Producer& producer) {
    producer.commit_transaction();
    commit_another(producer);
  });
  EXPECT_THAT(kafka.requests,
              ElementsAre("EndTxn commit", "FindCoordinator", "TxnOffsetCommit", "Produce", "EndTxn commit"));
  EXPECT_EQ(kafka.batches.back().epoch, 1);
  EXPECT_EQ(kafka.batches.back().sequence, 0);
}

TEST(Transaction, NamesTheGroupsGenerationFrom25) {
  for (const auto& [client, generation] : {std::pair{"2.4", -1}, {"2.5", 3}}) {
    StubCluster kafka;
    in_transaction(kafka, client, [](sim::Host&, Producer& producer) {
      producer.commit_transaction();
      commit_another(producer);
    });
    EXPECT_EQ(kafka.generation_seen, generation);
  }
}

TEST(Transaction, RefusesCallsOutOfTurn) {
  StubCluster kafka;
  in_transaction(kafka, "4.2", [&](sim::Host&, Producer& producer) {
    EXPECT_EQ(error_of([&] { producer.begin_transaction(); }), "ILLEGAL_STATE");
    EXPECT_EQ(error_of([&] { producer.init_transactions(); }), "ILLEGAL_STATE");
    EXPECT_EQ(commit(producer), "ok");
    EXPECT_EQ(commit(producer), "ILLEGAL_STATE");
    EXPECT_EQ(error_of([&] { producer.send({.topic = "orders"}).get(); }), "ILLEGAL_STATE");
    producer.begin_transaction();
    EXPECT_EQ(commit(producer), "ok");
  });
  EXPECT_THAT(kafka.requests, ElementsAre("EndTxn commit"));
}

TEST(Transaction, AbortDiscardsWhatIsNotSentYet) {
  StubCluster kafka;
  in_transaction(kafka, "4.2", [&](sim::Host&, Producer& producer) {
    const SendFuture unsent = producer.send({.topic = "orders", .value = "unsent"});
    EXPECT_EQ(abort(producer), "ok");
    EXPECT_EQ(error_of([&] { unsent.get(); }), "TRANSACTION_ABORTED");
  });
  EXPECT_THAT(kafka.requests, ElementsAre("EndTxn abort"));
}

TEST(Transaction, FollowsItsCoordinator) {
  StubCluster kafka;
  kafka.errors[ApiKey::end_txn] = {ErrorCode::not_coordinator, ErrorCode::coordinator_load_in_progress};
  in_transaction(kafka, "2.8", [&](sim::Host&, Producer& producer) { EXPECT_EQ(commit(producer), "ok"); });
  EXPECT_THAT(kafka.requests, ElementsAre("EndTxn commit", "FindCoordinator", "EndTxn commit", "EndTxn commit"));
}

TEST(Transaction, ACommitThatTimedOutCanOnlyBeRepeated) {
  StubCluster kafka;
  kafka.delays[ApiKey::end_txn] = {8s};
  const auto application = [&](sim::Host&, Producer& producer) {
    EXPECT_EQ(commit(producer), "TIMEOUT");
    EXPECT_EQ(abort(producer), "ILLEGAL_STATE");
    EXPECT_EQ(commit(producer), "ok");
  };
  in_transaction(kafka, "4.2", application, {{"max.block.ms", "5s"}});
  EXPECT_THAT(kafka.requests, ElementsAre("EndTxn commit"));
}

TEST(Transaction, AnExpiredBatchTakesAnAbortFrom25AndIsFatalBefore) {
  for (const char* client : {"2.4", "2.5", "4.2", "librdkafka"}) {
    StubCluster kafka;
    const auto application = [&](sim::Host&, Producer& producer) {
      kafka.errors[ApiKey::produce].assign(100, ErrorCode::not_enough_replicas);
      producer.send({.topic = "orders", .value = "doomed"});
      EXPECT_NE(commit(producer), "ok");
      kafka.errors.clear();
      EXPECT_EQ(producer.broken(), client == std::string_view{"2.4"});
      if (producer.broken()) return;
      EXPECT_EQ(abort(producer), "ok");
      commit_another(producer);
      EXPECT_THAT(kafka.logs[0], ElementsAre("first", "next"));
      EXPECT_EQ(kafka.batches.back().epoch, 1);
    };
    in_transaction(kafka, client, application, {{"request.timeout.ms", "2s"}, {"delivery.timeout.ms", "3s"}});
  }
}

TEST(Transaction, ABatchThatExpiresDuringTheAbortStillBringsANewEpoch) {
  StubCluster kafka;
  const auto application = [&](sim::Host& host, Producer& producer) {
    kafka.errors[ApiKey::produce].assign(100, ErrorCode::not_enough_replicas);
    producer.send({.topic = "orders", .value = "doomed"});
    host.sleep(1s);
    EXPECT_EQ(abort(producer), "ok");
    kafka.errors.clear();
    commit_another(producer);
  };
  in_transaction(kafka, "2.8", application, {{"request.timeout.ms", "2s"}, {"delivery.timeout.ms", "3s"}});
  EXPECT_THAT(kafka.logs[0], ElementsAre("first", "next"));
}

TEST(Transaction, LostSequencesTakeANewProducerBefore25) {
  for (const char* client : {"2.4", "2.5"}) {
    StubCluster kafka;
    in_transaction(kafka, client, [&](sim::Host&, Producer& producer) {
      kafka.forget_producers();
      producer.send({.topic = "orders"});
      EXPECT_EQ(commit(producer), "OUT_OF_ORDER_SEQUENCE_NUMBER");
      EXPECT_EQ(producer.broken(), client == std::string_view{"2.4"});
    });
  }
}

TEST(Transaction, CommitsWithoutARecordThatWasTooLargeBefore32) {
  for (const auto& [client, outcome] : {std::pair{"3.1", "ok"}, {"3.2", "RECORD_TOO_LARGE"}}) {
    StubCluster kafka;
    const std::string expected = outcome;
    in_transaction(kafka, client, [&](sim::Host&, Producer& producer) {
      producer.send({.topic = "orders", .value = std::string(1 << 20, 'x')});
      EXPECT_EQ(commit(producer), expected);
    });
  }
}

TEST(Transaction, AStaleEpochIsFatalOnlyOnceTheCoordinatorSaysSoFrom27) {
  for (const char* client : {"2.6", "2.7"}) {
    StubCluster kafka;
    in_transaction(kafka, client, [&](sim::Host&, Producer& producer) {
      kafka.errors[ApiKey::produce] = {ErrorCode::invalid_producer_epoch};
      kafka.errors[ApiKey::end_txn] = {ErrorCode::producer_fenced};
      producer.send({.topic = "orders"});
      EXPECT_EQ(commit(producer), "INVALID_PRODUCER_EPOCH");
      EXPECT_EQ(producer.broken(), client == std::string_view{"2.6"});
      EXPECT_NE(abort(producer), "ok");
      EXPECT_TRUE(producer.broken());
    });
  }
}

TEST(Transaction, AStaleGroupMemberMustAbort) {
  StubCluster kafka;
  kafka.errors[ApiKey::txn_offset_commit] = {ErrorCode::illegal_generation};
  in_transaction(kafka, "4.2", [&](sim::Host&, Producer& producer) {
    EXPECT_EQ(error_of([&] { producer.send_offsets_to_transaction({{{"input", 0}, 5}}, {"group", 3, "member"}); }),
              "ILLEGAL_GENERATION");
    EXPECT_EQ(commit(producer), "ILLEGAL_GENERATION");
    EXPECT_EQ(abort(producer), "ok");
    commit_another(producer);
  });
}

TEST(Transaction, NamesTheTopicsOfOffsetsByIdFrom44IfAllExist) {
  for (const auto& [client, broker, topic, version] : {std::tuple{"4.4", "4.4", "orders", 6},
                                                       {"4.4", "4.4", "missing", 5},
                                                       {"4.3", "4.4", "orders", 5},
                                                       {"4.4", "4.3", "orders", 5}}) {
    StubCluster kafka{1, 1, broker};
    const std::vector<PartitionOffset> offsets{{{topic, 0}, 5}};
    kafka.run(producer_config(client, {{"transactional.id", "shop"}}), [&](sim::Host&, Producer& producer) {
      producer.init_transactions();
      producer.begin_transaction();
      producer.send_offsets_to_transaction(offsets, {"group", 3, "member"});
    });
    EXPECT_EQ(kafka.offset_commit_version_seen, version) << client << " " << broker << " " << topic;
  }
}

TEST(Transaction, AMemberOfAGroupThatIsGoneMustAbortFrom44) {
  StubCluster kafka{1, 1, "4.4"};
  kafka.errors[ApiKey::txn_offset_commit] = {ErrorCode::group_id_not_found};
  in_transaction(kafka, "4.4", [&](sim::Host&, Producer& producer) {
    EXPECT_EQ(error_of([&] { producer.send_offsets_to_transaction({{{"orders", 0}, 5}}, {"group", 3, "member"}); }),
              "GROUP_ID_NOT_FOUND");
    EXPECT_EQ(abort(producer), "ok");
  });
}

TEST(Transaction, AnExpiredTransactionalIdIsCuredByABumpBefore40) {
  for (const char* client : {"3.9", "4.0"}) {
    StubCluster kafka;
    kafka.errors[ApiKey::end_txn].assign(2, ErrorCode::invalid_producer_id_mapping);
    in_transaction(kafka, client, [&](sim::Host&, Producer& producer) {
      EXPECT_EQ(commit(producer), "INVALID_PRODUCER_ID_MAPPING");
      EXPECT_EQ(abort(producer) == "ok", client == std::string_view{"3.9"});
    });
  }
}

TEST(Transaction, IsAbortedByCloseFrom23) {
  for (const auto& [client, requests] : {std::pair{"2.2", Values{}}, {"2.3", Values{"EndTxn abort"}}}) {
    StubCluster kafka;
    in_transaction(kafka, client, [](sim::Host&, Producer& producer) { producer.close(); });
    EXPECT_EQ(kafka.requests, requests);
  }
}

}  // namespace
}  // namespace klamm::clients::test
