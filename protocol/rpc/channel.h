// One blocking call at a time to one address, for fetchers, Raft, heartbeats and the admin client.
#pragma once

#include "protocol/rpc/connection.h"

namespace klamm::protocol {

class Channel {
 public:
  Channel(sim::Host& host, sim::Address address, ConnectionOptions options);

  const sim::Address& address() const { return address_; }
  // Closes the connection if the address is another.
  void set_address(const sim::Address& address);

  // Connects if need be. Gives nothing if that fails, the connection breaks or the time runs out; the
  // connection is then closed, and the caller should back off before it tries again.
  template <class Request>
  std::optional<typename Request::Response> call(const Request& request, sim::Duration timeout) {
    if (!connect(timeout)) return std::nullopt;
    connection_->send(request);
    const std::optional<Reply> reply = await_reply();
    if (!reply) return std::nullopt;
    return reply->as<typename Request::Response>();
  }
  // Passes on a request that is already encoded, as a broker does to the controller.
  std::optional<Reply> call_encoded(ApiKey api, int16_t version, sim::ByteSpan body, sim::Duration timeout);

  // Connects ahead of a call, so that `version` can be asked.
  bool connect(sim::Duration timeout);
  int16_t version(ApiKey api) const { return connection_->version(api); }

  // Closes the connection. A call in progress on another fiber gives nothing.
  void close();

 private:
  std::optional<Reply> await_reply();
  bool wait();

  sim::Host& host_;
  sim::Address address_;
  ConnectionOptions options_;
  sim::Signal wake_;
  std::optional<Connection> connection_;
  sim::PulseInstant give_up_at_;
};

}  // namespace klamm::protocol
