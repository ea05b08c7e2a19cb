// A client's connections: connecting with backoff, requests in flight, their timeouts, and metadata requests.
// Java's NetworkClient. Nothing happens except in `poll`, which several fibers may call.
//
//   if (network.ready(node)) network.send(node, request, [](const ClientResponse& response) { ... });
//   network.poll(timeout, sim::TimerKind::background);
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "clients/common/cluster_metadata.h"
#include "protocol/rpc/connection.h"

namespace klamm::clients {

struct ClientResponse {
  enum class Outcome : uint8_t {
    answered,
    written,  // it expected no answer
    disconnected,
    timed_out,    // it, or another on its connection, which is now closed
    unsupported,  // the broker lacks the API
  };

  Outcome outcome;
  protocol::NodeId node;
  protocol::Reply reply{};

  bool answered() const { return outcome == Outcome::answered; }
  template <class Response>
  Response as() const {
    return reply.as<Response>();
  }
};

// Runs inside some fiber's `poll`, never inside `send`. It may send, but must not block or throw.
using ResponseHandler = std::function<void(const ClientResponse&)>;

struct SendOptions {
  std::optional<sim::Duration> timeout;  // else request.timeout.ms
  int16_t max_version = INT16_MAX;
  bool expects_reply = true;
  // `deadline` for a request that an idle client would not send, so that `skip` lets it time out.
  sim::TimerKind timer = sim::TimerKind::timeout;
};

// How the trace knows a request.
struct RequestId {
  int64_t connection;
  int32_t correlation_id;
};

class NetworkClient {
 public:
  // Java sets no timer for a request: it notices a timeout when its selector next returns, which is at the latest
  // request.timeout.ms after it went in. That shows in a producer, which may have nothing else to wake it.
  enum class Timeouts : uint8_t { prompt, on_waking };

  // Reads client.id, request.timeout.ms (librdkafka: socket.timeout.ms), the reconnect backoff, the setup and idle
  // timeouts, the socket buffers and metadata.recovery.strategy.
  NetworkClient(sim::Host& host, const ClientConfig& config, ClusterMetadata& metadata, size_t max_in_flight,
                Timeouts timeouts = Timeouts::prompt);
  NetworkClient(const NetworkClient&) = delete;
  NetworkClient& operator=(const NetworkClient&) = delete;
  // Closes the connections; no handler runs.
  ~NetworkClient();

  // Whether a request can be sent now. If not, begins to connect where the backoff allows.
  bool ready(const Node& node);
  bool connected(protocol::NodeId node) const;
  // Its host has taken the connection, as that of a frozen broker does too.
  bool reached(protocol::NodeId node) const;
  // Whether its last connection failed or ended, and no new one has been begun.
  bool connection_failed(protocol::NodeId node) const;
  // How long until `ready` may try again: what is left of the backoff, or `forever` if connecting or connected.
  sim::Duration connection_delay(protocol::NodeId node) const;
  // Null if every node is backing off or busy. Valid until the next `poll`.
  const Node* least_loaded_node();

  // For a node that is ready: the version that `send` would use (-1: none), and the next request's id.
  int16_t version(protocol::NodeId node, protocol::ApiKey api) const;
  RequestId next_request_id(protocol::NodeId node) const;
  // The newest level of transaction.version that any broker has named. Each does so only as a connection opens.
  int16_t transaction_version() const { return transaction_version_.level; }

  // The node must be ready.
  template <class Request>
  void send(protocol::NodeId node, const Request& request, ResponseHandler handler, const SendOptions& options = {}) {
    const int16_t chosen = std::min(version(node, Request::api), options.max_version);
    if (chosen >= 0) connection(node).send_version(request, chosen, options.expects_reply);
    track(node, chosen >= 0, std::move(handler), options);
  }
  size_t in_flight() const;
  size_t in_flight(protocol::NodeId node) const;
  // Its requests fail as `disconnected` in the next `poll`.
  void disconnect(protocol::NodeId node);
  // For a client that is closed but not yet destroyed. Nobody may poll afterwards.
  void disconnect_all();

  // Does what is due and runs handlers. If there was nothing, first waits for news, `wake` or the timeout, which is of
  // that kind; the client's own timeouts have their own timers. It may return early, so call it in a loop.
  // `unwatched` is the time to something that the caller too only notices on waking.
  void poll(sim::Duration timeout, sim::TimerKind kind, sim::Duration unwatched = sim::forever);
  // Ends the wait in `poll`, or else spares the next call its wait. Never blocks.
  void wake();

  // Publishes ErrorReceived, unless there is no error.
  void note_error(protocol::ErrorCode code);
  sim::Name client_name() const { return client_name_; }

 private:
  struct Link;
  struct Completion;
  struct Tuning;

  Link* find(protocol::NodeId node) const;
  protocol::Connection& connection(protocol::NodeId node) const;
  void track(protocol::NodeId node, bool supported, ResponseHandler handler, const SendOptions& options);
  bool can_send(const Link* link) const;
  bool can_connect(const Link* link) const;
  void connect(const Node& node);
  void note_librdkafka_attempt(Link& link);
  void shorten_backoffs_if_cut_off();
  void close(Link& link, ClientResponse::Outcome outcome);
  void drop(Link& link, ClientResponse::Outcome outcome);
  void serve(Link& link);
  void receive(Link& link);
  void arm_timeout(Link& link);
  sim::Duration selector_timeout(sim::Duration unwatched) const;
  bool serve_all();
  void run_handlers();
  const Node* least_loaded_in_any_state();
  bool is_overtaken(const Link& link) const;
  bool metadata_due() const;
  void update_metadata();
  void seek_metadata();
  void request_metadata(protocol::NodeId node);
  void rebootstrap_if_overdue();
  void rebootstrap();
  void add_bootstrap_servers();
  void leave_old_addresses();
  void wake_for_metadata(sim::PulseInstant at, sim::TimerKind kind);

  sim::Host& host_;
  ClusterMetadata& metadata_;
  std::unique_ptr<const Tuning> tuning_;
  sim::Name client_name_;
  sim::Signal news_;
  sim::Timer metadata_timer_;
  sim::PulseInstant metadata_timer_at_;
  std::vector<std::unique_ptr<Link>> links_;
  std::vector<Completion> completions_;
  size_t next_completion_ = 0;
  protocol::FinalizedLevel transaction_version_;
  bool woken_ = false;
  bool eventful_ = false;
  bool metadata_in_flight_ = false;
  // Java would now be waking every reconnect.backoff.ms, to find a node for its metadata request.
  bool restless_ = false;
  std::optional<sim::PulseInstant> metadata_sought_since_;
};

}  // namespace klamm::clients
