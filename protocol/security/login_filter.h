// Takes passwords and tokens out of a client's bytes before they enter the simulation, so that no recording holds one
// and no trace depends on one. A password of PLAIN becomes the word that it was right or wrong, and a token becomes its
// claims. SCRAM sends no password, and passes as it is.
#pragma once

#include <string>

#include "protocol/security/security.h"
#include "sim/bytes.h"

namespace klamm::protocol {

inline constexpr std::string_view right_password = "(right)";

class LoginFilter {
 public:
  // `security` must outlive it.
  LoginFilter(const Security& security, const Settings& broker)
      : security_(security), subject_claim_(broker.text("sasl.oauthbearer.sub.claim.name")) {}

  // What may go on of this piece, and of those before. Throws MalformedMessage.
  sim::Bytes pass(sim::ByteSpan piece);

 private:
  size_t bytes_to_hold() const;
  sim::Bytes filtered(const sim::Bytes& frame);
  std::string without_secret(std::string_view token) const;
  std::string without_password(std::string_view token) const;

  const Security& security_;
  std::string subject_claim_;
  std::string mechanism_;
  bool awaits_bare_token_ = false;  // after SaslHandshake 0
  sim::ByteBuffer held_;            // the beginning of a frame
  size_t bytes_to_pass_ = 0;        // the rest of a frame that is not of SASL
};

}  // namespace klamm::protocol
