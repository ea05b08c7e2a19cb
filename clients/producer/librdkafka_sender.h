// librdkafka's broker threads and its idempotence. Whatever may have left a gap in one partition's sequence numbers
// stops all partitions, until a new epoch numbers each of them from 0. In a transaction that takes an abort.
#pragma once

#include "clients/producer/sender.h"

namespace klamm::clients {

class LibrdkafkaSender final : public Sender {
 public:
  explicit LibrdkafkaSender(ProducerCore& core) : Sender(core), coordinator_turn_(core.host) {}

  void run() override;

 private:
  std::vector<BatchPtr> drain(protocol::NodeId node) override;
  void limit(SendOptions& options, const ProducerBatch& first) const override;
  void complete(const BatchPtr& batch, const BatchAnswer& answer) override;

  void serve_coordinator();
  void run_once();
  bool may_send(const PartitionQueue& queue) const;
  void number_first(PartitionQueue& queue);
  // Each says when to look again.
  sim::Instant expire_records();
  sim::Instant look_for_leaders();
  void purge();

  void acknowledge(ProducerBatch& batch, const BatchAnswer& answer);
  // Whether the batch goes again, under the new epoch.
  bool handle_sequence_error(const ProducerBatch& batch, protocol::ErrorCode error);
  void retry(const BatchPtr& batch, protocol::ErrorCode error, bool spends_attempt);

  sim::Signal coordinator_turn_;
  sim::Instant next_leader_query_ = never;
  // Lets the partitions take turns.
  size_t drains_ = 0;
};

}  // namespace klamm::clients
