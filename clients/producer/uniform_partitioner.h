// The partitioner built into Java's producer from 3.3 (KIP-794). Keyless records stay on a partition for batch.size
// bytes, and the next is drawn with a bias against long queues.
#pragma once

#include <map>

#include "clients/producer/producer_config.h"
#include "clients/producer/queues.h"

namespace klamm::clients {

class UniformPartitioner {
 public:
  UniformPartitioner(sim::Host& host, const ProducerConfig& config) : host_(host), config_(config) {}

  protocol::PartitionIndex partition(TopicQueues& topic);
  // Counts bytes that went to that partition.
  void appended(TopicQueues& topic, size_t bytes);
  // The sender has a batch ready for the node. For partitioner.availability.timeout.ms.
  void note_readiness(protocol::NodeId node, bool can_send);

 private:
  struct Readiness {
    sim::Instant wanted;
    sim::Instant served;
  };

  protocol::PartitionIndex draw(const TopicQueues& topic);
  bool is_slow(const PartitionQueue& queue) const;

  sim::Host& host_;
  const ProducerConfig& config_;
  std::map<protocol::NodeId, Readiness> nodes_;
};

}  // namespace klamm::clients
