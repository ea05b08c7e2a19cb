// ControllerRegistration: tells the active controller which feature levels another one supports (KIP-919).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ControllerRegistrationResponse;

struct ControllerRegistrationRequest {
  static constexpr ApiKey api = ApiKey::controller_registration;
  using Response = ControllerRegistrationResponse;

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;
    int16_t security_protocol = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.host);
      wire(m.port);
      wire(m.security_protocol);
    }
  };

  struct Feature {
    std::string name;
    int16_t min_supported_version = 0;
    int16_t max_supported_version = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.min_supported_version);
      wire(m.max_supported_version);
    }
  };

  NodeId controller_id = 0;
  Uuid incarnation_id;
  bool zk_migration_ready = false;
  std::vector<Listener> listeners;
  std::vector<Feature> features;

  static void fields(auto& wire, auto& m) {
    wire(m.controller_id);
    wire(m.incarnation_id);
    wire(m.zk_migration_ready);
    wire(m.listeners);
    wire(m.features);
  }
};

struct ControllerRegistrationResponse {
  static constexpr ApiKey api = ApiKey::controller_registration;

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
