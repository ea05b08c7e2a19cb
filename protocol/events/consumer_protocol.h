// What sets a consumer with group.protocol=consumer (KIP-848) apart from a classic one.
#pragma once

#include "protocol/events/common.h"

namespace klamm::protocol::events {

// A consumer on this host asks to join its group with ConsumerGroupHeartbeat, for the first time or again.
struct ConsumerProtocolJoin {
  static constexpr sim::EventType type{"consumer_protocol_join", "client:name"};
  sim::Name client;  // client.id
};

}  // namespace klamm::protocol::events
