// The rules of the consumer protocol (KIP-848), free of timers and storage.
#pragma once

#include "broker/groups/consumer/consumer_state.h"
#include "broker/groups/group_config.h"
#include "broker/metadata/image.h"
#include "protocol/messages/consumer_group_heartbeat.h"

namespace klamm::broker {

using ConsumerHeartbeat = protocol::ConsumerGroupHeartbeatRequest;
// What a member says it holds. It says nothing while that stays the same.
using OwnedPartitions = std::optional<PartitionSet>;

// The coordinator, as a request finds it.
struct HeartbeatContext {
  const GroupConfig::ConsumerProtocol& config;  // with the group's own settings
  const protocol::Rules& rules;
  const MetadataImage& image;
  int64_t image_offset;
  int64_t newest_topic_offset;  // of the last image that brought a topic
  protocol::Timestamp now;
};

// Of a member that joins or stays. The request is well formed and has a member id. A refusal changes nothing.
protocol::ConsumerGroupHeartbeatResponse take_heartbeat(ConsumerGroupState& group, const ConsumerHeartbeat& request,
                                                        const std::string& client_id, const HeartbeatContext& context);

// The steps of a heartbeat, in order. The JoinGroup of a classic member takes them too.

bool has_room(ConsumerGroupState& group, std::string_view member_id, std::optional<std::string_view> instance_id,
              const GroupConfig::ConsumerProtocol& config, const protocol::Rules& rules);
// A joining member's place: that of its instance id's last holder, else its own, else a new one.
ConsumerMember& seat_member(ConsumerGroupState& group, const std::string& member_id,
                            std::optional<std::string_view> instance_id);
struct ProfileChange {
  bool of_subscription;
  bool needs_resolution;
};
// Raises the group's epoch if the change calls for it, or if the subscribed topics have changed.
ProfileChange set_profile(ConsumerGroupState& group, ConsumerMember& member, ConsumerProfile profile,
                          const HeartbeatContext& context);
void update_targets(ConsumerGroupState& group, const HeartbeatContext& context);
void reconcile(ConsumerGroupState& group, ConsumerMember& member, const OwnedPartitions& owned, ProfileChange change,
               const HeartbeatContext& context);
// Kafka does this in the background, so it comes after the answer is made.
void refresh_patterns(ConsumerGroupState& group, const HeartbeatContext& context);

// Once members have been taken out.
void note_departure(ConsumerGroupState& group, const HeartbeatContext& context);

// Whom a request means: by instance id if it has one, and then the member id must fit too, unless it is empty.
struct FoundConsumer {
  ConsumerGroupState::Members::iterator entry;
  protocol::ErrorCode error = protocol::ErrorCode::none;
};
FoundConsumer find_consumer(ConsumerGroupState& group, std::string_view member_id,
                            std::optional<std::string_view> instance_id);

// For a commit or an OffsetFetch.
protocol::ErrorCode check_member_epoch(const ConsumerGroupState& group, std::string_view member_id, int32_t epoch);

// Whether some member has it, or has yet to give it up.
bool is_held(const ConsumerGroupState& group, const PartitionById& partition);
// Whether the member got the partition in that epoch or before, and holds it still.
bool has_held_since(const ConsumerMember& member, const PartitionById& partition, int32_t epoch);

// The one that most members ask for, else the broker's first.
std::string chosen_assignor(const ConsumerGroupState& group, const GroupConfig::ConsumerProtocol& config);

inline bool is_reconciled(const ConsumerGroupState& group, const ConsumerMember& member) {
  return member.progress == ConsumerMember::Progress::stable && member.epoch == group.assignment_epoch;
}

}  // namespace klamm::broker
