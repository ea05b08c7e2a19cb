// The share coordinator's requests. It serves them even while share groups are switched off.
#include <algorithm>

#include "broker/api/share/handlers.h"
#include "broker/share/shares.h"

namespace klamm::broker {

using namespace protocol;

namespace {

template <class Partition>
Partition as_state_answer(PartitionIndex index, const ShareShard::Answer& answer) {
  Partition partition{.partition = index, .error_code = answer.error};
  if constexpr (requires { partition.start_offset; }) {
    if (answer.error != ErrorCode::none) return partition;
    partition.state_epoch = answer.state.state_epoch;
    partition.start_offset = answer.state.start_offset;
    if constexpr (requires { partition.state_batches; }) {
      partition.state_batches = answer.state.batches;
    } else {
      partition.leader_epoch = answer.state.leader_epoch;
      partition.delivery_complete_count = answer.state.delivery_complete_count;
    }
  }
  return partition;
}

// A partition that is named twice is served twice, and has the last answer.
template <class Request>
typename Request::Response serve_share_state(Broker& broker, const Request& request) {
  using Response = typename Request::Response;
  const auto has_no_partitions = [](const typename Request::Topic& topic) { return topic.partitions.empty(); };
  if (request.group_id.empty() || std::ranges::any_of(request.topics, has_no_partitions)) return {};

  ShareCoordinator& coordinator = broker.shares->coordinator;
  std::map<PartitionById, ShareCoordinator::Answer> answers;
  for (const typename Request::Topic& topic : request.topics) {
    for (const typename Request::Partition& asked : topic.partitions) {
      const ShareKey key{request.group_id, {topic.topic_id, asked.partition}};
      answers.insert_or_assign(
          key.partition, coordinator.submit(key, [key, asked](ShareShard& shard) { return shard.serve(key, asked); }));
    }
  }
  coordinator.flush();

  Response response;
  for (const auto& [id, answer] : answers) {
    if (response.results.empty() || response.results.back().topic_id != id.topic_id)
      response.results.push_back({id.topic_id});
    response.results.back().partitions.push_back(
        as_state_answer<typename Response::Partition>(id.index, answer.wait()));
  }
  return response;
}

}  // namespace

InitializeShareGroupStateResponse handle(Broker& broker, const RequestContext& /*context*/,
                                         const InitializeShareGroupStateRequest& request) {
  return serve_share_state(broker, request);
}

ReadShareGroupStateResponse handle(Broker& broker, const RequestContext& /*context*/,
                                   const ReadShareGroupStateRequest& request) {
  return serve_share_state(broker, request);
}

WriteShareGroupStateResponse handle(Broker& broker, const RequestContext& /*context*/,
                                    const WriteShareGroupStateRequest& request) {
  return serve_share_state(broker, request);
}

DeleteShareGroupStateResponse handle(Broker& broker, const RequestContext& /*context*/,
                                     const DeleteShareGroupStateRequest& request) {
  return serve_share_state(broker, request);
}

ReadShareGroupStateSummaryResponse handle(Broker& broker, const RequestContext& /*context*/,
                                          const ReadShareGroupStateSummaryRequest& request) {
  return serve_share_state(broker, request);
}

}  // namespace klamm::broker
