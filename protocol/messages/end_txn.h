// EndTxn: commits or aborts a transaction.
#pragma once

#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct EndTxnResponse;

struct EndTxnRequest {
  static constexpr ApiKey api = ApiKey::end_txn;
  using Response = EndTxnResponse;

  std::string transactional_id;
  ProducerId producer_id = 0;
  ProducerEpoch producer_epoch = 0;
  bool committed = false;

  static void fields(auto& wire, auto& m) {
    wire(m.transactional_id);
    wire(m.producer_id);
    wire(m.producer_epoch);
    wire(m.committed);
  }
};

struct EndTxnResponse {
  static constexpr ApiKey api = ApiKey::end_txn;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id = -1;
  ProducerEpoch producer_epoch = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.producer_id, since(5));
    wire(m.producer_epoch, since(5));
  }
};

}  // namespace klamm::protocol
