// DescribeTopicPartitions: topics in order of name, up to a number of partitions, and where to go on.
#include "protocol/messages/describe_topic_partitions.h"

#include <algorithm>
#include <set>

#include "broker/api/admin/topic_page.h"
#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/error_reply.h"
#include "protocol/security/acl.h"

namespace klamm::broker {

using namespace protocol;

namespace {

using TopicPage = DescribeTopicPartitionsResponse;

constexpr int32_t max_partitions_in_page = 2000;

TopicPage::Partition describe_partition(const MetadataImage& image, PartitionIndex index, const PartitionState& state) {
  const NodeId leader = image.alive_broker(state.leader) ? state.leader : no_leader;
  const Replicas last_known = state.last_known_leader == no_leader ? Replicas{} : Replicas{state.last_known_leader};
  return {ErrorCode::none, index,          leader,     state.leader_epoch,           state.replicas,
          state.isr,       state.eligible, last_known, image.offline_replicas(state)};
}

}  // namespace

TopicPage topic_page(const Broker& broker, const DescribeTopicPartitionsRequest& request,
                     const std::function<bool(const std::string&)>& is_shown) {
  const MetadataImage& image = broker.cluster->image();
  std::set<std::string> names;
  for (const auto& topic : request.topics) names.insert(topic.name);
  const auto start = request.cursor.value_or(DescribeTopicPartitionsRequest::Cursor{});
  if (request.cursor && (start.partition_index < 0 || (!names.empty() && !names.contains(start.topic_name)))) {
    return error_response(request, ErrorCode::invalid_request);
  }
  if (names.empty()) {
    for (const auto& [name, topic] : image.topics()) names.insert(name);
  }
  std::erase_if(names, [&](const std::string& name) { return name < start.topic_name || !is_shown(name); });

  TopicPage page;
  int32_t room = std::clamp(request.response_partition_limit, 1, max_partitions_in_page);
  for (auto name = names.begin(); name != names.end() && !page.next_cursor; ++name) {
    if (room == 0) {
      page.next_cursor = TopicPage::Cursor{*name, 0};
      break;
    }
    auto& described =
        page.topics.emplace_back(TopicPage::Topic{.name = *name,
                                                  .is_internal = is_internal_topic(*name),
                                                  .topic_authorized_operations = operations_of(AclResource::topic)});
    const TopicImage* topic = image.topic(*name);
    if (!topic) {
      described.error_code =
          is_valid_topic_name(*name) ? ErrorCode::unknown_topic_or_partition : ErrorCode::invalid_topic_exception;
      continue;
    }
    described.topic_id = topic->id;
    PartitionIndex index = *name == start.topic_name ? start.partition_index : PartitionIndex{0};
    for (; room > 0 && topic->partition(index); ++index, --room) {
      described.partitions.push_back(describe_partition(image, index, *topic->partition(index)));
    }
    if (topic->partition(index)) page.next_cursor = TopicPage::Cursor{*name, index};
  }
  return page;
}

TopicPage handle(Broker& broker, const RequestContext& /*context*/, const DescribeTopicPartitionsRequest& request) {
  return topic_page(broker, request, [](const std::string& /*name*/) { return true; });
}

}  // namespace klamm::broker
