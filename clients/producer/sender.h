// The producer's own fiber: sends ready batches, expires overdue ones, and acts on the answers. Java's Sender.
#pragma once

#include <map>

#include "clients/producer/coordinator_client.h"
#include "clients/producer/uniform_partitioner.h"

namespace klamm::protocol {
struct ProduceResponse;
}

namespace klamm::clients {

// What the application's calls and the sender share.
struct ProducerCore {
  ProducerCore(sim::Host& owner, const ClientConfig& client_config);

  sim::Host& host;
  const ProducerConfig config;
  ClusterMetadata metadata;
  NetworkClient network;
  Deliveries deliveries;
  Accumulator accumulator;
  UniformPartitioner uniform_partitioner;
  TransactionManager transactions;
};

class Sender {
 public:
  explicit Sender(ProducerCore& core);

  // Returns once the accumulator is closed and all is done.
  void run();

 private:
  void run_once();
  bool has_work();
  // When to look again: now, if anything was sent.
  sim::Instant send_ready_batches();
  std::vector<BatchPtr> drain(protocol::NodeId node);
  void transmit(protocol::NodeId node, std::vector<BatchPtr> batches);
  // When the next is due: now, if any was.
  sim::Instant expire_batches();
  void abort_batches(const ClientError& error, bool numbered_too);

  void handle_response(const ClientResponse& response, const std::vector<BatchPtr>& batches);
  BatchAnswer read_answer(const protocol::ProduceResponse& response, const ProducerBatch& batch);
  void complete(const BatchPtr& batch, const BatchAnswer& answer);
  void handle_error(const BatchPtr& batch, const BatchAnswer& answer);
  void succeed(ProducerBatch& batch, const BatchAnswer& answer);
  void fail(ProducerBatch& batch, SendFailure failure, const ClientError& error);

  ProducerCore& core_;
  sim::Host& host_;
  const ProducerConfig& config_;
  CoordinatorClient coordinator_client_;
  // With one request in flight, order is promised, so a partition must not have batches out to two brokers.
  bool mutes_partitions_;
  // Their batches may have expired meanwhile.
  size_t requests_in_flight_ = 0;
  std::vector<const Node*> ready_nodes_;
  // The ordinal of the partition at which each node's last drain was cut short.
  std::map<protocol::NodeId, size_t> drain_starts_;
};

}  // namespace klamm::clients
