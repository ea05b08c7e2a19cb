// AddPartitionsToTxn: enrols partitions in a transaction. Brokers use version 4 and up to verify (KIP-890).
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct AddPartitionsToTxnResponse;

struct AddPartitionsToTxnRequest {
  static constexpr ApiKey api = ApiKey::add_partitions_to_txn;
  using Response = AddPartitionsToTxnResponse;

  static constexpr int16_t from_brokers_since = 4;

  struct Topic {
    std::string name;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.partitions);
    }
  };

  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id = 0;
    ProducerEpoch producer_epoch = 0;
    bool verify_only = false;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.transactional_id, since(4));
      wire(m.producer_id, since(4));
      wire(m.producer_epoch, since(4));
      wire(m.verify_only, since(4));
      wire(m.topics, since(4));
    }
  };

  std::vector<Transaction> transactions;
  std::string v3_and_below_transactional_id;
  ProducerId v3_and_below_producer_id = 0;
  ProducerEpoch v3_and_below_producer_epoch = 0;
  std::vector<Topic> v3_and_below_topics;

  static void fields(auto& wire, auto& m) {
    wire(m.transactions, since(4));
    wire(m.v3_and_below_transactional_id, until(3));
    wire(m.v3_and_below_producer_id, until(3));
    wire(m.v3_and_below_producer_epoch, until(3));
    wire(m.v3_and_below_topics, until(3));
  }
};

struct AddPartitionsToTxnResponse {
  static constexpr ApiKey api = ApiKey::add_partitions_to_txn;

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode partition_error_code = ErrorCode::none;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.partition_error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> results_by_partition;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.results_by_partition);
    }
  };

  struct Transaction {
    std::string transactional_id;
    std::vector<Topic> topic_results;

    static void fields(auto& wire, auto& m) {
      wire(m.transactional_id, since(4));
      wire(m.topic_results, since(4));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Transaction> results_by_transaction;
  std::vector<Topic> results_by_topic_v3_and_below;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code, since(4));
    wire(m.results_by_transaction, since(4));
    wire(m.results_by_topic_v3_and_below, until(3));
  }
};

}  // namespace klamm::protocol
