// The broker's side of each SASL mechanism.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "broker/broker.h"
#include "protocol/events/logins.h"

namespace klamm::broker {

struct SaslFailure {
  protocol::events::LoginFault fault;
  std::string message{};  // for the client; empty where Kafka says only that the credentials are invalid
  std::string user{};     // if the cluster has it
};

struct SaslStep {
  std::string reply{};
  std::optional<std::string> user{};  // once the exchange is complete
  std::optional<int64_t> expires_ms{};
  // Why it is bound to fail, where the client is told before it does.
  std::optional<protocol::events::LoginFault> fault{};
};

class SaslServer {
 public:
  // Of a mechanism that is enabled.
  static std::unique_ptr<SaslServer> of(Broker& broker, std::string_view mechanism);
  virtual ~SaslServer() = default;

  // Takes a token as protocol/security/login_filter.h leaves it. Throws SaslFailure.
  virtual SaslStep evaluate(std::string_view token) = 0;
};

}  // namespace klamm::broker
