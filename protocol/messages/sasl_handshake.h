// SaslHandshake: chooses the SASL mechanism of a connection.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct SaslHandshakeResponse;

struct SaslHandshakeRequest {
  static constexpr ApiKey api = ApiKey::sasl_handshake;
  using Response = SaslHandshakeResponse;

  std::string mechanism;

  static void fields(auto& wire, auto& m) { wire(m.mechanism); }
};

struct SaslHandshakeResponse {
  static constexpr ApiKey api = ApiKey::sasl_handshake;

  ErrorCode error_code = ErrorCode::none;
  std::vector<std::string> mechanisms;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.mechanisms);
  }
};

}  // namespace klamm::protocol
