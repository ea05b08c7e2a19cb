// What a cluster asks of real clients. Klamm's own hosts come in as by an internal listener, and are asked nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/security/acl.h"
#include "protocol/settings/rules.h"
#include "protocol/settings/settings.h"

namespace klamm::protocol {

inline constexpr std::string_view anonymous_principal = "User:ANONYMOUS";
inline constexpr std::string_view plain_mechanism = "PLAIN";
inline constexpr std::string_view bearer_mechanism = "OAUTHBEARER";

// In the order of `security_protocols`.
enum class SecurityProtocol : uint8_t { plaintext, ssl, sasl_plaintext, sasl_ssl };
inline constexpr std::string_view security_protocols[] = {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"};

struct User {
  std::string name;
  std::string hash;  // see scram.h
  // A second password, which is no secret. Programs are given it wherever their scenario had the first.
  std::string stand_in{};
  std::string stand_in_hash{};
  // Never written, so a scenario that was read back has none.
  std::string password{};

  bool operator==(const User& other) const {
    return name == other.name && hash == other.hash && stand_in == other.stand_in;
  }
};

struct Security {
  SecurityProtocol protocol = SecurityProtocol::plaintext;
  std::vector<User> users{};                // none: PLAIN takes anyone
  std::vector<std::string> certificates{};  // the common names of clients
  std::optional<std::vector<Acl>> acls{};   // with these, what they do not allow is denied

  [[nodiscard]] std::string_view name() const { return security_protocols[static_cast<size_t>(protocol)]; }
  [[nodiscard]] bool is_on() const { return protocol != SecurityProtocol::plaintext; }
  [[nodiscard]] bool has_tls() const { return name().ends_with("SSL"); }
  [[nodiscard]] bool has_sasl() const { return protocol >= SecurityProtocol::sasl_plaintext; }
  [[nodiscard]] const User* find_user(std::string_view user) const;
  bool operator==(const Security&) const = default;
};

// Whether a setting of brokers bears only on how real clients get in.
[[nodiscard]] bool is_setting_of_logins(std::string_view name);
// Empty if these brokers can have that mechanism. Else what follows its name: "needs Kafka 2.0, and this is 1.1".
[[nodiscard]] std::string lack_of_mechanism(std::string_view mechanism, const Rules& rules);
// Those of sasl.enabled.mechanisms that they can have; all that they can, unless that is stated.
[[nodiscard]] std::vector<std::string> enabled_mechanisms(const Settings& broker, const Rules& rules);

}  // namespace klamm::protocol
