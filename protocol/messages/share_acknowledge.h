// ShareAcknowledge: accepts, releases or rejects acquired records.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct ShareAcknowledgeResponse;

struct ShareAcknowledgeRequest {
  static constexpr ApiKey api = ApiKey::share_acknowledge;
  using Response = ShareAcknowledgeResponse;

  struct Partition {
    PartitionIndex partition_index = 0;
    std::vector<AcknowledgementBatch> acknowledgement_batches;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.acknowledgement_batches);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  std::optional<std::string> group_id;
  std::optional<std::string> member_id;
  int32_t share_session_epoch = 0;
  bool is_renew_ack = false;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.member_id);
    wire(m.share_session_epoch);
    wire(m.is_renew_ack, since(2));
    wire(m.topics);
  }
};

struct ShareAcknowledgeResponse {
  static constexpr ApiKey api = ApiKey::share_acknowledge;

  struct LeaderIdAndEpoch {
    int32_t leader_id = 0;
    LeaderEpoch leader_epoch = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.leader_id);
      wire(m.leader_epoch);
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    LeaderIdAndEpoch current_leader;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.current_leader);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.partitions);
    }
  };

  struct NodeEndpoint {
    NodeId node_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id);
      wire(m.host);
      wire(m.port);
      wire(m.rack);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int32_t acquisition_lock_timeout_ms = 0;
  std::vector<Topic> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.acquisition_lock_timeout_ms, since(2));
    wire(m.responses);
    wire(m.node_endpoints);
  }
};

}  // namespace klamm::protocol
