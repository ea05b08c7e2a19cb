// DescribeCluster: reads the cluster's id and brokers (KIP-700).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct DescribeClusterResponse;

struct DescribeClusterRequest {
  static constexpr ApiKey api = ApiKey::describe_cluster;
  using Response = DescribeClusterResponse;

  bool include_cluster_authorized_operations = false;
  int8_t endpoint_type = 1;
  bool include_fenced_brokers = false;

  static void fields(auto& wire, auto& m) {
    wire(m.include_cluster_authorized_operations);
    wire(m.endpoint_type, since(1));
    wire(m.include_fenced_brokers, since(2));
  }
};

struct DescribeClusterResponse {
  static constexpr ApiKey api = ApiKey::describe_cluster;

  struct Broker {
    NodeId broker_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;
    bool is_fenced = false;

    static void fields(auto& wire, auto& m) {
      wire(m.broker_id);
      wire(m.host);
      wire(m.port);
      wire(m.rack);
      wire(m.is_fenced, since(2));
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int8_t endpoint_type = 1;
  std::string cluster_id;
  NodeId controller_id = -1;
  std::vector<Broker> brokers;
  int32_t cluster_authorized_operations = INT32_MIN;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.endpoint_type, since(1));
    wire(m.cluster_id);
    wire(m.controller_id);
    wire(m.brokers);
    wire(m.cluster_authorized_operations);
  }
};

}  // namespace klamm::protocol
