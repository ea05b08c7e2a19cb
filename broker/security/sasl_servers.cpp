#include "broker/security/sasl_servers.h"

#include <re2/re2.h>

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "broker/security/scram_users.h"
#include "protocol/security/bearer.h"
#include "protocol/security/login_filter.h"

namespace klamm::broker {
namespace {

using protocol::events::LoginFault;

SaslFailure acting_as_another() {
  return {LoginFault::bad_sasl,
          "Authentication failed: Client requested an authorization id that is different from username"};
}

class PlainServer final : public SaslServer {
 public:
  explicit PlainServer(const protocol::Security& security) : security_(security) {}

  SaslStep evaluate(std::string_view token) override {
    if (const auto parts = std::ranges::count(token, '\0') + 1; parts != 3) {
      throw SaslFailure{LoginFault::bad_sasl,
                        fmt::format("Invalid SASL/PLAIN response: expected 3 tokens, got {}", parts)};
    }
    const size_t first_break = token.find('\0');
    const size_t last_break = token.rfind('\0');
    const std::string user{token.substr(first_break + 1, last_break - first_break - 1)};
    const std::string_view verdict = token.substr(last_break + 1);
    if (user.empty()) throw SaslFailure{LoginFault::bad_sasl, "Authentication failed: username not specified"};
    if (verdict.empty()) throw SaslFailure{LoginFault::bad_sasl, "Authentication failed: password not specified"};
    if (verdict != protocol::right_password) {
      const bool is_known = security_.find_user(user) != nullptr;
      throw SaslFailure{is_known ? LoginFault::wrong_password : LoginFault::unknown_user,
                        "Authentication failed: Invalid username or password", is_known ? user : ""};
    }
    if (first_break > 0) throw acting_as_another();
    return {.user = user};
  }

 private:
  const protocol::Security& security_;
};

class ScramServer final : public SaslServer {
 public:
  ScramServer(Broker& broker, protocol::Scram mechanism) : broker_(broker), mechanism_(mechanism) {}

  SaslStep evaluate(std::string_view token) override { return nonce_.empty() ? challenge(token) : verify(token); }

 private:
  SaslStep challenge(std::string_view token) {
    static const RE2 form{
        "n,(?:a=([^,]+))?,((?:m=[^,]+,)?n=((?:[^=,]|=2C|=3D)+),r=([!-+\\--~]+)(?:,[A-Za-z]+=[^,]+)*)"};
    std::string acting_as;
    if (!RE2::FullMatch({token.data(), token.size()}, form, &acting_as, &exchange_, &user_, &client_nonce_))
      throw SaslFailure{LoginFault::bad_sasl};
    RE2::GlobalReplace(&user_, "=2C", ",");
    RE2::GlobalReplace(&user_, "=3D", "=");
    credentials_ = scram_credentials(broker_.config.security, broker_.cluster->image(), user_, mechanism_);
    if (credentials_.empty()) throw SaslFailure{LoginFault::unknown_user};
    if (!acting_as.empty() && acting_as != user_) throw acting_as_another();
    nonce_ = fmt::format("{}{:016x}", client_nonce_, broker_.host.random().next());
    const protocol::ScramCredential& credential = credentials_.front();
    std::string reply =
        fmt::format("r={},s={},i={}", nonce_, protocol::to_base64(credential.salt), credential.iterations);
    exchange_ += fmt::format(",{},", reply);
    return {std::move(reply)};
  }

  SaslStep verify(std::string_view token) {
    static const RE2 form{"(c=[^,]*,r=([^,]+))(?:,[A-Za-z]+=[^,]+)*,p=([^,]*)"};
    std::string signed_part;
    std::string nonce;
    std::string proof;
    if (!RE2::FullMatch({token.data(), token.size()}, form, &signed_part, &nonce, &proof) || !nonce.ends_with(nonce_))
      throw SaslFailure{LoginFault::bad_sasl};
    if (nonce != nonce_ && broker_.has(protocol::Rule::scram_nonce_is_exact))
      throw SaslFailure{nonce == client_nonce_ + nonce_ ? LoginFault::doubled_nonce : LoginFault::bad_sasl};
    proof = protocol::from_base64(proof).value_or("");
    exchange_ += signed_part;
    for (const protocol::ScramCredential& credential : credentials_) {
      if (const auto signature = credential.countersign(mechanism_, exchange_, proof))
        return {"v=" + protocol::to_base64(*signature), user_};
    }
    throw SaslFailure{LoginFault::wrong_password, "", user_};
  }

  Broker& broker_;
  protocol::Scram mechanism_;
  std::string user_;
  std::string client_nonce_;
  std::string nonce_;
  std::string exchange_;  // what both sides sign
  std::vector<protocol::ScramCredential> credentials_;
};

class BearerServer final : public SaslServer {
 public:
  explicit BearerServer(Broker& broker) : broker_(broker) {}

  SaslStep evaluate(std::string_view token) override {
    constexpr const char* refusal = R"({"status":"invalid_token"})";
    if (fault_ && token == "\1") throw SaslFailure{*fault_, refusal};
    const auto message = protocol::BearerMessage::read(token);
    if (!message) throw SaslFailure{LoginFault::bad_sasl};
    if (!message->claims || !is_timely(*message->claims)) {
      fault_ = message->claims ? LoginFault::untimely_token : LoginFault::bad_token;
      return {.reply = refusal, .fault = fault_};
    }
    const protocol::Claims& claims = *message->claims;
    if (!message->acting_as.empty() && message->acting_as != claims.subject) {
      throw SaslFailure{LoginFault::bad_sasl,
                        fmt::format("Authentication failed: Client requested an authorization id ({}) that is "
                                    "different from the token's principal name ({})",
                                    message->acting_as, claims.subject)};
    }
    // The end of the year 9999.
    constexpr double latest = 253402300799;
    return {.user = claims.subject, .expires_ms = static_cast<int64_t>(std::min(claims.expires, latest) * 1000)};
  }

 private:
  bool is_timely(const protocol::Claims& claims) const {
    const double now = static_cast<double>(broker_.host.calendar_ms()) / 1000;
    const double skew = broker_.config.settings.number("sasl.oauthbearer.clock.skew.seconds");
    return claims.valid_from <= now + skew && now - skew < claims.expires;
  }

  Broker& broker_;
  std::optional<LoginFault> fault_;
};

}  // namespace

std::unique_ptr<SaslServer> SaslServer::of(Broker& broker, std::string_view mechanism) {
  if (const auto scram = protocol::find_scram(mechanism)) return std::make_unique<ScramServer>(broker, *scram);
  if (mechanism == protocol::bearer_mechanism) return std::make_unique<BearerServer>(broker);
  return std::make_unique<PlainServer>(broker.config.security);
}

}  // namespace klamm::broker
