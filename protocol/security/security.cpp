#include "protocol/security/security.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "protocol/security/scram.h"
#include "sim/text/words.h"

namespace klamm::protocol {
namespace {

std::string lack_of_rule(Rule rule, const Rules& rules, std::string_view mode) {
  if (rules.has(rule)) return {};
  const auto lines = release_lines();
  const auto first = std::ranges::find_if(lines, [rule](Release line) { return Rules{line}.has(rule); });
  return fmt::format("needs Kafka {}{}, and this is {}", first->name(), mode, rules.release().name());
}

}  // namespace

const User* Security::find_user(std::string_view user) const {
  const auto found = std::ranges::find(users, user, &User::name);
  return found == users.end() ? nullptr : &*found;
}

bool is_setting_of_logins(std::string_view name) {
  return starts_with_any(name, {"sasl.", "ssl."}) ||
         is_listed(name, "connection.failed.authentication.delay.ms connections.max.reauth.ms");
}

std::string lack_of_mechanism(std::string_view mechanism, const Rules& rules) {
  if (mechanism == plain_mechanism) return {};
  if (mechanism == bearer_mechanism) return lack_of_rule(Rule::bearer_tokens, rules, "");
  if (!find_scram(mechanism)) return "is not a mechanism that Klamm has";
  return rules.has(Rule::zookeeper) ? "" : lack_of_rule(Rule::scram_under_kraft, rules, " under KRaft");
}

std::vector<std::string> enabled_mechanisms(const Settings& broker, const Rules& rules) {
  std::vector<std::string> mechanisms{std::string{plain_mechanism}, std::string{name_of(Scram::sha_256)},
                                      std::string{name_of(Scram::sha_512)}, std::string{bearer_mechanism}};
  if (broker.is_stated("sasl.enabled.mechanisms")) {
    mechanisms = broker.list("sasl.enabled.mechanisms");
    for (std::string& name : mechanisms)
      std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  }
  std::erase_if(mechanisms, [&](const std::string& name) { return !lack_of_mechanism(name, rules).empty(); });
  return mechanisms;
}

}  // namespace klamm::protocol
