// CreateTopics: makes topics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct CreateTopicsResponse;

struct CreateTopicsRequest {
  static constexpr ApiKey api = ApiKey::create_topics;
  using Response = CreateTopicsResponse;

  struct Assignment {
    PartitionIndex partition_index = 0;
    std::vector<NodeId> broker_ids;

    static void fields(auto& wire, auto& m) {
      wire(m.partition_index);
      wire(m.broker_ids);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.value);
    }
  };

  struct Topic {
    std::string name;
    int32_t num_partitions = 0;
    int16_t replication_factor = 0;
    std::vector<Assignment> assignments;
    std::vector<Config> configs;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.num_partitions);
      wire(m.replication_factor);
      wire(m.assignments);
      wire(m.configs);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 60000;
  bool validate_only = false;

  static void fields(auto& wire, auto& m) {
    wire(m.topics);
    wire(m.timeout_ms);
    wire(m.validate_only, since(1));
  }
};

struct CreateTopicsResponse {
  static constexpr ApiKey api = ApiKey::create_topics;

  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;

    static void fields(auto& wire, auto& m) {
      wire(m.name, since(5));
      wire(m.value, since(5));
      wire(m.read_only, since(5));
      wire(m.config_source, since(5));
      wire(m.is_sensitive, since(5));
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode topic_config_error_code = ErrorCode::none;
    int32_t num_partitions = -1;
    int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs;

    static void fields(auto& wire, auto& m) {
      wire(m.name);
      wire(m.topic_id, since(7));
      wire(m.error_code);
      wire(m.error_message, since(1));
      wire(m.num_partitions, since(5));
      wire(m.replication_factor, since(5));
      wire(m.configs, since(5));
    }
    static void tagged_fields(auto& wire, auto& m) { wire(0, m.topic_config_error_code, since(5)); }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms, since(2));
    wire(m.topics);
  }
};

}  // namespace klamm::protocol
