// The requests of the transactional id `shop`, in transaction version 1 or 2.
#pragma once

#include "protocol/messages/add_offsets_to_txn.h"
#include "protocol/messages/add_partitions_to_txn.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/txn_offset_commit.h"
#include "protocol/records/control.h"
#include "tests/broker/coordinator_cluster.h"

namespace klamm::test {

struct TestProducer {
  bool bumps_epoch = false;
  int32_t timeout_ms = 600'000;
  ProducerId id = no_producer_id;
  ProducerEpoch epoch = no_producer_epoch;
  std::map<PartitionIndex, int32_t> sequences = {};

  void take(ProducerId new_id, ProducerEpoch new_epoch) {
    id = new_id;
    epoch = new_epoch;
    sequences.clear();
  }
};

class TransactionCluster : public CoordinatorCluster {
 public:
  using CoordinatorCluster::CoordinatorCluster;

  NodeId coordinator() { return leader_of(transactions_topic); }

  // A producer that has an id asks to go on with it (KIP-360).
  ErrorCode init(TestProducer& producer) {
    const InitProducerIdRequest request{"shop", producer.timeout_ms, producer.id, producer.epoch};
    InitProducerIdResponse response = call(coordinator(), request);
    // The broker's first block of ids may be on its way.
    if (response.error_code == ErrorCode::coordinator_load_in_progress) {
      let_settle();
      response = call(coordinator(), request);
    }
    if (response.error_code == ErrorCode::none) producer.take(response.producer_id, response.producer_epoch);
    let_settle();
    return response.error_code;
  }

  ErrorCode add(const TestProducer& producer, PartitionIndex index) {
    const AddPartitionsToTxnRequest request{{}, "shop", producer.id, producer.epoch, {{"orders", {index}}}};
    const auto results = call(coordinator(), request, 3).results_by_topic_v3_and_below;
    return results.at(0).results_by_partition.at(0).partition_error_code;
  }

  // Only the Produce request.
  ErrorCode produce(TestProducer& producer, PartitionIndex index) {
    BatchBuilder batch;
    batch.set_producer(producer.id, producer.epoch, producer.sequences[index], true);
    batch.append(node(1).calendar_ms(), {}, "order");
    const ProduceRequest request{"shop", -1, 30'000, {{"orders", {}, {{index, batch.finish()}}}}};
    const ProduceResponse response = call(leader_of("orders", index), request, producer.bumps_epoch ? 12 : 7);
    const ErrorCode error = response.responses.at(0).partition_responses.at(0).error_code;
    if (error == ErrorCode::none) ++producer.sequences[index];
    return error;
  }

  ErrorCode write(TestProducer& producer, PartitionIndex index) {
    const ErrorCode error = producer.bumps_epoch ? ErrorCode::none : add(producer, index);
    return error == ErrorCode::none ? produce(producer, index) : error;
  }

  ErrorCode send_offset(const TestProducer& producer, Offset offset, int32_t generation = -1) {
    if (!producer.bumps_epoch) {
      const AddOffsetsToTxnRequest request{"shop", producer.id, producer.epoch, "billing"};
      if (const ErrorCode error = call(coordinator(), request).error_code; error != ErrorCode::none) return error;
    }
    TxnOffsetCommitRequest request;
    request.transactional_id = "shop";
    request.group_id = "billing";
    request.producer_id = producer.id;
    request.producer_epoch = producer.epoch;
    request.generation_id = generation;
    request.topics.push_back({"orders", {{0, offset, no_leader_epoch, {}}}});
    const auto response = call(leader_of(offsets_topic), request, producer.bumps_epoch ? 5 : 3);
    return response.topics.at(0).partitions.at(0).error_code;
  }

  // Returns as soon as it is answered, when the markers may still be on their way.
  ErrorCode decide(TestProducer& producer, bool commit) {
    const EndTxnRequest request{"shop", producer.id, producer.epoch, commit};
    const EndTxnResponse response = call(coordinator(), request, producer.bumps_epoch ? 5 : 3);
    if (producer.bumps_epoch && response.error_code == ErrorCode::none) {
      producer.take(response.producer_id, response.producer_epoch);
    }
    return response.error_code;
  }

  ErrorCode end(TestProducer& producer, bool commit) {
    const ErrorCode error = decide(producer, commit);
    let_settle();
    return error;
  }

  // A letter for each batch below the high watermark: r for records, C for a commit marker, A for an abort marker.
  std::string log_of(PartitionIndex index) {
    FetchRequest request;
    FetchRequest::Topic& topic = request.topics.emplace_back();
    topic.topic = "orders";
    topic.partitions.emplace_back().partition = index;
    topic.partitions[0].partition_max_bytes = 1 << 20;
    const FetchResponse response = call(leader_of("orders", index), request, 4);
    std::string letters;
    for (const BatchView batch : Batches(response.responses.at(0).partitions.at(0).records)) {
      const std::optional<TransactionMarker> marker = read_marker(batch);
      letters += !marker ? 'r' : marker->is_commit ? 'C' : 'A';
    }
    return letters;
  }
};

}  // namespace klamm::test
