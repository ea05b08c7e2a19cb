#include "clients/producer/uniform_partitioner.h"

#include <algorithm>

#include "clients/producer/partitioner.h"

namespace klamm::clients {

protocol::PartitionIndex UniformPartitioner::partition(TopicQueues& topic) {
  appended(topic, 0);
  if (!topic.sticky_partition || static_cast<size_t>(*topic.sticky_partition) >= topic.metadata.partitions.size()) {
    topic.sticky_partition = draw(topic);
    topic.sticky_bytes = 0;
  }
  return *topic.sticky_partition;
}

void UniformPartitioner::appended(TopicQueues& topic, size_t bytes) {
  if (!topic.sticky_partition) return;
  topic.sticky_bytes += bytes;
  const size_t quota = std::max<size_t>(config_.batch_size, 1);
  // Moving on would leave a part of a batch lingering, so that waits, for up to as much again.
  const PartitionQueue* queue = topic.find(*topic.sticky_partition);
  const bool between_batches = !queue || queue->batches.empty() || queue->batches.back()->full();
  if (topic.sticky_bytes >= (between_batches ? quota : 2 * quota)) topic.sticky_partition.reset();
}

void UniformPartitioner::note_readiness(protocol::NodeId node, bool can_send) {
  if (config_.availability_timeout == 0s) return;
  Readiness& readiness = nodes_.try_emplace(node, Readiness{host_.now(), host_.now()}).first->second;
  readiness.wanted = host_.now();
  if (can_send) readiness.served = host_.now();
}

bool UniformPartitioner::is_slow(const PartitionQueue& queue) const {
  const auto found = nodes_.find(queue.leader());
  return !queue.batches.empty() && found != nodes_.end() &&
         found->second.wanted - found->second.served > config_.availability_timeout;
}

protocol::PartitionIndex UniformPartitioner::draw(const TopicQueues& topic) {
  // Java weighs queues only once it has used every partition.
  const auto used = std::ranges::count_if(topic.partitions, [](const auto& queue) { return queue != nullptr; });
  std::vector<const PartitionQueue*> candidates;
  size_t longest = 0;
  if (config_.adapts_to_load && static_cast<size_t>(used) >= topic.metadata.partitions.size()) {
    for (const auto& queue : topic.partitions) {
      if (!queue || queue->leader() == protocol::no_node || is_slow(*queue)) continue;
      candidates.push_back(queue.get());
      longest = std::max(longest, queue->batches.size());
    }
  }
  if (candidates.empty()) return available_partition(topic.metadata, host_.random().next());

  const auto weight = [&](const PartitionQueue* queue) { return longest + 1 - queue->batches.size(); };
  size_t total = 0;
  for (const PartitionQueue* queue : candidates) total += weight(queue);
  size_t ticket = host_.random().below(total);
  auto winner = candidates.begin();
  while (ticket >= weight(*winner)) ticket -= weight(*winner++);
  return (*winner)->index;
}

}  // namespace klamm::clients
