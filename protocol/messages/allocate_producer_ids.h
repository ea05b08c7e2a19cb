// AllocateProducerIds: a broker gets a block of producer ids from the controller.
#pragma once

#include "protocol/message.h"

namespace klamm::protocol {

struct AllocateProducerIdsResponse;

struct AllocateProducerIdsRequest {
  static constexpr ApiKey api = ApiKey::allocate_producer_ids;
  using Response = AllocateProducerIdsResponse;

  NodeId broker_id = 0;
  int64_t broker_epoch = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.broker_id);
    wire(m.broker_epoch);
  }
};

struct AllocateProducerIdsResponse {
  static constexpr ApiKey api = ApiKey::allocate_producer_ids;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id_start = 0;
  int32_t producer_id_len = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.producer_id_start);
    wire(m.producer_id_len);
  }
};

}  // namespace klamm::protocol
