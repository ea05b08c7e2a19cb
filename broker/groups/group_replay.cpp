#include "broker/groups/group_replay.h"

#include "broker/coordination/stored_record.h"
#include "broker/groups/consumer/consumer_records.h"
#include "broker/groups/share/share_state.h"
#include "protocol/records/control.h"

namespace klamm::broker {

using namespace protocol;

namespace {

using StoredGroups = std::map<std::string, StoredGroup>;

void keep_latest(const RecordView& record, GroupRecords& records) {
  const std::string key{record.key.value_or("")};
  if (record.value) {
    records[key] = *record.value;
  } else {
    records.erase(key);
  }
}

void replay_record(const RecordView& record, ProducerId producer, StoredGroups& groups) {
  if (std::optional<OffsetCommitKey> key = read_key<OffsetCommitKey>(record, 0)) {
    GroupOffsets& offsets = groups[key->group].offsets;
    TopicPartition partition{std::move(key->topic), key->partition};
    if (std::optional<OffsetCommitValue> value = read_value<OffsetCommitValue>(record)) {
      const auto write = offsets.begin_write(producer, {{std::move(partition), std::move(*value)}});
      offsets.end_write(write, true, record.offset);
    } else {
      offsets.committed().erase(partition);
    }
  } else if (const std::optional<GroupMetadataKey> group_key = read_key<GroupMetadataKey>(record)) {
    groups[group_key->group].metadata = read_value<GroupMetadataValue>(record);
  } else if (const std::optional<std::string> group_id = consumer_group_of(record)) {
    keep_latest(record, groups[*group_id].consumer_records);
  } else if (const std::optional<std::string> share_group_id = share_group_of(record)) {
    keep_latest(record, groups[*share_group_id].share_records);
  }
}

void replay_batch(BatchView batch, StoredGroups& groups) {
  if (!batch.is_control()) {
    const ProducerId producer = batch.is_transactional() ? batch.producer_id() : no_producer_id;
    for (const RecordView& record : Records(batch)) replay_record(record, producer, groups);
  } else if (const std::optional<TransactionMarker> marker = read_marker(batch)) {
    for (auto& [group_id, group] : groups) {
      group.offsets.end_transaction(batch.producer_id(), marker->is_commit, batch.base_offset());
    }
  }
}

}  // namespace

StoredGroups replay_groups(std::span<const sim::Bytes> log) {
  StoredGroups groups;
  for (const sim::Bytes& chunk : log) {
    for (const BatchView batch : Batches(chunk)) replay_batch(batch, groups);
  }
  std::erase_if(groups, [](const auto& entry) {
    const StoredGroup& group = entry.second;
    return !group.metadata && group.consumer_records.empty() && group.share_records.empty() && group.offsets.empty();
  });
  return groups;
}

}  // namespace klamm::broker
