// Which partition a record goes to, if it names none.
#pragma once

#include <memory>
#include <string_view>

#include "clients/common/cluster_metadata.h"
#include "clients/producer/record.h"

namespace klamm::clients {

// Derive from it for a partitioner of your own. Each serves one producer.
class Partitioner {
 public:
  virtual ~Partitioner() = default;

  // The topic has at least one partition.
  virtual protocol::PartitionIndex partition(const ProducerRecord& record, const TopicMetadata& topic,
                                             sim::Host& host) = 0;
  // The record would start a new batch in `chosen`. Returning true has `partition` asked once more (KIP-480).
  virtual bool reconsider(protocol::PartitionIndex /*chosen*/, const TopicMetadata& /*topic*/, sim::Host& /*host*/) {
    return false;
  }
};

// Java's hash of a key, made positive.
uint32_t murmur2(std::string_view key);

// Java before 2.4: keys by murmur2, other records round robin.
std::shared_ptr<Partitioner> murmur2_partitioner();
// Java from 2.4 to 3.2: keys by murmur2, other records stay on a partition for a batch.
std::shared_ptr<Partitioner> sticky_partitioner();
// Every record in turn, whatever its key.
std::shared_ptr<Partitioner> round_robin_partitioner();
// librdkafka's default: keys by CRC-32, other records stay on a random partition for 10 ms.
std::shared_ptr<Partitioner> crc32_partitioner();

// What partitioner.class or librdkafka's `partitioner` names, else the release's default. Null for the built-in one of
// KIP-794, which is part of the producer.
std::shared_ptr<Partitioner> configured_partitioner(const ClientConfig& config);

// The partition with a leader that `number` picks, or any if none has one.
protocol::PartitionIndex available_partition(const TopicMetadata& topic, uint64_t number);

}  // namespace klamm::clients
