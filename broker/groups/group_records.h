// The records of __consumer_offsets, in Kafka's formats. A key's version says what kind it is; a null value deletes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/records/batch_builder.h"

namespace klamm::broker {

struct OffsetCommitKey {
  static constexpr int16_t version = 1;  // 0 reads alike
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::string group;
  std::string topic;
  protocol::PartitionIndex partition = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.group);
    wire(m.topic);
    wire(m.partition);
  }
};

struct OffsetCommitValue {
  static constexpr int16_t max_version = 4;
  static constexpr int16_t first_flexible = 4;

  protocol::Offset offset = protocol::no_offset;
  protocol::LeaderEpoch leader_epoch = protocol::no_leader_epoch;
  std::string metadata;
  protocol::Timestamp commit_timestamp = protocol::no_timestamp;
  protocol::Timestamp expire_timestamp = protocol::no_timestamp;

  // The one that can hold this value.
  int16_t version() const { return expire_timestamp == protocol::no_timestamp ? 3 : 1; }

  static void fields(auto& wire, auto& m) {
    wire(m.offset);
    wire(m.leader_epoch, protocol::since(3));
    wire(m.metadata);
    wire(m.commit_timestamp);
    wire(m.expire_timestamp, protocol::between(1, 1));
  }
};

struct GroupMetadataKey {
  static constexpr int16_t version = 2;
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::string group;

  static void fields(auto& wire, auto& m) { wire(m.group); }
};

struct GroupMetadataValue {
  static constexpr int16_t max_version = 4;
  static constexpr int16_t first_flexible = 4;

  struct Member {
    std::string member_id;
    std::optional<std::string> group_instance_id;
    std::string client_id;
    std::string client_host;
    int32_t rebalance_timeout = -1;
    int32_t session_timeout = 0;
    sim::Bytes subscription;
    sim::Bytes assignment;

    static void fields(auto& wire, auto& m) {
      wire(m.member_id);
      wire(m.group_instance_id, protocol::since(3));
      wire(m.client_id);
      wire(m.client_host);
      wire(m.rebalance_timeout, protocol::since(1));
      wire(m.session_timeout);
      wire(m.subscription);
      wire(m.assignment);
    }
  };

  std::string protocol_type;
  int32_t generation = 0;
  std::optional<std::string> protocol_name;
  std::optional<std::string> leader;
  protocol::Timestamp current_state_timestamp = protocol::no_timestamp;
  std::vector<Member> members;

  static void fields(auto& wire, auto& m) {
    wire(m.protocol_type);
    wire(m.generation);
    wire(m.protocol_name);
    wire(m.leader);
    wire(m.current_state_timestamp, protocol::since(2));
    wire(m.members);
  }
};

sim::Bytes offset_commit_key(const std::string& group, const protocol::TopicPartition& partition);
sim::Bytes group_metadata_key(const std::string& group);

// From key to value. An empty value stands for one that is unknown, because its write failed.
using GroupRecords = std::map<std::string, std::string>;

// Appends what turns `stored` into `wanted`, and marks those keys as unknown in `stored`.
void append_changes(GroupRecords& stored, const GroupRecords& wanted, protocol::Timestamp now,
                    protocol::BatchBuilder& batch);

}  // namespace klamm::broker
