// AddOffsetsToTxn: enrols a group's offsets partition in a transaction.
#pragma once

#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct AddOffsetsToTxnResponse;

struct AddOffsetsToTxnRequest {
  static constexpr ApiKey api = ApiKey::add_offsets_to_txn;
  using Response = AddOffsetsToTxnResponse;

  std::string transactional_id;
  ProducerId producer_id = 0;
  ProducerEpoch producer_epoch = 0;
  std::string group_id;

  static void fields(auto& wire, auto& m) {
    wire(m.transactional_id);
    wire(m.producer_id);
    wire(m.producer_epoch);
    wire(m.group_id);
  }
};

struct AddOffsetsToTxnResponse {
  static constexpr ApiKey api = ApiKey::add_offsets_to_txn;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
  }
};

}  // namespace klamm::protocol
