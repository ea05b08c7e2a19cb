// BrokerRegistration: introduces an incarnation of a broker to the controller.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct BrokerRegistrationResponse;

struct BrokerRegistrationRequest {
  static constexpr ApiKey api = ApiKey::broker_registration;
  using Response = BrokerRegistrationResponse;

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

  NodeId broker_id = 0;
  std::string cluster_id;
  Uuid incarnation_id;
  std::vector<Listener> listeners;
  std::vector<Feature> features;
  std::optional<std::string> rack;
  bool is_migrating_zk_broker = false;
  std::vector<Uuid> log_dirs;
  int64_t previous_broker_epoch = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.broker_id);
    wire(m.cluster_id);
    wire(m.incarnation_id);
    wire(m.listeners);
    wire(m.features);
    wire(m.rack);
    wire(m.is_migrating_zk_broker, since(1));
    wire(m.log_dirs, since(2));
    wire(m.previous_broker_epoch, since(3));
  }
};

struct BrokerRegistrationResponse {
  static constexpr ApiKey api = ApiKey::broker_registration;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int64_t broker_epoch = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.broker_epoch);
  }
};

}  // namespace klamm::protocol
