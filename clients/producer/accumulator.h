// A queue of batches for each partition, the memory that they take, and when a batch is ready or overdue.
// Java's RecordAccumulator.
#pragma once

#include "clients/producer/producer_config.h"
#include "clients/producer/queues.h"

namespace klamm::clients {

class Accumulator {
 public:
  Accumulator(sim::Host& host, const ProducerConfig& config, ClusterMetadata& metadata);

  TopicQueues& topic(std::string_view name);
  PartitionQueue& partition(TopicQueues& topic, protocol::PartitionIndex index);
  // Every partition that was ever used.
  const std::vector<PartitionQueue*>& partitions() const { return partitions_; }
  // Those with a batch queued or in flight, by ordinal. Valid until a batch is added, or the next call.
  const std::vector<PartitionQueue*>& busy();

  // The last batch, if it has room.
  static ProducerBatch* open_batch(PartitionQueue& queue, const RecordContent& record);
  // What a new batch takes of buffer.memory, however little it comes to hold.
  size_t memory_for(const RecordContent& record) const;
  bool has_memory(size_t bytes) const { return bytes <= free_memory_; }
  // False if the time ran out or the producer was closed.
  bool await_memory(size_t bytes, sim::Instant deadline);
  // Adds an empty batch for the record. The memory must be there.
  ProducerBatch& start_batch(PartitionQueue& queue, const RecordContent& record);

  // When the first batch may go, which may be past. `hurry` overrides linger.ms.
  sim::Instant ready_at(const PartitionQueue& queue, bool hurry) const;
  bool backing_off(const ProducerBatch& batch) const;
  // librdkafka retries records, not batches: those that are due go together, unless they have sequence numbers.
  void regroup(PartitionQueue& queue);
  // Closes the first batch, and counts it as in flight.
  BatchPtr take(PartitionQueue& queue);
  // Puts back a batch that was in flight.
  void retry(const BatchPtr& batch, bool spends_attempt);
  // Puts back its pieces instead (KIP-126), and returns them.
  std::vector<BatchPtr> split(const BatchPtr& batch);
  // Takes a batch out of its queue or out of flight for good, and frees its memory.
  void release(ProducerBatch& batch);

  struct Overdue {
    std::vector<BatchPtr> batches;
    // librdkafka times each record by itself.
    std::vector<DeliveryPtr> records;
    sim::Instant next = sim::Instant{sim::forever};
  };
  // The batches are still to be released; the records have left theirs.
  Overdue find_overdue();
  // librdkafka looks for timeouts once a second.
  sim::Instant next_scan(sim::Instant from) const;

  void begin_flush() { ++flushes_; }
  void end_flush() { --flushes_; }
  void close();
  bool closed() const { return closed_; }

 private:
  BatchLimits limits(const TopicQueues& topic, size_t bytes) const;
  void mark_busy(PartitionQueue& queue);
  void put_back(const BatchPtr& batch);
  sim::Instant expiry(const ProducerBatch& batch) const;
  void find_overdue_records(PartitionQueue& queue, Overdue& overdue);

  sim::Host& host_;
  const ProducerConfig& config_;
  ClusterMetadata& metadata_;
  std::vector<std::unique_ptr<TopicQueues>> topics_;
  std::vector<PartitionQueue*> partitions_;
  std::vector<PartitionQueue*> busy_;
  size_t free_memory_;
  sim::Duration scan_phase_;
  int memory_waiters_ = 0;
  int flushes_ = 0;
  bool closed_ = false;
  sim::Signal memory_freed_;
};

}  // namespace klamm::clients
