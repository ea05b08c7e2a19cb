#include "broker/groups/share/share_state.h"

#include "broker/groups/consumer/assignment_records.h"
#include "protocol/codec_impl.h"

namespace klamm::broker {
namespace {

// A key starts with one of these, as a version.
enum ShareRecordKind : int16_t {
  share_profile = 10,
  share_epoch = 11,
  share_targets_epoch = 12,
  share_target = 13,
  share_assignment = 14,
  shared_partitions = 15
};

struct ShareGroupKey {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::string group;
  std::string member;

  static void fields(auto& wire, auto& m) {
    wire(m.group);
    wire(m.member, protocol::between(share_profile, share_profile));
    wire(m.member, protocol::between(share_target, share_assignment));
  }
};

struct NamedTopic {
  protocol::Uuid topic_id;
  std::string name;
  std::vector<protocol::PartitionIndex> partitions;

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.name);
    wire(m.partitions);
  }
};

struct DoomedTopic {
  protocol::Uuid topic_id;
  std::string name;

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.name);
  }
};

struct ShareEpochValue : FlexibleValue {
  int32_t epoch = 0;
  int64_t topics_hash = 0;

  static void fields(auto& wire, auto& m) {
    wire(m.epoch);
    wire(m.topics_hash);
  }
};

struct ShareAssignmentValue : FlexibleValue {
  int32_t epoch = 0;
  int32_t previous_epoch = 0;
  int8_t state = 0;  // always stable
  std::vector<StoredTopic> topics;

  static void fields(auto& wire, auto& m) {
    wire(m.epoch);
    wire(m.previous_epoch);
    wire(m.state);
    wire(m.topics);
  }
};

struct SharedPartitionsValue : FlexibleValue {
  std::vector<NamedTopic> initializing;
  std::vector<NamedTopic> initialized;
  std::vector<DoomedTopic> deleting;

  static void fields(auto& wire, auto& m) {
    wire(m.initializing);
    wire(m.initialized);
    wire(m.deleting);
  }
};

SharedPartitionsValue to_value(const SharedPartitions& partitions) {
  SharedPartitionsValue value{
      {}, by_topic<NamedTopic>(partitions.initializing), by_topic<NamedTopic>(partitions.initialized)};
  for (auto* topics : {&value.initializing, &value.initialized}) {
    for (NamedTopic& topic : *topics) topic.name = partitions.topic_names.at(topic.topic_id);
  }
  for (const protocol::Uuid& id : partitions.deleting) value.deleting.push_back({id, partitions.topic_names.at(id)});
  return value;
}

SharedPartitions from_value(const SharedPartitionsValue& value) {
  SharedPartitions partitions{to_partition_set(value.initializing), to_partition_set(value.initialized)};
  for (const auto* topics : {&value.initializing, &value.initialized}) {
    for (const NamedTopic& topic : *topics) partitions.topic_names[topic.topic_id] = topic.name;
  }
  for (const auto& [id, name] : value.deleting) {
    partitions.deleting.insert(id);
    partitions.topic_names[id] = name;
  }
  return partitions;
}

// Throws MalformedMessage.
std::optional<std::pair<ShareRecordKind, ShareGroupKey>> read_share_group_key(std::string_view key) {
  protocol::Reader reader{sim::Bytes::copy_of(key)};
  const int16_t kind = reader.int16();
  if (kind < share_profile || kind > shared_partitions) return std::nullopt;
  return std::pair{static_cast<ShareRecordKind>(kind), protocol::decode<ShareGroupKey>(reader, kind)};
}

void read_share_value(ShareRecordKind kind, const std::string& member_id, const sim::Bytes& bytes,
                      ShareGroupState& state) {
  using protocol::decode_versioned;
  switch (kind) {
    case share_profile: state.members[member_id].profile = decode_versioned<ShareProfile>(bytes); break;
    case share_epoch: {
      const auto value = decode_versioned<ShareEpochValue>(bytes);
      state.epoch = value.epoch;
      state.topics_hash = value.topics_hash;
      break;
    }
    case share_targets_epoch: {
      const auto value = decode_versioned<TargetsEpochValue>(bytes);
      state.assignment_epoch = value.epoch;
      state.assigned_at = value.assigned_at;
      break;
    }
    case share_target:
      state.members[member_id].target = to_partition_set(decode_versioned<TargetValue>(bytes).topics);
      break;
    case share_assignment: {
      const auto value = decode_versioned<ShareAssignmentValue>(bytes);
      ShareMember& member = state.members[member_id];
      member.epoch = value.epoch;
      member.previous_epoch = value.previous_epoch;
      member.assigned = to_partition_set(value.topics);
      break;
    }
    case shared_partitions: state.partitions = from_value(decode_versioned<SharedPartitionsValue>(bytes)); break;
  }
}

}  // namespace

std::optional<std::string> share_group_of(const protocol::RecordView& record) {
  try {
    auto key = read_share_group_key(record.key.value_or(""));
    return key ? std::optional{std::move(key->second.group)} : std::nullopt;
  } catch (const protocol::MalformedMessage&) {
    return std::nullopt;
  }
}

GroupRecords to_share_records(const std::string& group_id, const ShareGroupState& state) {
  GroupRecords records;
  const auto add = [&](ShareRecordKind kind, const std::string& member_id, const auto& value) {
    records.emplace(protocol::encode_versioned(ShareGroupKey{group_id, member_id}, kind).text(),
                    protocol::encode_versioned(value, 0).text());
  };
  add(share_epoch, "", ShareEpochValue{{}, state.epoch, state.topics_hash});
  add(share_targets_epoch, "", TargetsEpochValue{{}, state.assignment_epoch, state.assigned_at});
  if (state.partitions) add(shared_partitions, "", to_value(*state.partitions));
  for (const auto& [member_id, member] : state.members) {
    add(share_profile, member_id, member.profile);
    add(share_target, member_id, TargetValue{{}, by_topic<StoredTopic>(member.target)});
    add(share_assignment, member_id,
        ShareAssignmentValue{{}, member.epoch, member.previous_epoch, 0, by_topic<StoredTopic>(member.assigned)});
  }
  return records;
}

ShareGroupState from_share_records(const GroupRecords& records) {
  ShareGroupState state;
  for (const auto& [stored_key, value] : records) {
    try {
      if (const auto key = read_share_group_key(stored_key))
        read_share_value(key->first, key->second.member, sim::Bytes::copy_of(value), state);
    } catch (const protocol::MalformedMessage&) {
      continue;
    }
  }
  return state;
}

}  // namespace klamm::broker
