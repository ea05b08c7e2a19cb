// Produce: appends record batches to partitions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ProduceResponse;

struct ProduceRequest {
  static constexpr ApiKey api = ApiKey::produce;
  using Response = ProduceResponse;

  struct Partition {
    PartitionIndex index = 0;
    sim::Bytes records;

    static void fields(auto& wire, auto& m) {
      wire(m.index);
      wire(m.records);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partition_data;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(12));
      wire(m.topic_id, since(13));
      wire(m.partition_data);
    }
  };

  std::optional<std::string> transactional_id;
  int16_t acks = 0;
  int32_t timeout_ms = 0;
  std::vector<Topic> topic_data;

  static void fields(auto& wire, auto& m) {
    wire(m.transactional_id);
    wire(m.acks);
    wire(m.timeout_ms);
    wire(m.topic_data);
  }
};

struct ProduceResponse {
  static constexpr ApiKey api = ApiKey::produce;

  struct RecordError {
    int32_t batch_index = 0;
    std::optional<std::string> batch_index_error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.batch_index, since(8));
      wire(m.batch_index_error_message, since(8));
    }
  };

  struct CurrentLeader {
    NodeId leader_id = -1;
    LeaderEpoch leader_epoch = -1;

    bool operator==(const CurrentLeader&) const = default;
    static void fields(auto& wire, auto& m) {
      wire(m.leader_id, since(10));
      wire(m.leader_epoch, since(10));
    }
  };

  struct Partition {
    PartitionIndex index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset base_offset = 0;
    int64_t log_append_time_ms = -1;
    Offset log_start_offset = -1;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    CurrentLeader current_leader;

    static void fields(auto& wire, auto& m) {
      wire(m.index);
      wire(m.error_code);
      wire(m.base_offset);
      wire(m.log_append_time_ms);
      wire(m.log_start_offset, since(5));
      wire(m.record_errors, since(8));
      wire(m.error_message, since(8));
    }
    static void tagged_fields(auto& wire, auto& m) { wire(0, m.current_leader, since(10)); }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    std::vector<Partition> partition_responses;

    static void fields(auto& wire, auto& m) {
      wire(m.name, until(12));
      wire(m.topic_id, since(13));
      wire(m.partition_responses);
    }
  };

  struct NodeEndpoint {
    NodeId node_id = 0;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void fields(auto& wire, auto& m) {
      wire(m.node_id, since(10));
      wire(m.host, since(10));
      wire(m.port, since(10));
      wire(m.rack, since(10));
    }
  };

  std::vector<Topic> responses;
  int32_t throttle_time_ms = 0;
  std::vector<NodeEndpoint> node_endpoints;

  static void fields(auto& wire, auto& m) {
    wire(m.responses);
    wire(m.throttle_time_ms);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.node_endpoints, since(10)); }
};

}  // namespace klamm::protocol
