// ApiVersions: asks which versions of each request a peer speaks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ApiVersionsResponse;

struct ApiVersionsRequest {
  static constexpr ApiKey api = ApiKey::api_versions;
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;
  // KIP-1242: whom the client means to reach. Both or neither.
  std::optional<std::string> cluster_id;
  NodeId node_id = no_node;

  static void fields(auto& wire, auto& m) {
    wire(m.client_software_name, since(3));
    wire(m.client_software_version, since(3));
    wire(m.cluster_id, since(5));
    wire(m.node_id, since(5));
  }
};

struct ApiVersionsResponse {
  static constexpr ApiKey api = ApiKey::api_versions;

  struct Api {
    int16_t api_key = 0;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.api_key);
      wire(m.min_version);
      wire(m.max_version);
    }
  };

  struct SupportedFeature {
    std::string name;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name, since(3));
      wire(m.min_version, since(3));
      wire(m.max_version, since(3));
    }
  };

  struct FinalizedFeature {
    std::string name;
    int16_t max_version_level = 0;
    int16_t min_version_level = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.name, since(3));
      wire(m.max_version_level, since(3));
      wire(m.min_version_level, since(3));
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<Api> api_keys;
  int32_t throttle_time_ms = 0;
  std::vector<SupportedFeature> supported_features;
  int64_t finalized_features_epoch = -1;
  std::vector<FinalizedFeature> finalized_features;
  bool zk_migration_ready = false;

  static void fields(auto& wire, auto& m) {
    wire(m.error_code);
    wire(m.api_keys);
    wire(m.throttle_time_ms, since(1));
  }
  static void tagged_fields(auto& wire, auto& m) {
    wire(0, m.supported_features, since(3));
    wire(1, m.finalized_features_epoch, since(3), int64_t{-1});
    wire(2, m.finalized_features, since(3));
    wire(3, m.zk_migration_ready, since(3));
  }
};

}  // namespace klamm::protocol
