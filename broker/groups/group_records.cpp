#include "broker/groups/group_records.h"

#include "protocol/codec_impl.h"

KLAMM_INSTANTIATE_CODEC(klamm::broker::OffsetCommitKey);
KLAMM_INSTANTIATE_CODEC(klamm::broker::OffsetCommitValue);
KLAMM_INSTANTIATE_CODEC(klamm::broker::GroupMetadataKey);
KLAMM_INSTANTIATE_CODEC(klamm::broker::GroupMetadataValue);

namespace klamm::broker {

sim::Bytes offset_commit_key(const std::string& group, const protocol::TopicPartition& partition) {
  return protocol::encode_versioned(OffsetCommitKey{group, partition.topic, partition.partition},
                                    OffsetCommitKey::version);
}

sim::Bytes group_metadata_key(const std::string& group) {
  return protocol::encode_versioned(GroupMetadataKey{group}, GroupMetadataKey::version);
}

void append_changes(GroupRecords& stored, const GroupRecords& wanted, protocol::Timestamp now,
                    protocol::BatchBuilder& batch) {
  // Kafka wants a member's assignments deleted before the member, and the members before the group.
  for (auto record = stored.rbegin(); record != stored.rend(); ++record) {
    if (wanted.contains(record->first)) continue;
    batch.append(now, record->first, std::nullopt);
    record->second.clear();
  }
  for (const auto& [key, value] : wanted) {
    std::string& known = stored[key];
    if (known == value) continue;
    batch.append(now, key, value);
    known.clear();
  }
}

}  // namespace klamm::broker
