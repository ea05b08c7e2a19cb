// UpdateFeatures: changes the cluster's feature levels (KIP-584).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct UpdateFeaturesResponse;

struct UpdateFeaturesRequest {
  static constexpr ApiKey api = ApiKey::update_features;
  using Response = UpdateFeaturesResponse;

  struct Update {
    std::string feature;
    int16_t max_version_level = 0;
    bool allow_downgrade = false;
    int8_t upgrade_type = 1;

    static void fields(auto& wire, auto& m) {
      wire(m.feature);
      wire(m.max_version_level);
      wire(m.allow_downgrade, until(0));
      wire(m.upgrade_type, since(1));
    }
  };

  int32_t timeout_ms = 60000;
  std::vector<Update> feature_updates;
  bool validate_only = false;

  static void fields(auto& wire, auto& m) {
    wire(m.timeout_ms);
    wire(m.feature_updates);
    wire(m.validate_only, since(1));
  }
};

struct UpdateFeaturesResponse {
  static constexpr ApiKey api = ApiKey::update_features;

  struct Result {
    std::string feature;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.feature);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Result> results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.results, until(1));
  }
};

}  // namespace klamm::protocol
