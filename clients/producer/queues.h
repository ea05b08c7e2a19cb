// All that a producer keeps for one topic and for one partition. Each stays at its address for good.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "clients/common/cluster_metadata.h"
#include "clients/producer/sequences.h"

namespace klamm::clients {

struct TopicQueues;

// How far a partition is on its way into the open transaction.
enum class Enrolment : uint8_t { none, wanted, requested, added };

struct PartitionQueue {
  protocol::NodeId leader() const;
  protocol::LeaderEpoch leader_epoch() const;

  TopicQueues& topic;
  protocol::PartitionIndex index;
  sim::Name name;
  // Counts the producer's partitions in order of first use.
  size_t ordinal;
  std::deque<BatchPtr> batches;
  std::vector<BatchPtr> in_flight;
  // Sends nothing until its request is answered.
  bool muted = false;
  Sequences sequences;
  Enrolment enrolment = Enrolment::none;
};

struct TopicQueues {
  PartitionQueue* find(protocol::PartitionIndex index) const {
    return static_cast<size_t>(index) < partitions.size() ? partitions[index].get() : nullptr;
  }

  TopicMetadata& metadata;
  sim::Name name;
  // Null until first used.
  std::vector<std::unique_ptr<PartitionQueue>> partitions;
  // Java starts from no gain, and learns slowly from each batch that it closes.
  double compression_ratio = 1;
  // Where the built-in partitioner sends keyless records, and how much it has sent there.
  std::optional<protocol::PartitionIndex> sticky_partition;
  size_t sticky_bytes = 0;
};

inline protocol::NodeId PartitionQueue::leader() const { return topic.metadata.leader_of(index); }

inline protocol::LeaderEpoch PartitionQueue::leader_epoch() const {
  const auto& known = topic.metadata.partitions;
  return static_cast<size_t>(index) < known.size() ? known[index].leader_epoch : protocol::no_leader_epoch;
}

}  // namespace klamm::clients
