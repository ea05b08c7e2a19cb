// Java's Sender: one loop for batches and for the coordinator, with recovery from gaps partition by partition.
#pragma once

#include <map>

#include "clients/producer/sender.h"

namespace klamm::clients {

class JavaSender final : public Sender {
 public:
  explicit JavaSender(ProducerCore& core);

  void run() override;

 private:
  std::vector<BatchPtr> drain(protocol::NodeId node) override;
  void limit(SendOptions& options, const ProducerBatch& first) const override;
  void complete(const BatchPtr& batch, const BatchAnswer& answer) override;

  void run_once();
  bool has_work();
  // When the next is due: now, if any was.
  sim::Instant expire_batches();
  void abort_batches(const ClientError& error, bool numbered_too);
  void handle_error(const BatchPtr& batch, const BatchAnswer& answer);

  // With one request in flight, order is promised, so a partition must not have batches out to two brokers.
  bool mutes_partitions_;
  // The ordinal of the partition at which each node's last drain was cut short.
  std::map<protocol::NodeId, size_t> drain_starts_;
};

}  // namespace klamm::clients
