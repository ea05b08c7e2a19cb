// ShareGroupHeartbeat: joins, stays in and leaves a share group (KIP-932).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct ShareGroupHeartbeatResponse;

struct ShareGroupHeartbeatRequest {
  static constexpr ApiKey api = ApiKey::share_group_heartbeat;
  using Response = ShareGroupHeartbeatResponse;

  std::string group_id;
  std::string member_id;
  int32_t member_epoch = 0;
  std::optional<std::string> rack_id;
  std::optional<std::vector<std::string>> subscribed_topic_names;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.member_id);
    wire(m.member_epoch);
    wire(m.rack_id);
    wire(m.subscribed_topic_names);
  }
};

struct ShareGroupHeartbeatResponse {
  static constexpr ApiKey api = ApiKey::share_group_heartbeat;

  using TopicPartitions = ShareTopic<PartitionIndex>;

  struct Assignment {
    std::vector<TopicPartitions> topic_partitions;

    static void fields(auto& wire, auto& m) { wire(m.topic_partitions); }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::string> member_id;
  int32_t member_epoch = 0;
  int32_t heartbeat_interval_ms = 0;
  std::optional<Assignment> assignment;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code);
    wire(m.error_message);
    wire(m.member_id);
    wire(m.member_epoch);
    wire(m.heartbeat_interval_ms);
    wire(m.assignment);
  }
};

}  // namespace klamm::protocol
