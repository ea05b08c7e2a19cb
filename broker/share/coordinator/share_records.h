// The records of __share_group_state, in Kafka's formats. A share-partition's state is its last snapshot and the
// updates after it. A snapshot's key with a null value deletes it.
#pragma once

#include <string>
#include <vector>

#include "protocol/message.h"
#include "protocol/messages/share_parts.h"

namespace klamm::broker {

template <int16_t kind>
struct ShareStateKey {
  static constexpr int16_t version = kind;
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::string group;
  protocol::Uuid topic_id;
  protocol::PartitionIndex partition = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.group);
    wire(m.topic_id);
    wire(m.partition);
  }
};

using ShareSnapshotKey = ShareStateKey<0>;
using ShareUpdateKey = ShareStateKey<1>;

struct ShareSnapshot {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;

  int32_t snapshot_epoch = 0;
  int32_t state_epoch = 0;
  protocol::LeaderEpoch leader_epoch = 0;
  protocol::Offset start_offset = protocol::no_offset;
  int32_t delivery_complete_count = -1;
  protocol::Timestamp created_at = 0;
  protocol::Timestamp written_at = 0;  // later only in a copy that was written so that the log can be pruned
  std::vector<protocol::StateBatch> batches;

  static void fields(auto& wire, auto& m) {
    wire(m.snapshot_epoch);
    wire(m.state_epoch);
    wire(m.leader_epoch);
    wire(m.start_offset);
    wire(m.created_at);
    wire(m.written_at);
    wire(m.batches);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.delivery_complete_count, protocol::always, -1); }
};

struct ShareUpdate {
  static constexpr int16_t max_version = 0;
  static constexpr int16_t first_flexible = 0;

  int32_t snapshot_epoch = 0;
  protocol::LeaderEpoch leader_epoch = 0;
  protocol::Offset start_offset = protocol::no_offset;  // none leaves it as it is
  int32_t delivery_complete_count = -1;
  std::vector<protocol::StateBatch> batches;

  static void fields(auto& wire, auto& m) {
    wire(m.snapshot_epoch);
    wire(m.leader_epoch);
    wire(m.start_offset);
    wire(m.batches);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.delivery_complete_count, protocol::always, -1); }
};

// Sorted, disjoint and as few as can be, from `start` on. Where batches overlap, the one with more deliveries wins, and
// then the later state, so the order of writes does not matter.
std::vector<protocol::StateBatch> combine_state_batches(const std::vector<protocol::StateBatch>& batches,
                                                        protocol::Offset start);

void apply_update(const ShareUpdate& update, ShareSnapshot& state);

}  // namespace klamm::broker
