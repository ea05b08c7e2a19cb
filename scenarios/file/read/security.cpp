// Reads a cluster's `security`. A slip of punctuation turns a password into a key, so no message here quotes one.
#include <fmt/core.h>

#include <algorithm>

#include "protocol/api_key.h"
#include "protocol/security/openssl.h"
#include "protocol/security/scram.h"
#include "scenarios/file/read/sections.h"
#include "scenarios/model/in_effect.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

void refuse_bare_keys(const Node& map, std::string_view example) {
  for (const auto& [key, value] : map.entries()) {
    if (!value.is_null()) continue;
    key.fail(fmt::format("{}: a value is missing; write {}, and put a password in quotes if it has , [ {{ # or &",
                         map.label, example));
  }
}

protocol::User read_hashed_user(const std::string& name, const Node& node) {
  const std::vector<std::string_view> known = words_of(keys::hashed_user, &Key::name);
  const auto is_known = [&](const Node& key) { return std::ranges::count(known, folded(key.scalar)) > 0; };
  if (!node.is_map() || !std::ranges::all_of(node.keys, is_known))
    node.refuse("expected a password; put it in quotes if it begins with [ or {");
  const Fields fields{node, keys::hashed_user};
  const Node& hash = fields.need("hash");
  protocol::User user{name, hash.word()};
  if (!protocol::is_hash_of_a_password(user.hash)) hash.refuse("this is not one that Klamm wrote; give the password");
  if (const Node* stand_in = fields.find("stand_in")) give_stand_in(user, stand_in->word());
  return user;
}

protocol::User read_user(const Node& key, const Node& node) {
  const std::string name = key.word();
  key.check_limit(name.size(), limits::name_length, "bytes");
  if (node.kind != Node::Kind::scalar) return read_hashed_user(name, node);
  const std::string& password = node.text();
  if (password.empty()) node.refuse("the password is empty");
  return {.name = name, .hash = protocol::hash_of_password(name, password), .password = password};
}

void read_users(const Node& node, protocol::Security& security) {
  refuse_bare_keys(node, "{shop: PASSWORD}, with a colon and a space");
  if (node.keys.empty()) node.refuse("name a user, or leave this out");
  node.check_limit(node.keys.size(), limits::users, "users");
  for (const auto& [name, user] : node.entries()) {
    if (security.find_user(name.word()) != nullptr) name.fail("this user is listed twice");
    security.users.push_back(read_user(name, user));
  }
}

void check_mechanisms(ScenarioBuilder& builder, const Node& at, const ClusterSpec& cluster) {
  if (!cluster.settings.is_stated("sasl.enabled.mechanisms")) return;
  constexpr std::string_view modelled[] = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"};
  for (const std::string& written : cluster.settings.list("sasl.enabled.mechanisms")) {
    const Origin origin = at.origin().labelled("sasl.enabled.mechanisms");
    if (equal_ignoring_case(written, "GSSAPI")) {
      builder.warn(at.place(), "Klamm has no Kerberos, so its brokers do not offer GSSAPI");
      continue;
    }
    const std::string_view name = modelled[origin.index_among(written, modelled)];
    if (!equal_ignoring_case(name, written)) origin.refuse(fmt::format("write it as {}", name));
    if (const std::string lack = lack_of_mechanism(name, cluster.rules); !lack.empty())
      origin.refuse(fmt::format("{} {}", name, lack));
  }
  if (enabled_mechanisms(cluster.settings, cluster.rules).empty())
    at.fail("sasl.enabled.mechanisms: name one of " + alternatives(modelled));
}

void warn_of_idle_security(ScenarioBuilder& builder, const Place& place, const ClusterSpec& cluster) {
  const protocol::Security& security = cluster.security;
  const auto warn = [&](std::string_view what, std::string_view needs) {
    builder.warn(place, fmt::format("'{}' has no effect without {}", what, needs));
  };
  for (const protocol::Settings::Stated& setting : cluster.settings.stated()) {
    if (!protocol::is_setting_of_logins(setting.name)) continue;
    const bool is_of_tls = setting.name.starts_with("ssl.");
    if (!(is_of_tls ? security.has_tls() : security.has_sasl()))
      warn(setting.name, fmt::format("{} in the cluster's 'security'", is_of_tls ? "SSL" : "SASL"));
  }
  if (!security.users.empty() && !security.has_sasl()) warn("users", "SASL");
  if (!security.certificates.empty() && !asks_for_certificates(cluster))
    warn("certificates", "SSL and ssl.client.auth");
}

void read_protocol_and_users(const Node& node, protocol::Security& security) try {
  refuse_bare_keys(node, "{protocol: SASL_SSL, users: {shop: PASSWORD}}");
  const Fields fields{node, keys::security};
  security.protocol =
      static_cast<protocol::SecurityProtocol>(fields.need("protocol").index_among(protocol::security_protocols));
  if (security.is_on()) static_cast<void>(protocol::openssl::context());
  if (const Node* users = fields.find("users")) read_users(*users, security);
  if (const Node* certificates = fields.find("certificates")) {
    certificates->check_limit(certificates->list().size(), limits::users, "certificates");
    for (const Node& name : certificates->list()) {
      check_name(name, name.word(), "certificate");
      add_once(name, security.certificates, name.word());
    }
  }
  if (const Node* acls = fields.find("acls")) security.acls = read_acls(*acls, security);
} catch (const protocol::openssl::Missing& missing) {
  node.refuse(missing.what());
}

}  // namespace

void read_security(ScenarioBuilder& builder, const Node& node, const Fields& fields, ClusterSpec& cluster) {
  const Node* security = fields.find("security");
  const Node* config = fields.find("config");
  if (security != nullptr) read_protocol_and_users(*security, cluster.security);
  if (cluster.real && cluster.security.acls)
    security->refuse("real brokers cannot have 'acls', since they do not learn who a client is");
  if (const auto& acls = cluster.security.acls;
      acls && cluster.rules.max_version(protocol::ApiKey::create_acls) < 1 &&
      std::ranges::count(*acls, protocol::AclPattern::prefixed, &protocol::Acl::pattern) > 0) {
    security->refuse(
        fmt::format("a rule about a prefix needs Kafka 2.0, and this is {}", builder.scenario.kafka.name()));
  }
  if (cluster.security.has_sasl()) {
    if (cluster.real) security->refuse("real brokers can have SSL but no SASL, since Klamm reads their traffic");
    check_mechanisms(builder, config != nullptr ? *config : node, cluster);
  }
  warn_of_idle_security(builder, (security != nullptr ? *security : node).place(), cluster);
}

}  // namespace klamm::scenarios
