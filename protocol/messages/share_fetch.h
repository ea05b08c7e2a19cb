// ShareFetch: acquires records for a member of a share group, and acknowledges earlier ones.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::protocol {

struct ShareFetchResponse;

struct ShareFetchRequest {
  static constexpr ApiKey api = ApiKey::share_fetch;
  using Response = ShareFetchResponse;

  using Partition = AcknowledgedPartition;
  using Topic = ShareTopic<Partition>;
  using ForgottenTopic = ShareTopic<PartitionIndex>;

  std::optional<std::string> group_id;
  std::optional<std::string> member_id;
  int32_t share_session_epoch = 0;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = INT32_MAX;
  int32_t max_records = 0;
  int32_t batch_size = 0;
  int8_t share_acquire_mode = 0;
  bool is_renew_ack = false;
  std::vector<Topic> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;

  static void fields(auto& wire, auto& m) {
    wire(m.group_id);
    wire(m.member_id);
    wire(m.share_session_epoch);
    wire(m.max_wait_ms);
    wire(m.min_bytes);
    wire(m.max_bytes);
    wire(m.max_records);
    wire(m.batch_size);
    wire(m.share_acquire_mode, since(2));
    wire(m.is_renew_ack, since(2));
    wire(m.topics);
    wire(m.forgotten_topics_data);
  }
};

struct ShareFetchResponse {
  static constexpr ApiKey api = ApiKey::share_fetch;

  struct AcquiredRecords {
    Offset first_offset = 0;
    Offset last_offset = 0;
    int16_t delivery_count = 0;

    static void fields(auto& wire, auto& m) {
      wire(m.first_offset);
      wire(m.last_offset);
      wire(m.delivery_count);
    }
  };

  struct Partition {
    PartitionIndex partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode acknowledge_error_code = ErrorCode::none;
    std::optional<std::string> acknowledge_error_message;
    ShareLeaderHint current_leader;
    sim::Bytes records;
    std::vector<AcquiredRecords> acquired_records;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.error_code);
      wire(m.error_message);
      wire(m.acknowledge_error_code);
      wire(m.acknowledge_error_message);
      wire(m.current_leader);
      wire(m.records);
      wire(m.acquired_records);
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
    wire(m.acquisition_lock_timeout_ms);
    wire(m.responses);
    wire(m.node_endpoints);
  }
};

}  // namespace klamm::protocol
