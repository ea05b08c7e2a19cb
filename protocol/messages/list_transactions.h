// ListTransactions: lists the transactional ids of one coordinator (KIP-664).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ListTransactionsResponse;

struct ListTransactionsRequest {
  static constexpr ApiKey api = ApiKey::list_transactions;
  using Response = ListTransactionsResponse;

  std::vector<std::string> state_filters;
  std::vector<ProducerId> producer_id_filters;
  int64_t duration_filter = -1;
  std::optional<std::string> transactional_id_pattern;

  static void fields(auto& wire, auto& m) {
    wire(m.state_filters);
    wire(m.producer_id_filters);
    wire(m.duration_filter, since(1));
    wire(m.transactional_id_pattern, since(2));
  }
};

struct ListTransactionsResponse {
  static constexpr ApiKey api = ApiKey::list_transactions;

  struct Transaction {
    std::string transactional_id;
    ProducerId producer_id = 0;
    std::string transaction_state;

    static void fields(auto& wire, auto& m) {
      wire(m.transactional_id);
      wire(m.producer_id);
      wire(m.transaction_state);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> unknown_state_filters;
  std::vector<Transaction> transaction_states;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.unknown_state_filters);
    wire(m.transaction_states);
  }
};

}  // namespace klamm::protocol
