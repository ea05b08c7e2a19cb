// All that is stored about a share group (KIP-932), and its records in __consumer_offsets, in Kafka's formats.
//
// Epochs work as under the consumer protocol. But members may have a partition in common, so none waits for another to
// give one up: each takes its target with its next heartbeat.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/groups/consumer/consumer_state.h"
#include "broker/groups/group_records.h"
#include "protocol/records/record.h"

namespace klamm::broker {

struct ShareProfile {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;

  std::optional<std::string> rack_id;
  std::string client_id;
  std::string client_host;
  std::vector<std::string> topics;  // sorted

  static void fields(auto& wire, auto& m) {
    wire(m.rack_id);
    wire(m.client_id);
    wire(m.client_host);
    wire(m.topics);
  }
};

struct ShareMember {
  // Epochs that are not a group's.
  static constexpr int32_t joining = 0;
  static constexpr int32_t leaving = -1;

  ShareProfile profile;
  int32_t epoch = joining;
  int32_t previous_epoch = -1;
  PartitionSet assigned;
  PartitionSet target;
};

// Which partitions have a state with the share coordinator. Only those that surely do are assigned.
struct SharedPartitions {
  PartitionSet initializing;
  PartitionSet initialized;
  std::set<protocol::Uuid> deleting;
  std::map<protocol::Uuid, std::string> topic_names;
};

struct ShareGroupState {
  using Members = std::map<std::string, ShareMember, std::less<>>;

  int32_t epoch = 0;
  int32_t assignment_epoch = 0;
  int64_t topics_hash = 0;
  protocol::Timestamp assigned_at = 0;  // if the next assignment must wait for it (KIP-1263)
  Members members;
  std::optional<SharedPartitions> partitions;  // from when it first meets a topic
};

// Nothing for a record of another kind.
std::optional<std::string> share_group_of(const protocol::RecordView& record);
GroupRecords to_share_records(const std::string& group_id, const ShareGroupState& state);
// Passes over records that it cannot read.
ShareGroupState from_share_records(const GroupRecords& records);

}  // namespace klamm::broker
