// FindCoordinator: finds the broker that coordinates a group, a transactional id or a share group's partition.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct FindCoordinatorResponse;

struct FindCoordinatorRequest {
  static constexpr ApiKey api = ApiKey::find_coordinator;
  using Response = FindCoordinatorResponse;

  static constexpr int16_t batches_since = 4;
  // The types of key.
  static constexpr int8_t group_key = 0;
  static constexpr int8_t transaction_key = 1;
  static constexpr int8_t share_key = 2;

  std::string key;
  int8_t key_type = group_key;
  std::vector<std::string> coordinator_keys;

  static void fields(auto& wire, auto& m) {
    wire(m.key, until(3));
    wire(m.key_type, since(1));
    wire(m.coordinator_keys, since(4));
  }
};

struct FindCoordinatorResponse {
  static constexpr ApiKey api = ApiKey::find_coordinator;

  struct Coordinator {
    std::string key;
    NodeId node_id = 0;
    std::string host;
    int32_t port = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.key, since(4));
      wire(m.node_id, since(4));
      wire(m.host, since(4));
      wire(m.port, since(4));
      wire(m.error_code, since(4));
      wire(m.error_message, since(4));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  NodeId node_id = 0;
  std::string host;
  int32_t port = 0;
  std::vector<Coordinator> coordinators;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(1));
    wire(m.error_code, until(3));
    wire(m.error_message, between(1, 3));
    wire(m.node_id, until(3));
    wire(m.host, until(3));
    wire(m.port, until(3));
    wire(m.coordinators, since(4));
  }
};

}  // namespace klamm::protocol
