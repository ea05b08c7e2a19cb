#include "protocol/security/login_filter.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"
#include "protocol/rpc/framing.h"
#include "protocol/security/bearer.h"
#include "protocol/security/scram.h"

namespace klamm::protocol {
namespace {

constexpr size_t length_bytes = sizeof(int32_t);
// The default of sasl.server.max.receive.size.
constexpr size_t longest_login = 524288;

size_t whole_length(const sim::ByteBuffer& begun) { return length_bytes + load_big_endian<uint32_t>(begun.data()); }

}  // namespace

// How much of the frame must be seen, by what has been.
size_t LoginFilter::bytes_to_hold() const {
  if (held_.size() < length_bytes) return length_bytes;
  const size_t through_key = std::min(whole_length(held_), length_bytes + sizeof(ApiKey));
  if (!awaits_bare_token_) {
    if (held_.size() < length_bytes + sizeof(ApiKey)) return through_key;
    const auto api = static_cast<ApiKey>(load_big_endian<int16_t>(held_.data() + length_bytes));
    if (api != ApiKey::sasl_handshake && api != ApiKey::sasl_authenticate) return through_key;
  }
  if (whole_length(held_) > longest_login) throw_malformed("a request of SASL is too long");
  return whole_length(held_);
}

sim::Bytes LoginFilter::pass(sim::ByteSpan piece) {
  sim::ByteBuffer passed{piece.size()};
  const auto take = [&piece](size_t most) {
    const sim::ByteSpan front = piece.first(std::min(most, piece.size()));
    piece = piece.subspan(front.size());
    return front;
  };
  while (!piece.empty()) {
    if (bytes_to_pass_ > 0) {
      const sim::ByteSpan part = take(bytes_to_pass_);
      bytes_to_pass_ -= part.size();
      passed.append(part);
      continue;
    }
    held_.append(take(bytes_to_hold() - held_.size()));
    if (held_.size() < bytes_to_hold()) continue;
    bytes_to_pass_ = whole_length(held_) - held_.size();
    const sim::Bytes begun = held_.freeze();
    passed.append((bytes_to_pass_ > 0 ? begun : filtered(begun)).span());
  }
  return passed.freeze();
}

sim::Bytes LoginFilter::filtered(const sim::Bytes& frame) {
  Reader reader{frame.slice(length_bytes, std::dynamic_extent)};
  if (std::exchange(awaits_bare_token_, false)) return bare_frame(without_secret(reader.rest().text()));
  const RequestHeader header = read_request_header(reader);
  if (!api_info(header.api).supports(header.version)) throw_malformed("unknown version of a request of SASL");
  if (header.api == ApiKey::sasl_handshake) {
    mechanism_ = decode<SaslHandshakeRequest>(reader, header.version).mechanism;
    awaits_bare_token_ = header.version == 0;
    return frame;
  }
  auto request = decode<SaslAuthenticateRequest>(reader, header.version);
  request.auth_bytes = sim::Bytes::copy_of(without_secret(request.auth_bytes.text()));
  return finish_frame(begin_request(header.api, header.version, header.correlation_id, header.client_id), request,
                      header.version);
}

std::string LoginFilter::without_secret(std::string_view token) const {
  if (find_scram(mechanism_)) return std::string{token};
  if (mechanism_ != bearer_mechanism) return without_password(token);
  const std::optional<BearerMessage> message = BearerMessage::read(token, subject_claim_);
  // With that one byte a client acknowledges a refusal.
  return message ? message->text() : token == "\1" ? "\1" : "?";
}

// The token is whom to act as, the user and the password, with a zero byte between each two.
std::string LoginFilter::without_password(std::string_view token) const {
  if (const auto breaks = std::ranges::count(token, '\0'); breaks != 2)
    return "?" + std::string(std::min<size_t>(breaks, 3), '\0');
  const std::string_view acting_as = token.substr(0, token.find('\0'));
  const std::string_view password = token.substr(token.rfind('\0') + 1);
  const std::string_view name =
      token.substr(acting_as.size() + 1, token.size() - acting_as.size() - password.size() - 2);
  const User* user = security_.find_user(name);
  const bool is_right = security_.users.empty() || (user != nullptr && is_password_of(*user, password));
  // An unknown name may be a password in the wrong place.
  const std::string_view shown = is_right || user != nullptr || name.empty() ? name : "(unknown)";
  const std::string_view verdict = is_right ? right_password : "(wrong)";
  return fmt::format("{1}{0}{2}{0}{3}", '\0', acting_as.empty() || acting_as == name ? "" : "(another)", shown,
                     password.empty() ? "" : verdict);
}

}  // namespace klamm::protocol
