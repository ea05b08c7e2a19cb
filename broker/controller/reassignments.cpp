// Moving partitions between brokers (KIP-455). The old and new replicas coexist until all new ones are in the ISR.
#include "broker/controller/decisions.h"
#include "broker/controller/placement.h"
#include "protocol/messages/alter_partition_reassignments.h"
#include "protocol/messages/list_partition_reassignments.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;

Replicas joined(Replicas first, const Replicas& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::optional<Refusal> start_reassignment(ClusterState& state, const TopicImage& topic, PartitionIndex index,
                                          const Replicas& target, bool may_change_factor) {
  if (auto refusal = check_assignment(state.image(), target)) return refusal;
  PartitionState wanted = topic.partitions[index];
  if (!may_change_factor && target.size() != wanted.replicas.size() - wanted.adding.size()) {
    return Refusal{ErrorCode::invalid_replication_factor, "the request does not allow another number of replicas"};
  }
  wanted.adding = joined(wanted.adding, without(target, wanted.replicas));
  wanted.removing = without(wanted.replicas, target);
  set_replicas(wanted, joined(target, wanted.removing));
  state.fill_directories(wanted);
  ElectionPolicy policy = state.policy_for(topic);
  policy.type = ElectionType::online;
  state.update(topic, index, std::move(wanted), policy);
  return std::nullopt;
}

std::optional<Refusal> cancel_reassignment(ClusterState& state, const TopicImage& topic, PartitionIndex index) {
  PartitionState wanted = topic.partitions[index];
  if (!wanted.is_reassigning()) return Refusal{ErrorCode::no_reassignment_in_progress, "there is nothing to cancel"};
  const ElectionPolicy policy = state.policy_for(topic);
  set_replicas(wanted, without(wanted.replicas, wanted.adding));
  wanted.isr = without(wanted.isr, wanted.adding);
  wanted.adding.clear();
  wanted.removing.clear();
  if (wanted.isr.empty()) {
    if (policy.type != ElectionType::unclean) {
      return Refusal{ErrorCode::invalid_replica_assignment, "none of the old replicas is in sync"};
    }
    wanted.isr = {wanted.replicas.front()};
  }
  state.update(topic, index, std::move(wanted), policy);
  return std::nullopt;
}

void list_if_reassigning(const TopicImage& topic, PartitionIndex index,
                         protocol::ListPartitionReassignmentsResponse& response) {
  const PartitionState* partition = topic.partition(index);
  if (!partition || !partition->is_reassigning()) return;
  if (response.topics.empty() || response.topics.back().name != topic.name) {
    response.topics.emplace_back().name = topic.name;
  }
  response.topics.back().partitions.push_back({index, partition->replicas, partition->adding, partition->removing});
}

}  // namespace

protocol::AlterPartitionReassignmentsResponse decide(ClusterState& state,
                                                     const protocol::AlterPartitionReassignmentsRequest& request) {
  protocol::AlterPartitionReassignmentsResponse response;
  response.allow_replication_factor_change = request.allow_replication_factor_change;
  for (const auto& asked : request.topics) {
    auto& answered = response.responses.emplace_back();
    answered.name = asked.name;
    const TopicImage* topic = state.image().topic(asked.name);
    for (const auto& [index, target] : asked.partitions) {
      auto& result = answered.partitions.emplace_back();
      result.partition_index = index;
      std::optional<Refusal> refusal;
      if (!topic || !topic->partition(index)) {
        refusal = unknown_partition(asked.name, index);
      } else if (target) {
        refusal = start_reassignment(state, *topic, index, *target, request.allow_replication_factor_change);
      } else {
        refusal = cancel_reassignment(state, *topic, index);
      }
      if (refusal) refusal->write_to(result);
    }
  }
  return response;
}

protocol::ListPartitionReassignmentsResponse decide(ClusterState& state,
                                                    const protocol::ListPartitionReassignmentsRequest& request) {
  protocol::ListPartitionReassignmentsResponse response;
  if (!request.topics) {
    for (const auto& [name, topic] : state.image().topics()) {
      for (PartitionIndex index = 0; topic.partition(index); ++index) list_if_reassigning(topic, index, response);
    }
    return response;
  }
  for (const auto& asked : *request.topics) {
    const TopicImage* topic = state.image().topic(asked.name);
    if (!topic) continue;
    for (const PartitionIndex index : asked.partition_indexes) list_if_reassigning(*topic, index, response);
  }
  return response;
}

}  // namespace klamm::broker
