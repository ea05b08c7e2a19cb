#include "broker/security/sasl_authenticator.h"

#include <algorithm>

#include "broker/api/dispatch.h"
#include "protocol/error_reply.h"
#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"

namespace klamm::broker {

using protocol::Answer;
using protocol::ApiKey;
using protocol::ErrorCode;
using protocol::Incoming;
using protocol::events::LoginFault;

std::optional<Answer> SaslAuthenticator::screen(const sim::Bytes& frame) {
  if (state_ == State::complete) return screen_logged_in(frame);
  if (state_ != State::authenticate) return before_handshake(request_in(frame));
  return has_bare_tokens_ ? take_bare_token(frame) : authenticate(request_in(frame));
}

Incoming SaslAuthenticator::request_in(const sim::Bytes& frame) const {
  Incoming request{.connection_id = connection_id_, .peer = client_, .principal = protocol::anonymous_principal};
  request.read(frame);
  return request;
}

// A handshake that begins no re-authentication is refused by its handler.
std::optional<Answer> SaslAuthenticator::screen_logged_in(const sim::Bytes& frame) {
  if (!session_end_) return std::nullopt;
  const sim::Instant now = broker_.host.now();
  const Incoming request = request_in(frame);
  if (request.header.api == ApiKey::sasl_handshake &&
      (!last_reauthentication_ || now - *last_reauthentication_ >= 1s)) {
    last_reauthentication_ = now;
    return shake_hands(request);
  }
  if (now <= *session_end_) return std::nullopt;
  tell(LoginFault::expired_session);
  return Answer::close_connection();
}

Answer SaslAuthenticator::before_handshake(const Incoming& request) {
  if (request.header.api == ApiKey::sasl_handshake) return shake_hands(request);
  if (request.header.api != ApiKey::api_versions) {
    tell(LoginFault::no_sasl);
    return Answer::close_connection();
  }
  if (state_ == State::handshake) return Answer::close_connection();
  Answer answer = dispatch(broker_, request);
  // After the size and the correlation id. A client whose version was refused may ask again.
  constexpr size_t error_code_at = 2 * sizeof(int32_t);
  if (!answer.close && protocol::load_big_endian<int16_t>(answer.frame.data() + error_code_at) == 0)
    state_ = State::handshake;
  return answer;
}

Answer SaslAuthenticator::shake_hands(const Incoming& request) {
  constexpr size_t longest_mechanism = 20;  // RFC 4422
  const std::string asked = request.as<protocol::SaslHandshakeRequest>().mechanism;
  protocol::SaslHandshakeResponse response{ErrorCode::none,
                                           enabled_mechanisms(broker_.config.settings, broker_.config.rules)};
  if (std::ranges::count(response.mechanisms, asked) == 0) {
    mechanism_ = asked.substr(0, longest_mechanism);
    tell(LoginFault::mechanism);
    response.error_code = ErrorCode::unsupported_sasl_mechanism;
    return fail(request.reply(response));
  }
  (principal_.empty() || asked == mechanism_ ? mechanism_ : changed_mechanism_) = asked;
  server_ = SaslServer::of(broker_, mechanism_);
  has_bare_tokens_ = request.header.version == 0;
  state_ = State::authenticate;
  return request.reply(response);
}

Answer SaslAuthenticator::authenticate(const Incoming& request) {
  if (request.header.api != ApiKey::sasl_authenticate) {
    // ApiVersions is what an `intercept` sends in place of a request that it refuses.
    if (request.header.api != ApiKey::api_versions) tell(LoginFault::bad_sasl);
    sim::ByteBuffer refusal;
    protocol::Writer writer{refusal};
    protocol::Reader body{request.body};
    write_error_reply(writer, request.header, body, ErrorCode::illegal_sasl_state);
    return fail(refusal.freeze());
  }
  protocol::SaslAuthenticateResponse response;
  try {
    response.auth_bytes =
        sim::Bytes::copy_of(evaluate(request.as<protocol::SaslAuthenticateRequest>().auth_bytes.text()));
    if (state_ == State::complete) response.session_lifetime_ms = session_lifetime_ms_;
    response.error_message = "";
    return request.reply(response);
  } catch (const SaslFailure& failure) {
    tell(failure.fault, failure.user);
    response.error_code = ErrorCode::sasl_authentication_failed;
    response.error_message =
        !failure.message.empty()
            ? failure.message
            : fmt::format(
                  "Authentication failed during {}authentication due to invalid credentials with SASL mechanism {}",
                  principal_.empty() ? "" : "re-", mechanism_);
  }
  return fail(changed_mechanism_.empty() ? request.reply(response) : sim::Bytes{});
}

Answer SaslAuthenticator::take_bare_token(const sim::Bytes& token) {
  try {
    return protocol::bare_frame(evaluate(token.text()));
  } catch (const SaslFailure& failure) {
    tell(failure.fault, failure.user);
  }
  return fail({});
}

std::string SaslAuthenticator::evaluate(std::string_view token) {
  if (!changed_mechanism_.empty()) throw SaslFailure{LoginFault::bad_sasl};
  SaslStep step = server_->evaluate(token);
  if (step.fault) tell(*step.fault);
  if (!step.user) return std::move(step.reply);
  const std::string principal = "User:" + *step.user;
  if (!principal_.empty() && principal != principal_) {
    throw SaslFailure{LoginFault::bad_sasl,
                      fmt::format("Cannot change principals during re-authentication from User.{}: User.{}",
                                  principal_.substr(principal_.find(':') + 1), *step.user)};
  }
  principal_ = principal;
  begin_session(step.expires_ms);
  sim::Host& host = broker_.host;
  const sim::Name mechanism = host.intern(mechanism_);
  host.emit(protocol::events::LoginAccepted{client_, host.intern(principal_), mechanism});
  return std::move(step.reply);
}

void SaslAuthenticator::begin_session(std::optional<int64_t> credential_expires_ms) {
  state_ = State::complete;
  session_end_.reset();
  const sim::Duration longest = broker_.config.settings.duration("connections.max.reauth.ms");
  const bool is_bounded = longest > 0s && longest < sim::forever;
  session_lifetime_ms_ = is_bounded ? sim::to_millis(longest) : 0;
  const bool goes_by_credential =
      credential_expires_ms && (is_bounded || broker_.has(protocol::Rule::token_expiry_ends_session));
  if (goes_by_credential) {
    const int64_t left = std::max<int64_t>(*credential_expires_ms - broker_.host.calendar_ms(), 0);
    session_lifetime_ms_ = is_bounded ? std::min(session_lifetime_ms_, left) : left;
  }
  if (is_bounded || goes_by_credential) session_end_ = broker_.host.now() + sim::millis(session_lifetime_ms_);
}

void SaslAuthenticator::tell(LoginFault fault, std::string_view user) {
  sim::Host& host = broker_.host;
  const sim::Name mechanism = host.intern(mechanism_);
  host.emit(protocol::events::LoginRefused{client_, mechanism, host.intern(user), fault});
}

Answer SaslAuthenticator::fail(sim::Bytes response) {
  const protocol::Settings& settings = broker_.config.settings;
  if (constexpr std::string_view delay = "connection.failed.authentication.delay.ms"; settings.exists(delay))
    broker_.host.sleep(settings.duration(delay), sim::TimerKind::background);
  Answer answer{std::move(response)};
  answer.close = true;
  return answer;
}

}  // namespace klamm::broker
