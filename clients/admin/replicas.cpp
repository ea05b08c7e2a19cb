// The admin client's calls that move replicas and leadership.
#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/alter_partition_reassignments.h"
#include "protocol/messages/alter_replica_log_dirs.h"
#include "protocol/messages/elect_leaders.h"

namespace klamm::clients {

using protocol::ErrorCode;

void Admin::reassign(const protocol::TopicPartition& partition, const Replicas& replicas) {
  const protocol::AlterPartitionReassignmentsRequest request{
      .topics = {{partition.topic, {{partition.partition, replicas}}}}};
  session_->keep_trying([&]() -> Attempt {
    const auto response = session_->call_any(request);
    if (!response) return unanswered;
    if (response->error_code != ErrorCode::none) return {response->error_code, response->error_message};
    return first_error(response->responses.at(0).partitions);
  });
}

void Admin::move_to_directory(const protocol::TopicPartition& partition, protocol::NodeId broker,
                              const std::string& path) {
  const protocol::AlterReplicaLogDirsRequest request{.dirs = {{path, {{partition.topic, {partition.partition}}}}}};
  session_->keep_trying([&] {
    sim::Address address;
    if (Attempt found = session_->find_broker(broker, address); found.error != ErrorCode::none) return found;
    const auto response = session_->call(address, request);
    return response ? first_error(response->results.at(0).partitions) : unanswered;
  });
}

void Admin::elect_preferred(const std::vector<protocol::TopicPartition>& partitions) {
  protocol::ElectLeadersRequest request;
  for (const auto& [topic, index] : partitions) {
    auto& topics = request.topic_partitions ? *request.topic_partitions : request.topic_partitions.emplace();
    if (topics.empty() || topics.back().topic != topic) topics.push_back({topic});
    topics.back().partitions.push_back(index);
  }
  session_->keep_trying([&]() -> Attempt {
    auto response = session_->call_any(request);
    if (!response) return unanswered;
    for (auto& topic : response->replica_election_results) {
      std::erase_if(topic.partition_result, [](const auto& result) {
        return result.error_code == ErrorCode::election_not_needed ||
               result.error_code == ErrorCode::preferred_leader_not_available;
      });
      if (Attempt failed = first_error(topic.partition_result); failed.error != ErrorCode::none) return failed;
    }
    return {response->error_code};
  });
}

}  // namespace klamm::clients
