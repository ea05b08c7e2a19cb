// Has a real client log in before its connection serves it, and again before its session ends (KIP-368). It follows
// Kafka's SaslServerAuthenticator.
#pragma once

#include "broker/security/sasl_servers.h"
#include "protocol/rpc/server.h"

namespace klamm::broker {

class SaslAuthenticator final : public protocol::Authenticator {
 public:
  SaslAuthenticator(Broker& broker, const sim::Socket& socket)
      : broker_(broker), connection_id_(socket.connection_id()), client_(socket.peer()) {}

  std::optional<protocol::Answer> screen(const sim::Bytes& frame) override;
  std::string_view principal() const override { return principal_; }

 private:
  enum class State : uint8_t { versions_or_handshake, handshake, authenticate, complete };

  protocol::Incoming request_in(const sim::Bytes& frame) const;
  std::optional<protocol::Answer> screen_logged_in(const sim::Bytes& frame);
  protocol::Answer before_handshake(const protocol::Incoming& request);
  protocol::Answer shake_hands(const protocol::Incoming& request);
  protocol::Answer authenticate(const protocol::Incoming& request);
  protocol::Answer take_bare_token(const sim::Bytes& token);
  // Gives the reply. Throws SaslFailure.
  std::string evaluate(std::string_view token);
  void begin_session(std::optional<int64_t> credential_expires_ms);
  void tell(protocol::events::LoginFault fault, std::string_view user = {});
  protocol::Answer fail(sim::Bytes response);

  Broker& broker_;
  int64_t connection_id_;
  sim::HostId client_;
  State state_ = State::versions_or_handshake;
  bool has_bare_tokens_ = false;
  std::string mechanism_;
  std::string changed_mechanism_;  // asked for in a re-authentication
  std::unique_ptr<SaslServer> server_;
  std::string principal_;  // empty until the first login
  int64_t session_lifetime_ms_ = 0;
  std::optional<sim::Instant> session_end_;
  std::optional<sim::Instant> last_reauthentication_;
};

}  // namespace klamm::broker
