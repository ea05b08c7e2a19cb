// What brokers ask of the controller while they run: ISR changes, replicas' directories and producer ids.
#include <algorithm>

#include "broker/controller/decisions.h"
#include "protocol/error_reply.h"
#include "protocol/messages/allocate_producer_ids.h"
#include "protocol/messages/alter_partition.h"
#include "protocol/messages/assign_replicas_to_dirs.h"

namespace klamm::broker {
namespace {

using protocol::AlterPartitionRequest;
using protocol::AlterPartitionResponse;
using protocol::ErrorCode;
using protocol::Rule;

constexpr int32_t producer_id_block_size = 1000;

Replicas proposed_isr(const AlterPartitionRequest::Partition& proposal) {
  Replicas isr = proposal.new_isr;
  for (const auto& member : proposal.new_isr_with_epochs) isr.push_back(member.broker_id);
  return isr;
}

ErrorCode check_proposal(NodeId sender, const PartitionState& partition,
                         const AlterPartitionRequest::Partition& proposal, const Replicas& isr) {
  if (proposal.leader_epoch > partition.leader_epoch || proposal.partition_epoch > partition.partition_epoch) {
    return ErrorCode::not_controller;
  }
  if (proposal.leader_epoch < partition.leader_epoch) return ErrorCode::fenced_leader_epoch;
  if (sender != partition.leader) return ErrorCode::invalid_request;
  if (proposal.partition_epoch < partition.partition_epoch) return ErrorCode::invalid_update_version;
  const bool are_distinct_replicas = without(partition.replicas, isr).size() + isr.size() == partition.replicas.size();
  return are_distinct_replicas && contains(isr, sender) ? ErrorCode::none : ErrorCode::invalid_request;
}

bool are_eligible(const ClusterState& state, NodeId leader, const AlterPartitionRequest::Partition& proposal,
                  const Replicas& isr) {
  if (!state.has(Rule::controller_approves_isr)) return true;
  const auto is_active = [&](NodeId id) { return id == leader || state.image().is_active(id); };
  const auto is_same_process = [&](const AlterPartitionRequest::BrokerState& member) {
    return member.broker_epoch == no_broker_epoch || state.is_current(member.broker_id, member.broker_epoch);
  };
  const auto& members = proposal.new_isr_with_epochs;
  return std::all_of(isr.begin(), isr.end(), is_active) &&
         (!state.has(Rule::isr_checks_broker_epoch) || std::all_of(members.begin(), members.end(), is_same_process));
}

ErrorCode alter_isr(ClusterState& state, NodeId sender, const TopicImage& topic,
                    const AlterPartitionRequest::Partition& proposal, const ElectionPolicy& policy) {
  const PartitionState* partition = topic.partition(proposal.partition_index);
  if (!partition) return ErrorCode::unknown_topic_or_partition;
  Replicas isr = proposed_isr(proposal);
  if (const ErrorCode error = check_proposal(sender, *partition, proposal, isr); error != ErrorCode::none) return error;
  if (!are_eligible(state, sender, proposal, isr)) return ErrorCode::ineligible_replica;
  PartitionState wanted = *partition;
  wanted.isr = std::move(isr);
  state.update(topic, proposal.partition_index, std::move(wanted), policy);
  // The change may have finished a reassignment that removes the sender.
  return partition->leader == sender ? ErrorCode::none : ErrorCode::new_leader_elected;
}

ErrorCode assign_directory(ClusterState& state, NodeId broker, const TopicImage& topic, PartitionIndex index,
                           const Uuid& directory) {
  const PartitionState* partition = topic.partition(index);
  if (!partition) return ErrorCode::unknown_topic_or_partition;
  const auto place = std::find(partition->replicas.begin(), partition->replicas.end(), broker);
  if (place == partition->replicas.end()) return ErrorCode::not_leader_or_follower;
  PartitionState wanted = *partition;
  wanted.directories[place - partition->replicas.begin()] = directory;
  if (!state.image().broker(broker)->has_online_directory(directory)) std::erase(wanted.isr, broker);
  state.update(topic, index, std::move(wanted), state.policy_for(topic));
  return ErrorCode::none;
}

}  // namespace

AlterPartitionResponse decide(ClusterState& state, const AlterPartitionRequest& request) {
  if (!state.is_current(request.broker_id, request.broker_epoch)) {
    return protocol::error_response(request, ErrorCode::stale_broker_epoch);
  }
  AlterPartitionResponse response;
  for (const auto& asked : request.topics) {
    auto& answered = response.topics.emplace_back();
    answered.topic_id = asked.topic_id;
    const TopicImage* topic = state.image().topic(asked.topic_id);
    ElectionPolicy policy = topic ? state.policy_for(*topic) : ElectionPolicy{};
    // Under ZooKeeper only the controller's own changes to an ISR raise the leader epoch.
    if (state.has(Rule::zookeeper)) policy.shrink_bumps_leader_epoch = false;
    for (const auto& proposal : asked.partitions) {
      auto& result = answered.partitions.emplace_back();
      result.partition_index = proposal.partition_index;
      result.error_code =
          topic ? alter_isr(state, request.broker_id, *topic, proposal, policy) : ErrorCode::unknown_topic_id;
      if (result.error_code != ErrorCode::none) continue;
      const PartitionState& partition = topic->partitions[proposal.partition_index];
      result.leader_id = partition.leader;
      result.leader_epoch = partition.leader_epoch;
      result.isr = partition.isr;
      result.partition_epoch = partition.partition_epoch;
    }
  }
  return response;
}

protocol::AssignReplicasToDirsResponse decide(ClusterState& state,
                                              const protocol::AssignReplicasToDirsRequest& request) {
  if (!state.is_current(request.broker_id, request.broker_epoch)) {
    return protocol::error_response(request, ErrorCode::stale_broker_epoch);
  }
  protocol::AssignReplicasToDirsResponse response;
  for (const auto& directory : request.directories) {
    auto& answered_directory = response.directories.emplace_back();
    answered_directory.id = directory.id;
    for (const auto& asked : directory.topics) {
      auto& answered = answered_directory.topics.emplace_back();
      answered.topic_id = asked.topic_id;
      const TopicImage* topic = state.image().topic(asked.topic_id);
      for (const auto& [index] : asked.partitions) {
        answered.partitions.push_back(
            {index, topic ? assign_directory(state, request.broker_id, *topic, index, directory.id)
                          : ErrorCode::unknown_topic_id});
      }
    }
  }
  return response;
}

protocol::AllocateProducerIdsResponse decide(ClusterState& state, const protocol::AllocateProducerIdsRequest& request) {
  if (!state.is_current(request.broker_id, request.broker_epoch)) return {.error_code = ErrorCode::stale_broker_epoch};
  const protocol::ProducerId first = state.image().next_producer_id();
  state.write(ProducerIdsRecord{protocol::ProducerId::of(first.value() + producer_id_block_size)});
  return {.producer_id_start = first, .producer_id_len = producer_id_block_size};
}

}  // namespace klamm::broker
