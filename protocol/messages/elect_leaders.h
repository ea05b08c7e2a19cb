// ElectLeaders: asks for a preferred or an unclean election.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ElectLeadersResponse;

struct ElectLeadersRequest {
  static constexpr ApiKey api = ApiKey::elect_leaders;
  using Response = ElectLeadersResponse;

  struct Topic {
    std::string topic;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partitions);
    }
  };

  int8_t election_type = 0;
  std::optional<std::vector<Topic>> topic_partitions;
  int32_t timeout_ms = 60000;

  static void fields(auto& wire, auto& m) {
    wire(m.election_type, since(1));
    wire(m.topic_partitions);
    wire(m.timeout_ms);
  }
};

struct ElectLeadersResponse {
  static constexpr ApiKey api = ApiKey::elect_leaders;

  struct Partition {
    PartitionIndex partition_id = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_id);
      wire(m.error_code);
      wire(m.error_message);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partition_result;

    static void fields(auto& wire, auto& m) {
      wire(m.topic);
      wire(m.partition_result);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> replica_election_results;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.error_code, since(1));
    wire(m.replica_election_results);
  }
};

}  // namespace klamm::protocol
