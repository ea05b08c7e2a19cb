// Elections that no failure forces: those that an operator asks for, and the periodic ones.
#include <map>

#include "broker/controller/decisions.h"
#include "protocol/error_reply.h"
#include "protocol/events/controller.h"
#include "protocol/messages/elect_leaders.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;

constexpr int8_t preferred_election = 0;
constexpr int8_t unclean_election = 1;

ErrorCode elect(ClusterState& state, const TopicImage& topic, PartitionIndex index, ElectionType type) {
  const PartitionState* partition = topic.partition(index);
  if (!partition) return ErrorCode::unknown_topic_or_partition;
  const bool wants_preferred = type == ElectionType::preferred;
  if (wants_preferred ? partition->leader == partition->replicas.front() : partition->leader != no_leader) {
    return ErrorCode::election_not_needed;
  }
  ElectionPolicy policy = state.policy_for(topic);
  if (type == ElectionType::unclean && policy.type != type) {
    const std::string name = protocol::events::partition_name(state.config().cluster_id, topic.name, index);
    state.host().emit(protocol::events::UncleanElectionAsked{state.host().intern(name)});
  }
  policy.type = type;
  if (state.update(topic, index, *partition, policy)) return ErrorCode::none;
  return wants_preferred ? ErrorCode::preferred_leader_not_available : ErrorCode::eligible_leaders_not_available;
}

// ZooKeeper's controller leaves a broker alone that leads nearly all it should, and all during a reassignment.
Replicas brokers_short_of_leaderships(const ClusterState& state) {
  struct Share {
    int64_t preferred = 0;
    int64_t missing = 0;
  };
  const bool is_zookeeper = state.has(protocol::Rule::zookeeper);
  std::map<NodeId, Share> shares;
  for (const auto& [name, topic] : state.image().topics()) {
    for (const PartitionState& partition : topic.partitions) {
      if (is_zookeeper && partition.is_reassigning()) return {};
      Share& share = shares[partition.replicas.front()];
      ++share.preferred;
      if (partition.leader != partition.replicas.front()) ++share.missing;
    }
  }
  const int64_t tolerated =
      is_zookeeper ? state.config().settings.integer("leader.imbalance.per.broker.percentage") : 0;
  Replicas brokers;
  for (const auto& [id, share] : shares) {
    if (share.missing * 100 > share.preferred * tolerated) brokers.push_back(id);
  }
  return brokers;
}

}  // namespace

protocol::ElectLeadersResponse decide(ClusterState& state, const protocol::ElectLeadersRequest& request) {
  if (request.election_type != preferred_election && request.election_type != unclean_election) {
    return protocol::error_response(request, ErrorCode::invalid_request);
  }
  const ElectionType type =
      request.election_type == preferred_election ? ElectionType::preferred : ElectionType::unclean;
  protocol::ElectLeadersResponse response;
  if (!request.topic_partitions) {
    for (const auto& [name, topic] : state.image().topics()) {
      auto& answered = response.replica_election_results.emplace_back();
      answered.topic = name;
      for (PartitionIndex index = 0; topic.partition(index); ++index) {
        const ErrorCode error = elect(state, topic, index, type);
        if (error != ErrorCode::election_not_needed) answered.partition_result.push_back({index, error, std::nullopt});
      }
    }
    return response;
  }
  for (const auto& asked : *request.topic_partitions) {
    auto& answered = response.replica_election_results.emplace_back();
    answered.topic = asked.topic;
    const TopicImage* topic = state.image().topic(asked.topic);
    for (const PartitionIndex index : asked.partitions) {
      const ErrorCode error = topic ? elect(state, *topic, index, type) : ErrorCode::unknown_topic_or_partition;
      answered.partition_result.push_back({index, error, std::nullopt});
    }
  }
  return response;
}

void balance_leaders(ClusterState& state) {
  const Replicas brokers = brokers_short_of_leaderships(state);
  for (const auto& [name, topic] : state.image().topics()) {
    for (PartitionIndex index = 0; const PartitionState* partition = topic.partition(index); ++index) {
      if (contains(brokers, partition->replicas.front())) elect(state, topic, index, ElectionType::preferred);
    }
  }
}

void elect_unclean_leaders(ClusterState& state) {
  for (const auto& [name, topic] : state.image().topics()) {
    if (state.policy_for(topic).type != ElectionType::unclean) continue;
    for (PartitionIndex index = 0; topic.partition(index); ++index) elect(state, topic, index, ElectionType::unclean);
  }
}

}  // namespace klamm::broker
