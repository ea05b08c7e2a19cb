// Requests that wait for their connection, and the application's waits for answers. Java's ConsumerNetworkClient.
// Handlers run on the consumer's background fiber, which calls `serve`.
#pragma once

#include <functional>
#include <map>

#include "clients/common/network_client.h"
#include "clients/consumer/consumer_config.h"

namespace klamm::clients {

// When a blocking call gives up.
struct Deadline {
  sim::Duration at;
  // A poll's deadline is in pulse time, so that an idle consumer lets `skip` jump. Only it yields to `wakeup`.
  bool of_poll;
};

class ConsumerNetwork {
 public:
  ConsumerNetwork(sim::Host& host, const ClientConfig& client_config, const ConsumerConfig& config);

  ClusterMetadata& metadata() { return metadata_; }
  NetworkClient& client() { return client_; }
  void request_metadata() { metadata_.request_update(); }
  // What is left of the backoff after a failed connection; zero if there is none.
  sim::Duration unavailable_for(protocol::NodeId node) const;

  // Fails as `disconnected` if no connection comes about, and as `timed_out` if that takes too long.
  template <class Request>
  void send(const Node& node, Request request, ResponseHandler handler, const SendOptions& options = {}) {
    if (!has_unsent(node.id) && client_.ready(node)) return client_.send(node.id, request, std::move(handler), options);
    hold(node, std::move(handler), options, [this, id = node.id, held = std::move(request), options](auto on_response) {
      client_.send(id, held, std::move(on_response), options);
    });
  }
  bool has_requests(protocol::NodeId node) const { return has_unsent(node) || client_.in_flight(node) > 0; }
  // Fails all that is in flight or waiting.
  void disconnect(protocol::NodeId node);

  // One turn of the background fiber. It blocks until there is news.
  void serve();
  // Makes the background fiber take a turn, and then the application. Never blocks.
  void stir() { client_.wake(); }

  Deadline poll_deadline(sim::Duration timeout) const;
  Deadline call_deadline(sim::Duration timeout) const;
  sim::Duration remaining(const Deadline& deadline) const;
  bool expired(const Deadline& deadline) const { return remaining(deadline) <= sim::Duration{0}; }
  // Ends the deadline of the poll, until `end_poll`.
  void wakeup();
  void end_poll() { woken_ = false; }

  // Waits for the next turn of the background fiber.
  void await_news(const Deadline& deadline, sim::Duration at_most = sim::forever);
  // False if the deadline came first.
  template <class Condition>
  bool await(const Deadline& deadline, const Condition& holds) {
    while (!holds()) {
      if (expired(deadline)) return false;
      await_news(deadline);
    }
    return true;
  }
  // Waits out the retry backoff. False if the deadline has come.
  bool back_off(const Deadline& deadline, int64_t attempts);

 private:
  using Transmit = std::function<void(ResponseHandler)>;

  struct Unsent {
    Node node;
    ResponseHandler handler;
    Transmit transmit;
    sim::PulseInstant expires_at;
    bool abandoned = false;
  };

  // By their turn among all requests. Those of one node and one timeout expire in that order, so none can go before the
  // first. Commits can pile up by the ten thousand, too many to look at on every wake.
  using Queue = std::map<uint64_t, Unsent>;
  using Queues = std::map<std::pair<protocol::NodeId, sim::Duration>, Queue>;

  bool has_unsent(protocol::NodeId node) const;
  void hold(const Node& node, ResponseHandler handler, const SendOptions& options, Transmit transmit);
  void serve_unsent();
  // Of the queues' first requests from turn `from` on, the earliest that is not before `least`.
  std::pair<Queues::iterator, Queue::iterator> next_unsent(uint64_t from, uint64_t least);

  sim::Host& host_;
  const ConsumerConfig& config_;
  ClusterMetadata metadata_;
  NetworkClient client_;
  Queues unsent_;  // none is empty
  uint64_t next_turn_ = 0;
  sim::Signal news_;
  bool woken_ = false;
};

}  // namespace klamm::clients
