#include "protocol/security/bearer.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "protocol/security/scram.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

std::optional<Claims> claims_of(std::string_view token, std::string_view subject_claim) {
  const std::vector<std::string_view> parts = split(token, '.');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  const auto claims = nlohmann::json::parse(from_base64(std::string{parts[1]}).value_or(""), nullptr, false);
  try {
    Claims read{claims.at(std::string{subject_claim}).get<std::string>(), claims.at("exp").get<double>(),
                std::max(claims.value("iat", 0.0), claims.value("nbf", 0.0))};
    if (trim(read.subject).empty() || read.expires <= read.valid_from) return std::nullopt;
    return read;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<BearerMessage> BearerMessage::read(std::string_view text, std::string_view subject_claim) {
  const std::string_view header = text.substr(0, text.find('\1'));
  const bool names_user = header.starts_with("n,a=") && header.ends_with(',');
  if ((header != "n,," && !names_user) || !text.ends_with("\1\1")) return std::nullopt;
  constexpr std::string_view scheme = "bearer ";
  for (std::string_view pair : split(text.substr(header.size()), '\1')) {
    if (!pair.starts_with("auth=")) continue;
    pair.remove_prefix(pair.find('=') + 1);
    if (!equal_ignoring_case(pair.substr(0, scheme.size()), scheme)) return std::nullopt;
    return BearerMessage{std::string{names_user ? header.substr(4, header.size() - 5) : ""},
                         claims_of(trim(pair.substr(scheme.size())), subject_claim)};
  }
  return std::nullopt;
}

std::string BearerMessage::text() const {
  nlohmann::json payload = nlohmann::json::object();
  if (claims) payload = {{"sub", claims->subject}, {"exp", claims->expires}, {"nbf", claims->valid_from}};
  return fmt::format("n,{}{},\1auth=Bearer {}.{}.\1\1", acting_as.empty() ? "" : "a=", acting_as,
                     to_base64(R"({"alg":"none"})"), to_base64(payload.dump()));
}

}  // namespace klamm::protocol
