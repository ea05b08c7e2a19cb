// KIP-951: a broker that refuses a Produce or Fetch for not leading says who does.
#pragma once

#include <algorithm>

#include "broker/metadata/image.h"

namespace klamm::broker {

// `topic` may be null.
template <class Response>
void hint_at_leader(const MetadataImage& image, const TopicImage* topic, PartitionIndex index,
                    typename Response::Partition& answer, Response& response) {
  const PartitionState* state = topic ? topic->partition(index) : nullptr;
  if (!state) return;
  answer.current_leader = {state->leader, state->leader_epoch};
  const BrokerRegistration* leader = image.alive_broker(state->leader);
  auto& endpoints = response.node_endpoints;
  const auto is_leader = [&](const auto& endpoint) { return endpoint.node_id == leader->id; };
  if (leader && std::none_of(endpoints.begin(), endpoints.end(), is_leader)) {
    endpoints.push_back({leader->id, leader->host, leader->port, leader->rack});
  }
}

}  // namespace klamm::broker
