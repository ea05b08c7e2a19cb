// Finds the group's coordinator, and keeps a connection to it that fetches cannot hold up.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clients/consumer/context.h"

namespace klamm::clients {

// The id that a member of a consumer group or a share group makes up for itself (KIP-1082).
std::string random_member_id(sim::Random& random);

class CoordinatorLink {
 public:
  // `on_lookup` hears of the end of each lookup, and whether it found the coordinator.
  CoordinatorLink(ConsumerContext& context, std::function<void(bool)> on_lookup);

  // A coordinator whose connection has just failed is forgotten.
  bool is_known();
  // Closes the connection, which fails the requests on it.
  void forget();
  // Starts a lookup, unless one is out or the last has only just failed. Returns whether one is out.
  bool look_up();
  // As `look_up`, but does not wait long for one that is out, which may have gone to a silent broker.
  void look_up_impatiently();
  // Looks up until it is known. False if the deadline came first.
  bool await(const Deadline& deadline);
  bool has_requests() { return is_known() && context_.network.has_requests(node_->id); }

  // The coordinator must be known. A handler begins with `receive`.
  template <class Request>
  void send(Request request, ResponseHandler handler, const SendOptions& options = {}) {
    context_.network.send(*node_, std::move(request), std::move(handler), options);
  }
  // Nothing if the request went unanswered, and then the coordinator is forgotten.
  template <class Response>
  std::optional<Response> receive(const ClientResponse& response) {
    if (response.answered()) return response.as<Response>();
    if (node_ && node_->id == response.node) node_.reset();
    return std::nullopt;
  }
  // Publishes the error, forgets the coordinator if it says that it is none, and passes the error on.
  protocol::ErrorCode heed(protocol::ErrorCode error);

 private:
  void send_lookup();
  void finish_lookup(const ClientResponse& response);
  void fail_lookup();

  ConsumerContext& context_;
  std::function<void(bool)> on_lookup_;
  std::optional<Node> node_;
  int64_t lookups_sent_ = 0;
  bool lookup_out_ = false;
  int64_t failures_ = 0;
  sim::Timer lookup_backoff_;
};

}  // namespace klamm::clients
