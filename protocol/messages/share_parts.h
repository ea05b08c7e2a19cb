// What several requests of share groups have in common (KIP-932).
#pragma once

#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

enum class AcknowledgeType : int8_t { gap, accept, release, reject, renew };

struct AcknowledgementBatch {
  Offset first_offset = 0;
  Offset last_offset = 0;
  std::vector<AcknowledgeType> acknowledge_types;  // one for all, or one for each offset

  static void fields(auto& wire, auto& m) {
    wire(m.first_offset);
    wire(m.last_offset);
    wire(m.acknowledge_types);
  }
};

enum class DeliveryState : int8_t { available = 0, acquired = 1, acknowledged = 2, archived = 4 };

struct StateBatch {
  Offset first_offset = 0;
  Offset last_offset = 0;
  DeliveryState delivery_state = DeliveryState::available;
  int16_t delivery_count = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.first_offset);
    wire(m.last_offset);
    wire(m.delivery_state);
    wire(m.delivery_count);
  }
};

}  // namespace klamm::protocol
