#include "broker/groups/migration.h"

#include "broker/groups/consumer/classic_forms.h"
#include "broker/groups/consumer/subscriptions.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/codec.h"

namespace klamm::broker {
namespace {

using UpgradeRefusal = std::optional<protocol::ConsumerGroupHeartbeatResponse>;

UpgradeRefusal cannot_upgrade(const Group& group, std::string_view why,
                              ErrorCode error = ErrorCode::group_id_not_found) {
  return {{.error_code = error,
           .error_message = fmt::format("group {} cannot pass to the consumer protocol: {}", group.id(), why)}};
}

// Each member holds what its last assignment says, in the epoch of the group's generation. Throws MalformedMessage.
UpgradeRefusal convert_members(const Group& group, const ClassicGroup& classic, ConsumerGroupState& consumers) {
  const Broker& broker = group.context().broker;
  const MetadataImage& image = broker.cluster->image();
  consumers.epoch = consumers.assignment_epoch = classic.generation();
  for (const auto& [member_id, old] : classic.members()) {
    using Assignment = protocol::ConsumerProtocolAssignment;
    const auto assignment =
        old.assignment.empty() ? Assignment{} : protocol::decode_versioned<Assignment>(old.assignment);
    if (!assignment.user_data.empty()) return cannot_upgrade(group, "its own assignor's data would be lost");
    // Kafka fails on this as well, as in a group that is still collecting its first members.
    const sim::Bytes* subscription = classic.protocol_name() ? old.metadata_for(*classic.protocol_name()) : nullptr;
    if (!subscription)
      return cannot_upgrade(group, "it has yet to choose an assignor", ErrorCode::unknown_server_error);

    ConsumerMember member{.epoch = consumers.epoch, .previous_epoch = consumers.epoch};
    member.profile = classic_profile({.instance_id = old.instance_id}, old.client_id, old.terms,
                                     protocol::decode_versioned<protocol::ConsumerProtocolSubscription>(*subscription));
    member.target = member.assigned = partitions_named(assignment.assigned_partitions, image);
    for (const PartitionById& partition : member.assigned) {
      if (is_held(consumers, partition))
        return cannot_upgrade(group, "two members have one partition", ErrorCode::unknown_server_error);
      if (broker.has(protocol::Rule::commit_checks_assignment_epoch)) member.held_since[partition] = member.epoch;
    }
    consumers.members.emplace(member_id, std::move(member));
  }
  consumers.topics_hash = hash_of_topics(consumers, image);
  return std::nullopt;
}

UpgradeRefusal upgrade(Group& group, ClassicGroup& classic, const ConsumerHeartbeat& join) {
  const Broker& broker = group.context().broker;
  const GroupConfig::ConsumerProtocol& config = group.context().config.consumer;
  if (!config.may_upgrade) return cannot_upgrade(group, "group.consumer.migration.policy does not allow it");
  if (classic.protocol_type() != "consumer") return cannot_upgrade(group, "its members are no consumers");
  if (classic.members().size() > config.max_size) return cannot_upgrade(group, "it is past group.consumer.max.size");
  classic.interrupt();
  ConsumerGroupState consumers;
  try {
    if (UpgradeRefusal refusal = convert_members(group, classic, consumers)) return refusal;
  } catch (const protocol::MalformedMessage&) {
    return cannot_upgrade(group, "a member's subscription or assignment cannot be read");
  }
  if (!has_room(consumers, join.member_id, join.instance_id, config, broker.config.rules))
    return {{.error_code = ErrorCode::group_max_size_reached}};
  group.convert_to<ConsumerGroup>().inherit(std::move(consumers));
  return std::nullopt;
}

}  // namespace

void join_group(Group& group, const protocol::JoinGroupRequest& request, const std::string& client_id, int16_t version,
                const JoinAnswer& answer) {
  if (auto* consumer = group.as<ConsumerGroup>(); consumer && group.state() != GroupState::empty)
    return consumer->join(request, client_id, version, answer);
  auto* classic = group.as<ClassicGroup>();
  if (!classic) {
    if (group.state() != GroupState::empty) return answer.give(join_error(ErrorCode::inconsistent_group_protocol));
    if (!request.member_id.empty()) return answer.give(join_error(ErrorCode::unknown_member_id, request.member_id));
    classic = &group.switch_to<ClassicGroup>();
    group.store_records();
  }
  classic->join(request, client_id, version, answer);
}

void consumer_group_heartbeat(Group& group, const ConsumerHeartbeat& request, const std::string& client_id,
                              const ConsumerAnswer& answer) {
  auto* classic = group.as<ClassicGroup>();
  if (classic && request.member_epoch == ConsumerMember::joining && group.state() != GroupState::empty) {
    if (UpgradeRefusal refusal = upgrade(group, *classic, request)) return answer.give(std::move(*refusal));
  }
  auto* consumer = group.as<ConsumerGroup>();
  if (!consumer) {
    if (request.member_epoch != ConsumerMember::joining || group.state() != GroupState::empty) {
      return answer.give({.error_code = ErrorCode::group_id_not_found,
                          .error_message = fmt::format("group {} is no consumer group", group.id())});
    }
    consumer = &group.switch_to<ConsumerGroup>();
  }
  consumer->heartbeat(request, client_id, answer);
}

}  // namespace klamm::broker
