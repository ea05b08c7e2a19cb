#include "broker/groups/consumer/consumer_records.h"

#include "broker/groups/consumer/assignment_records.h"
#include "protocol/codec_impl.h"

namespace klamm::broker {
namespace {

using protocol::encode_versioned;

// A key starts with one of these, as a version.
enum RecordKind : int16_t {
  group_epoch = 3,
  member_profile = 5,
  targets_epoch = 6,
  member_target = 7,
  member_state = 8,
  resolved_pattern = 16
};

struct ConsumerKey {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::string group;
  std::string member;  // or the pattern

  static void fields(auto& wire, auto& m) {
    wire(m.group);
    wire(m.member, protocol::between(member_profile, member_profile));
    wire(m.member, protocol::since(member_target));
  }
};

struct HeldTopic {
  protocol::Uuid topic_id;
  std::vector<protocol::PartitionIndex> partitions;
  std::vector<int32_t> epochs;  // one for each partition, or none

  static void fields(auto& wire, auto& m) {
    wire(m.topic_id);
    wire(m.partitions);
  }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.epochs, protocol::always); }
};

struct EpochValue : FlexibleValue {
  int32_t epoch = 0;
  int64_t topics_hash = 0;

  static void fields(auto& wire, auto& m) { wire(m.epoch); }
  static void tagged_fields(auto& wire, auto& m) { wire(0, m.topics_hash, protocol::always); }
};

struct MemberStateValue : FlexibleValue {
  int32_t epoch = 0;
  int32_t previous_epoch = 0;
  ConsumerMember::Progress progress = ConsumerMember::Progress::stable;
  std::vector<HeldTopic> assigned;
  std::vector<HeldTopic> revoking;

  static void fields(auto& wire, auto& m) {
    wire(m.epoch);
    wire(m.previous_epoch);
    wire(m.progress);
    wire(m.assigned);
    wire(m.revoking);
  }
};

std::vector<HeldTopic> with_epochs(const PartitionSet& partitions, const ConsumerMember& member) {
  std::vector<HeldTopic> topics = by_topic<HeldTopic>(partitions);
  for (HeldTopic& topic : topics) {
    for (const protocol::PartitionIndex index : topic.partitions) {
      const auto since = member.held_since.find({topic.topic_id, index});
      if (since != member.held_since.end()) topic.epochs.push_back(since->second);
    }
  }
  return topics;
}

void read_epochs(const std::vector<HeldTopic>& topics, ConsumerMember& member) {
  for (const HeldTopic& topic : topics) {
    if (topic.epochs.size() != topic.partitions.size()) continue;
    for (size_t i = 0; i < topic.epochs.size(); ++i)
      member.held_since[{topic.topic_id, topic.partitions[i]}] = topic.epochs[i];
  }
}

std::optional<std::pair<RecordKind, ConsumerKey>> read_consumer_key(std::string_view key) {
  try {
    protocol::Reader reader{sim::Bytes::copy_of(key)};
    const int16_t kind = reader.int16();
    if (kind != group_epoch && kind != resolved_pattern && (kind < member_profile || kind > member_state))
      return std::nullopt;
    return std::pair{static_cast<RecordKind>(kind), protocol::decode<ConsumerKey>(reader, kind)};
  } catch (const protocol::MalformedMessage&) {
    return std::nullopt;
  }
}

void read_into(ConsumerGroupState& state, RecordKind kind, const std::string& member_id, const sim::Bytes& bytes) {
  using protocol::decode_versioned;
  switch (kind) {
    case group_epoch: {
      const auto value = decode_versioned<EpochValue>(bytes);
      state.epoch = value.epoch;
      state.topics_hash = value.topics_hash;
      break;
    }
    case targets_epoch: {
      const auto value = decode_versioned<TargetsEpochValue>(bytes);
      state.assignment_epoch = value.epoch;
      state.assigned_at = value.assigned_at;
      break;
    }
    case member_profile: {
      auto profile = decode_versioned<ConsumerProfile>(bytes);
      if (profile.classic && profile.classic->protocols.empty()) protocol::throw_malformed("no protocol");
      state.members[member_id].profile = std::move(profile);
      break;
    }
    case resolved_pattern: state.patterns[member_id] = decode_versioned<ResolvedPattern>(bytes); break;
    case member_target:
      state.members[member_id].target = to_partition_set(decode_versioned<TargetValue>(bytes).topics);
      break;
    case member_state: {
      const auto value = decode_versioned<MemberStateValue>(bytes);
      ConsumerMember& member = state.members[member_id];
      member.epoch = value.epoch;
      member.previous_epoch = value.previous_epoch;
      member.progress = value.progress;
      member.assigned = to_partition_set(value.assigned);
      member.revoking = to_partition_set(value.revoking);
      read_epochs(value.assigned, member);
      read_epochs(value.revoking, member);
      break;
    }
  }
}

}  // namespace

GroupRecords to_records(const std::string& group_id, const ConsumerGroupState& state) {
  GroupRecords records;
  const auto put = [&](RecordKind kind, const std::string& member_id, const auto& value) {
    records.emplace(encode_versioned(ConsumerKey{group_id, member_id}, kind).text(), encode_versioned(value, 0).text());
  };
  put(group_epoch, {}, EpochValue{{}, state.epoch, state.topics_hash});
  put(targets_epoch, {}, TargetsEpochValue{{}, state.assignment_epoch, state.assigned_at});
  for (const auto& [id, member] : state.members) {
    put(member_profile, id, member.profile);
    put(member_target, id, TargetValue{{}, by_topic<StoredTopic>(member.target)});
    put(member_state, id,
        MemberStateValue{{},
                         member.epoch,
                         member.previous_epoch,
                         member.progress,
                         with_epochs(member.assigned, member),
                         with_epochs(member.revoking, member)});
  }
  for (const auto& [pattern, resolved] : state.patterns) put(resolved_pattern, pattern, resolved);
  return records;
}

ConsumerGroupState from_records(const GroupRecords& records) {
  ConsumerGroupState state;
  for (const auto& [key, value] : records) {
    const auto parsed = read_consumer_key(key);
    try {
      if (parsed) read_into(state, parsed->first, parsed->second.member, sim::Bytes::copy_of(value));
    } catch (const protocol::MalformedMessage&) {
      continue;  // A value that a disk has damaged counts as a tombstone.
    }
  }
  return state;
}

std::optional<std::string> consumer_group_of(const protocol::RecordView& record) {
  auto parsed = record.key ? read_consumer_key(*record.key) : std::nullopt;
  return parsed ? std::optional{std::move(parsed->second.group)} : std::nullopt;
}

}  // namespace klamm::broker
