// The way from `send` into a batch: metadata, size, partition and memory.
// Java makes the caller wait for what is missing. librdkafka keeps the record aside, or refuses it.
#pragma once

#include "clients/producer/partitioner.h"
#include "clients/producer/sender.h"

namespace klamm::clients {

class Intake {
 public:
  // A null partitioner means the built-in one.
  Intake(ProducerCore& core, std::shared_ptr<Partitioner> partitioner);

  SendFuture send(ProducerRecord record, SendCallback callback);
  // Throws ClientError.
  int32_t partition_count(std::string_view topic);
  // Blocks for one answer about topics that are new to the producer, and leaves out those that do not exist. Empty
  // without Rule::offsets_sent_by_topic_id. Throws ClientError.
  TopicIds topic_ids(const std::vector<PartitionOffset>& offsets);
  // Blocks until no record waits for its topic's metadata, or until the deadline.
  void await_placement(sim::Instant deadline);

 private:
  struct Refusal {
    SendFailure failure;
    ClientError error;
  };
  using Outcome = std::optional<Refusal>;

  // librdkafka's records of a topic that it does not know yet.
  struct Unplaced {
    TopicQueues& topic;
    std::deque<std::pair<ProducerRecord, DeliveryPtr>> records;
  };

  Outcome check_state() const;
  Outcome admit_blocking(TopicQueues& topic, const ProducerRecord& record, const DeliveryPtr& delivery);
  Outcome await_metadata(TopicMetadata& topic, protocol::PartitionIndex needed, sim::Instant deadline);
  Outcome place(TopicQueues& topic, const ProducerRecord& record, const DeliveryPtr& delivery, sim::Instant deadline);
  PartitionQueue* choose_partition(TopicQueues& topic, const ProducerRecord& record);
  bool is_uniform(const ProducerRecord& record) const;
  void refuse(Delivery& delivery, const Refusal& refusal);

  Outcome admit_or_set_aside(TopicQueues& topic, ProducerRecord& record, const DeliveryPtr& delivery);
  void watch_unplaced();
  // When to look again.
  sim::Instant serve(Unplaced& unplaced);

  ProducerCore& core_;
  sim::Host& host_;
  const ProducerConfig& config_;
  std::shared_ptr<Partitioner> partitioner_;
  std::deque<Unplaced> unplaced_;
  sim::Signal placed_;
  sim::Task unplaced_watcher_;
};

}  // namespace klamm::clients
