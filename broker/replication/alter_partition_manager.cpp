#include "broker/replication/alter_partition_manager.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/metadata/controller_channel.h"
#include "broker/replication/partition.h"

namespace klamm::broker {
namespace {

using protocol::AlterPartitionRequest;
using protocol::AlterPartitionResponse;

constexpr sim::Duration retry_backoff = 50ms;

const AlterPartitionResponse::Partition* find_answer(const AlterPartitionResponse& response,
                                                     const Partition& partition) {
  for (const auto& topic : response.topics) {
    if (topic.topic_id != partition.topic().id) continue;
    for (const auto& answer : topic.partitions) {
      if (answer.partition_index == partition.index()) return &answer;
    }
  }
  return nullptr;
}

}  // namespace

void AlterPartitionManager::submit(Partition& partition) {
  if (std::find(unsent_.begin(), unsent_.end(), &partition) == unsent_.end()) unsent_.push_back(&partition);
  if (!sender_.running()) sender_ = broker_.host.spawn([this] { run(); });
  submitted_.notify();
}

void AlterPartitionManager::run() {
  ControllerChannel controller{broker_.host, *broker_.cluster};
  while (true) {
    while (unsent_.empty()) submitted_.wait();
    broker_.host.note_change();
    if (send(controller)) broker_.host.sleep(retry_backoff, sim::TimerKind::background);
  }
}

bool AlterPartitionManager::send(ControllerChannel& controller) {
  std::vector<Partition*> partitions = std::exchange(unsent_, {});
  std::erase_if(partitions, [](const Partition* partition) { return !partition->proposal(); });
  if (partitions.empty()) return false;

  AlterPartitionRequest request{.broker_id = broker_.id(), .broker_epoch = broker_.cluster->broker_epoch()};
  for (const Partition* partition : partitions) {
    const Uuid& topic_id = partition->topic().id;
    if (request.topics.empty() || request.topics.back().topic_id != topic_id) request.topics.push_back({topic_id});
    request.topics.back().partitions.push_back(*partition->proposal());
  }

  const std::optional<AlterPartitionResponse> response = controller.call(request);
  const bool answered = response && response->error_code == ErrorCode::none;
  bool retries = false;
  auto next = partitions.begin();
  for (const auto& topic : request.topics) {
    for (const auto& sent : topic.partitions) {
      Partition& partition = **next++;
      const auto* answer = answered ? find_answer(*response, partition) : nullptr;
      if (answer && !partition.on_proposal_answered(sent, *answer)) continue;
      submit(partition);
      retries = true;
    }
  }
  return retries;
}

}  // namespace klamm::broker
