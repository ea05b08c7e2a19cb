// The producer's own fiber: sends ready batches and reads the answers.
// What may leave, and what an error or an expiry leads to, is up to JavaSender or LibrdkafkaSender.
#pragma once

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
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  virtual ~Sender() = default;

  // Returns once the accumulator is closed and all is done.
  virtual void run() = 0;

 protected:
  static constexpr sim::Instant never{sim::forever};

  explicit Sender(ProducerCore& core);

  // Takes the batches of the next request to a node that is ready.
  virtual std::vector<BatchPtr> drain(protocol::NodeId node) = 0;
  // Sets that request's version and timeout.
  virtual void limit(SendOptions& options, const ProducerBatch& first) const = 0;
  virtual void complete(const BatchPtr& batch, const BatchAnswer& answer) = 0;

  // When to look again: now, if anything was sent.
  sim::Instant send_ready_batches();
  sim::Duration time_to(sim::Instant moment) const { return moment >= never ? sim::forever : moment - host_.now(); }
  void note_retry(const ProducerBatch& batch, protocol::ErrorCode error);
  void succeed(ProducerBatch& batch, const BatchAnswer& answer);
  void fail(ProducerBatch& batch, SendFailure failure, const ClientError& error);

  ProducerCore& core_;
  sim::Host& host_;
  const ProducerConfig& config_;
  CoordinatorClient coordinator_client_;
  // Their batches may have expired meanwhile.
  size_t requests_in_flight_ = 0;

 private:
  void transmit(protocol::NodeId node, std::vector<BatchPtr> batches);
  void handle_response(const ClientResponse& response, const std::vector<BatchPtr>& batches);
  BatchAnswer read_answer(const protocol::ProduceResponse& response, const ProducerBatch& batch);

  std::vector<const Node*> ready_nodes_;
};

}  // namespace klamm::clients
