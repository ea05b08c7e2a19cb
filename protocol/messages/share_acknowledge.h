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

  using Partition = AcknowledgedPartition;
  using Topic = ShareTopic<Partition>;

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

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ShareLeaderHint current_leader;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.current_leader);
    }
  };

  using Topic = ShareTopic<Partition>;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  int32_t acquisition_lock_timeout_ms = 0;
  std::vector<Topic> responses;
  std::vector<ShareLeaderEndpoint> node_endpoints;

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
