// InitProducerId: gets a producer id, or a new epoch that fences its last holder.
#pragma once

#include <optional>
#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct InitProducerIdResponse;

struct InitProducerIdRequest {
  static constexpr ApiKey api = ApiKey::init_producer_id;
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id;
  int32_t transaction_timeout_ms = 0;
  ProducerId producer_id = -1;
  ProducerEpoch producer_epoch = -1;
  bool enable_2pc = false;
  bool keep_prepared_txn = false;

  static void fields(auto& wire, auto& m) {
    wire(m.transactional_id);
    wire(m.transaction_timeout_ms);
    wire(m.producer_id, since(3));
    wire(m.producer_epoch, since(3));
    wire(m.enable_2pc, since(6));
    wire(m.keep_prepared_txn, since(6));
  }
};

struct InitProducerIdResponse {
  static constexpr ApiKey api = ApiKey::init_producer_id;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id = -1;
  ProducerEpoch producer_epoch = 0;
  ProducerId ongoing_txn_producer_id = -1;
  ProducerEpoch ongoing_txn_producer_epoch = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.producer_id);
    wire(m.producer_epoch);
    wire(m.ongoing_txn_producer_id, since(6));
    wire(m.ongoing_txn_producer_epoch, since(6));
  }
};

}  // namespace klamm::protocol
