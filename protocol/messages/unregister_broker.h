// UnregisterBroker: removes a broker's registration for good.
#pragma once

#include <optional>
#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct UnregisterBrokerResponse;

struct UnregisterBrokerRequest {
  static constexpr ApiKey api = ApiKey::unregister_broker;
  using Response = UnregisterBrokerResponse;

  NodeId broker_id = 0;

  static void fields(auto& wire, auto& m) { wire(m.broker_id); }
};

struct UnregisterBrokerResponse {
  static constexpr ApiKey api = ApiKey::unregister_broker;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
  }
};

}  // namespace klamm::protocol
