// DescribeTransactions: reads transactions' state and partitions (KIP-664).
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeTransactionsResponse;

struct DescribeTransactionsRequest {
  static constexpr ApiKey api = ApiKey::describe_transactions;
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;

  static void fields(auto& wire, auto& m) { wire(m.transactional_ids); }
};

struct DescribeTransactionsResponse {
  static constexpr ApiKey api = ApiKey::describe_transactions;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  struct Transaction {
    ErrorCode error_code = ErrorCode::none;
    std::string transactional_id;
    std::string transaction_state;
    int32_t transaction_timeout_ms = 0;
    int64_t transaction_start_time_ms = 0;
    ProducerId producer_id = 0;
    ProducerEpoch producer_epoch = 0;
    std::vector<Topic> topics;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.transactional_id);
      wire(m.transaction_state);
      wire(m.transaction_timeout_ms);
      wire(m.transaction_start_time_ms);
      wire(m.producer_id);
      wire(m.producer_epoch);
      wire(m.topics);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Transaction> transaction_states;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.transaction_states);
  }
};

}  // namespace klamm::protocol
