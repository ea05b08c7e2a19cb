// How the admin client reaches brokers: any of them, a partition's leader or a group's coordinator, with retries.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages/metadata.h"
#include "protocol/rpc/channel.h"

namespace klamm::clients {

// What one try of an operation came to.
struct Attempt {
  protocol::ErrorCode error = protocol::ErrorCode::none;
  std::optional<std::string> message{};
};

inline const Attempt unanswered{protocol::ErrorCode::network_exception};

// The first error among a response's entries.
template <class Entries>
Attempt first_error(const Entries& entries) {
  for (const auto& entry : entries) {
    if (entry.error_code == protocol::ErrorCode::none) continue;
    if constexpr (requires { entry.error_message; }) return {entry.error_code, entry.error_message};
    return {entry.error_code};
  }
  return {};
}

class AdminSession {
 public:
  // request.timeout.ms and default.api.timeout.ms of Java's admin client.
  static constexpr int32_t request_timeout_ms = 30000;
  static constexpr sim::Duration api_timeout = 60s;

  AdminSession(sim::Host& host, std::vector<sim::Address> bootstrap, const protocol::Rules* rules);

  // Repeats `attempt` while it gives a retriable error. Throws ClientError for any other, or once the time is up.
  void keep_trying(const std::function<Attempt()>& attempt);

  template <class Request>
  std::optional<typename Request::Response> call(const sim::Address& broker, const Request& request) {
    return channel(broker).call(request, sim::millis(request_timeout_ms));
  }
  template <class Request>
  std::optional<typename Request::Response> call_any(const Request& request) {
    return call(bootstrap_[next_ % bootstrap_.size()], request);
  }

  // Brokers, and that topic if one is named. It is never created for the asking.
  std::optional<protocol::MetadataResponse> metadata(const std::optional<std::string>& topic);
  // Each leaves `address` alone unless it succeeds.
  Attempt find_broker(protocol::NodeId id, sim::Address& address);
  Attempt find_leader(const protocol::TopicPartition& partition, sim::Address& address);
  Attempt find_coordinator(const std::string& group, sim::Address& address);

 private:
  protocol::Channel& channel(const sim::Address& broker);

  sim::Host& host_;
  std::vector<sim::Address> bootstrap_;
  const protocol::Rules* rules_;
  size_t next_ = 0;
  std::list<protocol::Channel> channels_;
};

}  // namespace klamm::clients
