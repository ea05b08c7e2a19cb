// Rebuilds groups from a partition of __consumer_offsets.
#pragma once

#include <map>
#include <span>

#include "broker/groups/group_offsets.h"

namespace klamm::broker {

struct StoredGroup {
  // A group that only ever committed offsets has none of these.
  std::optional<GroupMetadataValue> metadata;
  GroupRecords consumer_records;
  GroupRecords share_records;
  GroupOffsets offsets;
};

// By group id. Passes over records that it cannot read.
std::map<std::string, StoredGroup> replay_groups(std::span<const sim::Bytes> log);

}  // namespace klamm::broker
