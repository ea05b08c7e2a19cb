// The bytes that members exchange through their coordinator, in the forms that Java's assignors read.
#include "clients/consumer/assignors.h"
#include "clients/consumer/by_topic.h"
#include "protocol/codec_impl.h"
#include "protocol/messages/consumer_protocol.h"

namespace klamm::clients {

using protocol::ConsumerProtocolAssignment;
using protocol::ConsumerProtocolSubscription;

namespace {

// An eager member owns nothing when it joins, so the sticky assignor remembers for it.
struct StickyUserData {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  std::vector<ConsumerProtocolAssignment::Topic> previous_assignment;
  int32_t generation = -1;

  static void fields(auto& wire, auto& m) {
    wire(m.previous_assignment);
    wire(m.generation);
  }
};

template <class Topic>
void group_by_topic(const Partitions& partitions, std::vector<Topic>& topics) {
  for (const auto& [name, index] : partitions) topic_entry(topics, &Topic::topic, name).partitions.push_back(index);
}

template <class Topic>
Partitions flatten(const std::vector<Topic>& topics) {
  Partitions partitions;
  for (const Topic& topic : topics) {
    for (protocol::PartitionIndex index : topic.partitions) partitions.push_back({topic.topic, index});
  }
  return partitions;
}

}  // namespace

sim::Bytes encode_subscription(Assignor assignor, const GroupMember& member) {
  ConsumerProtocolSubscription subscription;
  subscription.topics = member.topics;
  subscription.generation_id = member.generation;
  if (assignor == Assignor::cooperative_sticky) group_by_topic(member.owned, subscription.owned_partitions);
  if (assignor == Assignor::sticky && !member.owned.empty()) {
    StickyUserData data{.generation = member.generation};
    group_by_topic(member.owned, data.previous_assignment);
    sim::ByteBuffer buffer;
    protocol::Writer writer{buffer};
    protocol::encode(writer, data, 0);
    subscription.user_data = buffer.freeze();
  }
  const int16_t version = assignor == Assignor::cooperative_sticky ? ConsumerProtocolSubscription::max_version : 0;
  return protocol::encode_versioned(subscription, version);
}

GroupMember decode_subscription(Assignor assignor, const sim::Bytes& bytes) {
  auto subscription = protocol::decode_versioned<ConsumerProtocolSubscription>(bytes);
  GroupMember member;
  member.topics = std::move(subscription.topics);
  member.owned = flatten(subscription.owned_partitions);
  member.generation = subscription.generation_id;
  if (assignor == Assignor::sticky && !subscription.user_data.empty()) {
    protocol::Reader reader{subscription.user_data};
    const auto data = protocol::decode<StickyUserData>(reader, 0);
    member.owned = flatten(data.previous_assignment);
    member.generation = data.generation;
  }
  return member;
}

sim::Bytes encode_assignment(const Partitions& partitions) {
  ConsumerProtocolAssignment assignment;
  group_by_topic(partitions, assignment.assigned_partitions);
  return protocol::encode_versioned(assignment, 0);
}

Partitions decode_assignment(const sim::Bytes& bytes) {
  if (bytes.empty()) return {};
  return flatten(protocol::decode_versioned<ConsumerProtocolAssignment>(bytes).assigned_partitions);
}

}  // namespace klamm::clients
