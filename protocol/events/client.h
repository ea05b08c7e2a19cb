// What any client hears from a broker.
#pragma once

#include <cstdint>

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// An error code in a response: once for each partition that carries one, or once for the whole response.
struct ErrorReceived {
  static constexpr sim::EventType type{"error_received", "client:name error:name", sim::Change::none};
  sim::Name client;  // client.id
  sim::Name error;   // Kafka's name: NOT_ENOUGH_REPLICAS
};

}  // namespace klamm::protocol::events
