// ConsumerGroupDescribe: what each member holds, and what it is to hold.
#include "protocol/messages/consumer_group_describe.h"

#include "broker/api/handlers.h"
#include "broker/groups/consumer/consumer_group.h"
#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/security/acl.h"

namespace klamm::broker {

using namespace protocol;

namespace {

using DescribedConsumers = ConsumerGroupDescribeResponse;

constexpr int8_t classic_member_type = 0;
constexpr int8_t consumer_member_type = 1;

DescribedConsumers::Assignment with_topic_names(const PartitionSet& partitions, const MetadataImage& image) {
  DescribedConsumers::Assignment assignment;
  for (auto& topic : by_topic<DescribedConsumers::TopicPartitions>(partitions)) {
    const TopicImage* known = image.topic(topic.topic_id);
    if (!known) continue;
    topic.topic_name = known->name;
    assignment.topic_partitions.push_back(std::move(topic));
  }
  return assignment;
}

DescribedConsumers::Group describe_consumers(const Broker& broker, const std::string& group_id) {
  if (!broker.groups->speaks_consumer_protocol())
    return {.error_code = ErrorCode::unsupported_version, .group_id = group_id};
  if (group_id.empty()) return {.error_code = ErrorCode::invalid_group_id};
  const auto [group, error] = broker.groups->find(group_id);
  const ConsumerGroup* consumer = group ? group->as<ConsumerGroup>() : nullptr;
  if (error != ErrorCode::none) return {.error_code = error, .group_id = group_id};
  if (!consumer) {
    return {ErrorCode::group_id_not_found, fmt::format("there is no consumer group {}", group_id), group_id};
  }
  const ConsumerGroupState& state = consumer->consumers();
  DescribedConsumers::Group described{.group_id = group_id,
                                      .group_state = std::string{consumer->state_name()},
                                      .group_epoch = state.epoch,
                                      .assignment_epoch = state.assignment_epoch,
                                      .assignor_name = chosen_assignor(state, broker.groups->config().consumer)};
  const MetadataImage& image = broker.cluster->image();
  for (const auto& [member_id, member] : state.members) {
    const ConsumerProfile& profile = member.profile;
    PartitionSet held = member.assigned;
    if (broker.has(Rule::describe_shows_revoking_partitions))
      held.insert(member.revoking.begin(), member.revoking.end());
    described.members.push_back({member_id, profile.instance_id, profile.rack_id, member.epoch, profile.client_id,
                                 profile.client_host, profile.topics, profile.pattern, with_topic_names(held, image),
                                 with_topic_names(member.target, image),
                                 profile.classic ? classic_member_type : consumer_member_type});
  }
  return described;
}

}  // namespace

ConsumerGroupDescribeResponse handle(Broker& broker, const RequestContext& /*context*/,
                                     const ConsumerGroupDescribeRequest& request) {
  ConsumerGroupDescribeResponse response;
  for (const std::string& group_id : request.group_ids) {
    auto& described = response.groups.emplace_back(describe_consumers(broker, group_id));
    if (request.include_authorized_operations && described.error_code == ErrorCode::none) {
      described.authorized_operations = operations_of(AclResource::group);
    }
  }
  return response;
}

}  // namespace klamm::broker
