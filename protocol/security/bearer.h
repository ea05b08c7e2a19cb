// The first message of OAUTHBEARER (RFC 7628), whose token is a JWT. No signature is checked: there is nobody to ask
// for the key.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace klamm::protocol {

// Times are in seconds since 1970.
struct Claims {
  std::string subject;
  double expires = 0;
  double valid_from = 0;  // the later of `iat` and `nbf`
};

struct BearerMessage {
  std::string acting_as;         // the authorization id; mostly empty
  std::optional<Claims> claims;  // none: the token is no JWT, or has no subject or expiry

  // Nothing if it is malformed.
  [[nodiscard]] static std::optional<BearerMessage> read(std::string_view text, std::string_view subject_claim = "sub");
  // With a new, unsigned token that has only these claims.
  [[nodiscard]] std::string text() const;
};

}  // namespace klamm::protocol
