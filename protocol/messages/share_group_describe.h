// ShareGroupDescribe: shows the members of share groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"

namespace klamm::protocol {

struct ShareGroupDescribeResponse;

struct ShareGroupDescribeRequest {
  static constexpr ApiKey api = ApiKey::share_group_describe;
  using Response = ShareGroupDescribeResponse;

  std::vector<std::string> group_ids;
  bool include_authorized_operations = false;

  static void fields(auto& wire, auto& m) {
    wire(m.group_ids);
    wire(m.include_authorized_operations);
  }
};

struct ShareGroupDescribeResponse {
  static constexpr ApiKey api = ApiKey::share_group_describe;

  struct TopicPartitions {
    Uuid topic_id;
    std::string topic_name;
    std::vector<PartitionIndex> partitions;

    static void fields(auto& wire, auto& m) {
      wire(m.topic_id);
      wire(m.topic_name);
      wire(m.partitions);
    }
  };

  struct Assignment {
    std::vector<TopicPartitions> topic_partitions;

    static void fields(auto& wire, auto& m) { wire(m.topic_partitions); }
  };

  struct Member {
    std::string member_id;
    std::optional<std::string> rack_id;
    int32_t member_epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topic_names;
    Assignment assignment;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id);
      wire(m.rack_id);
      wire(m.member_epoch);
      wire(m.client_id);
      wire(m.client_host);
      wire(m.subscribed_topic_names);
      wire(m.assignment);
    }
  };

  struct Group {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string group_state;
    int32_t group_epoch = 0;
    int32_t assignment_epoch = 0;
    std::string assignor_name;
    std::vector<Member> members;
    int32_t authorized_operations = INT32_MIN;

    static void fields(auto& wire, auto& m) {
      wire(m.error_code);
      wire(m.error_message);
      wire(m.group_id);
      wire(m.group_state);
      wire(m.group_epoch);
      wire(m.assignment_epoch);
      wire(m.assignor_name);
      wire(m.members);
      wire(m.authorized_operations);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  static void fields(auto& wire, auto& m) {
    wire(m.throttle_time_ms);
    wire(m.groups);
  }
};

}  // namespace klamm::protocol
