// KIP-951: a broker that refuses a Produce or Fetch for not leading says who does.
#pragma once

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/replication/partition.h"

namespace klamm::broker {

template <class Response>
void hint_at_leader(const Broker& broker, const Partition& partition, typename Response::Partition& answer,
                    Response& response) {
  answer.current_leader = {partition.leader(), partition.leader_epoch()};
  const BrokerRegistration* leader = broker.cluster->image().alive_broker(partition.leader());
  auto& endpoints = response.node_endpoints;
  const auto is_leader = [&](const auto& endpoint) { return endpoint.node_id == leader->id; };
  if (leader && std::none_of(endpoints.begin(), endpoints.end(), is_leader)) {
    endpoints.push_back({leader->id, leader->host, leader->port});
  }
}

}  // namespace klamm::broker
