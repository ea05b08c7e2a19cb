// The rules of the consumer protocol (KIP-848), free of time and storage.
#pragma once

#include "broker/groups/consumer/consumer_state.h"
#include "broker/groups/group_config.h"
#include "broker/metadata/image.h"
#include "protocol/messages/consumer_group_heartbeat.h"

namespace klamm::broker {

using ConsumerHeartbeat = protocol::ConsumerGroupHeartbeatRequest;

// The coordinator, as a heartbeat finds it.
struct HeartbeatContext {
  const GroupConfig& config;
  const protocol::Rules& rules;
  const MetadataImage& image;
  protocol::Timestamp now;
};

// Of a member that joins or stays. The request is well formed and has a member id. A refusal changes nothing.
protocol::ConsumerGroupHeartbeatResponse take_heartbeat(ConsumerGroupState& group, const ConsumerHeartbeat& request,
                                                        const std::string& client_id, const HeartbeatContext& context);

// Whom a request means: by instance id if it has one, and then the member id must fit too, unless it is empty.
struct FoundConsumer {
  ConsumerGroupState::Members::iterator entry;
  protocol::ErrorCode error = protocol::ErrorCode::none;
};
FoundConsumer find_consumer(ConsumerGroupState& group, std::string_view member_id,
                            std::optional<std::string_view> instance_id);

// For a commit or an OffsetFetch.
protocol::ErrorCode check_member_epoch(const ConsumerGroupState& group, std::string_view member_id, int32_t epoch);

// Whether the member got the partition in that epoch or before, and holds it still.
bool has_held_since(const ConsumerMember& member, const PartitionById& partition, int32_t epoch);

// The one that most members ask for, else the broker's first.
std::string chosen_assignor(const ConsumerGroupState& group, const GroupConfig& config);

inline bool is_reconciled(const ConsumerGroupState& group, const ConsumerMember& member) {
  return member.progress == ConsumerMember::Progress::stable && member.epoch == group.assignment_epoch;
}

}  // namespace klamm::broker
