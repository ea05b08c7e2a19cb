// SaslAuthenticate: carries one step of a SASL exchange.
#pragma once

#include <optional>
#include <string>

#include "protocol/message.h"

namespace klamm::protocol {

struct SaslAuthenticateResponse;

struct SaslAuthenticateRequest {
  static constexpr ApiKey api = ApiKey::sasl_authenticate;
  using Response = SaslAuthenticateResponse;

  sim::Bytes auth_bytes;

  static void fields(auto& wire, auto& m) { wire(m.auth_bytes); }
};

struct SaslAuthenticateResponse {
  static constexpr ApiKey api = ApiKey::sasl_authenticate;

  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  sim::Bytes auth_bytes;
  int64_t session_lifetime_ms = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.error_message);
    wire(m.auth_bytes);
    wire(m.session_lifetime_ms, since(1));
  }
};

}  // namespace klamm::protocol
