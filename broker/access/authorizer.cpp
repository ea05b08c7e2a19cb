#include "broker/access/authorizer.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "protocol/events/logins.h"

namespace klamm::broker {
namespace {

using protocol::Acl;
using protocol::AclOperation;
using protocol::AclPermission;
using protocol::AclResource;
using protocol::ErrorCode;

// Where every real client is taken to come from.
constexpr std::string_view client_address = "127.0.0.1";

// An authorizer that only comes with `security` leaves alone what no rule is about.
bool denies_by_default(const NodeConfig& config) {
  return config.security.acls || config.settings.has_value("authorizer.class.name");
}

bool implies(AclOperation allowed, AclOperation wanted) {
  using enum AclOperation;
  if (wanted == describe_configs) return allowed == alter_configs;
  return wanted == describe && (allowed == read || allowed == write || allowed == remove || allowed == alter);
}

}  // namespace

ErrorCode Action::denial() const {
  switch (resource) {
    case AclResource::topic: return ErrorCode::topic_authorization_failed;
    case AclResource::group: return ErrorCode::group_authorization_failed;
    case AclResource::transactional_id: return ErrorCode::transactional_id_authorization_failed;
    default: return ErrorCode::cluster_authorization_failed;
  }
}

bool has_authorizer(const NodeConfig& config) { return config.security.is_on() || denies_by_default(config); }

Authorizer::Authorizer(Broker& broker, const RequestContext& context)
    : broker_(broker),
      context_(context),
      is_super_user_(std::ranges::count(broker.super_users, context.principal) > 0) {}

bool Authorizer::applies(const Acl& acl, AclOperation operation) const {
  return (acl.principal == context_.principal || acl.principal == "User:*") &&
         (acl.host == "*" || acl.host == client_address) &&
         (acl.operation == AclOperation::all || acl.operation == operation ||
          (acl.permission == AclPermission::allow && implies(acl.operation, operation)));
}

bool Authorizer::allows_quietly(const Action& action) const {
  if (is_super_user_) return true;
  bool has_rules = false;
  bool is_allowed = false;
  for (const Acl& acl : broker_.cluster->image().acls()) {
    if (acl.resource != action.resource || !acl.covers(action.name)) continue;
    has_rules = true;
    if (!applies(acl, action.operation)) continue;
    if (acl.permission == AclPermission::deny) return false;
    is_allowed = true;
  }
  if (has_rules) return is_allowed;
  constexpr std::string_view setting = "allow.everyone.if.no.acl.found";
  const protocol::Settings& settings = broker_.config.settings;
  return settings.is_stated(setting) ? settings.flag(setting) : !denies_by_default(broker_.config);
}

bool Authorizer::allows(const Action& action) const {
  if (allows_quietly(action)) return true;
  sim::Host& host = broker_.host;
  host.emit(protocol::events::AccessDenied{host.intern(context_.principal), host.intern(name_of(action.operation)),
                                           host.intern(name_of(action.resource)), host.intern(action.name)});
  return false;
}

bool Authorizer::allows_writing_somewhere() const {
  const auto allows_topic = [&](std::string_view name) {
    return allows_quietly({AclOperation::write, AclResource::topic, name});
  };
  // No topic has a space in its name, so that one stands for any other under the same rules.
  return allows_topic(" ") || std::ranges::any_of(broker_.cluster->image().acls(), [&](const Acl& acl) {
           return acl.resource == AclResource::topic && applies(acl, AclOperation::write) &&
                  allows_topic(acl.pattern == protocol::AclPattern::prefixed ? acl.name + " " : acl.name);
         });
}

int32_t Authorizer::operations_on(AclResource resource, std::string_view name) const {
  int32_t bits = protocol::operations_of(resource);
  for (int8_t operation = 0; (bits >> operation) != 0; ++operation) {
    if (!allows_quietly({AclOperation{operation}, resource, name})) bits &= ~(1 << operation);
  }
  return bits;
}

}  // namespace klamm::broker
