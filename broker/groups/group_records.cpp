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

}  // namespace klamm::broker
