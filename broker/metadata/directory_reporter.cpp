#include "broker/metadata/directory_reporter.h"

#include "broker/metadata/controller_channel.h"
#include "protocol/messages/assign_replicas_to_dirs.h"

namespace klamm::broker {
namespace {

constexpr sim::Duration assignment_retry_backoff = 100ms;

}  // namespace

void DirectoryReporter::assign(const Uuid& topic_id, PartitionIndex partition, const Uuid& directory) {
  unsent_.insert_or_assign({topic_id, partition}, directory);
  if (!task_.running()) task_ = host_.spawn([this] { send_assignments(); });
}

void DirectoryReporter::send_assignments() {
  ControllerChannel channel{host_, link_};
  while (!unsent_.empty()) {
    Assignments sent = std::exchange(unsent_, {});
    protocol::AssignReplicasToDirsRequest request;
    request.broker_id = config_.node_id;
    request.broker_epoch = link_.broker_epoch();
    std::map<Uuid, std::vector<protocol::AssignReplicasToDirsRequest::Topic>> by_directory;
    for (const auto& [replica, directory] : sent) {
      auto& topics = by_directory[directory];
      if (topics.empty() || topics.back().topic_id != replica.first) topics.push_back({replica.first, {}});
      topics.back().partitions.push_back({replica.second});
    }
    for (auto& [directory, topics] : by_directory) request.directories.push_back({directory, std::move(topics)});

    const auto response = channel.call(request);
    if (response && response->error_code == protocol::ErrorCode::none) continue;
    unsent_.merge(sent);  // keeps those that have come since
    host_.sleep(assignment_retry_backoff);
  }
}

}  // namespace klamm::broker
