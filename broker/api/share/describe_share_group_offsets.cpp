// DescribeShareGroupOffsets: the share coordinators know where each partition starts, and its leader where it ends.
#include "protocol/messages/describe_share_group_offsets.h"

#include <algorithm>

#include "broker/api/share/handlers.h"
#include "broker/groups/share/share_group.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/shares.h"
#include "protocol/error_reply.h"
#include "protocol/messages/list_offsets.h"

namespace klamm::broker {

using namespace protocol;

namespace {

using DescribedStarts = DescribeShareGroupOffsetsResponse;
using WantedStarts = std::vector<DescribeShareGroupOffsetsRequest::Topic>;

class EndOffsets {
 public:
  explicit EndOffsets(Broker& broker) : broker_(broker) {}

  // Blocks.
  ListOffsetsResponse::Partition of(const std::string& topic, PartitionIndex index) {
    const MetadataImage& image = broker_.cluster->image();
    const PartitionState* state = image.partition(topic, index);
    if (!state || !image.alive_broker(state->leader)) return {.error_code = ErrorCode::leader_not_available};
    PeerSender::Peer& leader = leaders_.try_emplace(state->leader, broker_, state->leader, "share-lag").first->second;
    const std::optional<ListOffsetsResponse> response = leader.call(ListOffsetsRequest{
        .replica_id = no_node, .topics = {{topic, {{index, no_leader_epoch, ListOffsetsRequest::latest}}}}});
    if (!response || response->topics.empty() || response->topics.front().partitions.empty())
      return {.error_code = ErrorCode::network_exception};
    return response->topics.front().partitions.front();
  }

 private:
  Broker& broker_;
  std::map<NodeId, PeerSender::Peer> leaders_;
};

// A partition whose state cannot be read looks like one that has none.
DescribedStarts::Partition describe_start(const std::string& topic,
                                          const ReadShareGroupStateSummaryResponse::Partition& summary,
                                          EndOffsets& ends) {
  if (summary.error_code != ErrorCode::none) return {summary.partition, no_offset};
  DescribedStarts::Partition described{summary.partition, summary.start_offset, summary.leader_epoch};
  if (summary.start_offset == no_offset || summary.delivery_complete_count == -1) return described;
  const ListOffsetsResponse::Partition end = ends.of(topic, summary.partition);
  if (end.error_code != ErrorCode::none) return {.partition_index = summary.partition, .error_code = end.error_code};
  // Wraps rather than overflows: the start may be anyone's.
  described.lag = static_cast<int64_t>(static_cast<uint64_t>(end.offset - summary.delivery_complete_count) -
                                       static_cast<uint64_t>(summary.start_offset.value()));
  return described;
}

DescribedStarts::Group describe_starts(Broker& broker, const std::string& group_id, const WantedStarts& wanted) {
  ReadShareGroupStateSummaryRequest request{group_id};
  DescribedStarts::Group described{group_id};
  std::vector<DescribedStarts::Topic> unknown;
  for (const auto& [name, indexes] : wanted) {
    const TopicImage* topic = broker.cluster->image().topic(name);
    if (!topic) {
      unknown.push_back({name});
      for (const PartitionIndex index : indexes) unknown.back().partitions.push_back({index, no_offset});
      continue;
    }
    if (group_id.empty() || indexes.empty() || std::ranges::min(indexes) < 0)
      return {.group_id = group_id, .error_code = ErrorCode::unknown_server_error};
    described.topics.push_back({name, topic->id});
    request.topics.push_back({topic->id});
    for (const PartitionIndex index : std::set(indexes.begin(), indexes.end()))
      request.topics.back().partitions.push_back({index});
  }
  if (!request.topics.empty()) {
    const ReadShareGroupStateSummaryResponse summaries = broker.shares->persister.summaries.call(std::move(request));
    EndOffsets ends{broker};
    for (size_t at = 0; at < described.topics.size(); ++at) {
      DescribedStarts::Topic& topic = described.topics[at];
      for (const auto& summary : summaries.results[at].partitions)
        topic.partitions.push_back(describe_start(topic.topic_name, summary, ends));
    }
  }
  described.topics.insert(described.topics.end(), unknown.begin(), unknown.end());
  return described;
}

// Only this needs the group's coordinator.
DescribedStarts::Group describe_all_starts(Broker& broker, const std::string& group_id) {
  const auto [group, error] = ShareGroup::find(broker, group_id);
  if (!group && error != ErrorCode::group_id_not_found) return {.group_id = group_id, .error_code = error};
  if (!group || !group->stored().partitions) return {group_id};
  WantedStarts wanted;
  for (const auto& [topic_id, index] : group->stored().partitions->initialized) {
    const TopicImage* topic = broker.cluster->image().topic(topic_id);
    if (!topic) continue;
    if (wanted.empty() || wanted.back().topic_name != topic->name) wanted.push_back({topic->name});
    wanted.back().partitions.push_back(index);
  }
  return describe_starts(broker, group_id, wanted);
}

}  // namespace

DescribeShareGroupOffsetsResponse handle(Broker& broker, const RequestContext& /*context*/,
                                         const DescribeShareGroupOffsetsRequest& request) {
  if (!broker.has(Rule::share_groups)) return error_response(request, ErrorCode::unsupported_version);
  DescribeShareGroupOffsetsResponse response;
  for (const auto& [group_id, topics] : request.groups)
    response.groups.push_back(topics ? describe_starts(broker, group_id, *topics)
                                     : describe_all_starts(broker, group_id));
  return response;
}

}  // namespace klamm::broker
