// Sends a producer's requests for an id and about its transaction, one at a time. Java's sender does nothing
// else meanwhile but read responses. librdkafka has a thread and a connection for them.
#pragma once

#include "clients/common/network_client.h"
#include "clients/producer/transaction_manager.h"

namespace klamm::clients {

class CoordinatorClient {
 public:
  CoordinatorClient(sim::Host& host, const ProducerConfig& config, NetworkClient& network,
                    TransactionManager& transactions);

  // Blocks for one attempt, which settles the request or queues it again.
  void serve(CoordinatorRequest request);

 private:
  std::optional<Node>* coordinator_for(const CoordinatorRequest& request);
  std::optional<Node> any_ready_node();
  bool await_ready(const Node& node);
  void back_off();
  template <class Request>
  std::optional<typename Request::Response> call(const Node& node, const Request& message,
                                                 int16_t max_version = INT16_MAX);

  // Each gives the request's error. A broken connection is NETWORK_EXCEPTION.
  protocol::ErrorCode find_coordinator(const CoordinatorRequest& request, std::optional<Node>& coordinator);
  protocol::ErrorCode exchange(const Node& node, const CoordinatorRequest& request);
  protocol::ErrorCode init_producer_id(const Node& node, const CoordinatorRequest& request);
  protocol::ErrorCode add_partitions(const Node& node);
  protocol::ErrorCode add_offsets(const Node& node, const CoordinatorRequest& request);
  protocol::ErrorCode commit_offsets(const Node& node, const CoordinatorRequest& request);
  protocol::ErrorCode end_transaction(const Node& node, const CoordinatorRequest& request);

  bool is_retried(const CoordinatorRequest& request, protocol::ErrorCode error) const;
  sim::Duration backoff_after(const CoordinatorRequest& request, protocol::ErrorCode error) const;
  void retry(CoordinatorRequest request, protocol::ErrorCode error);
  void give_up(const CoordinatorRequest& request, protocol::ErrorCode error);

  sim::Host& host_;
  const ProducerConfig& config_;
  NetworkClient& network_;
  TransactionManager& transactions_;
  sim::Duration timeout_;
  std::optional<Node> transaction_coordinator_;
  std::optional<Node> group_coordinator_;
  // Why the last call gave nothing.
  protocol::ErrorCode call_failure_ = protocol::ErrorCode::none;
};

}  // namespace klamm::clients
