#include "protocol/security/acl.h"

#include <initializer_list>
#include <span>

namespace klamm::protocol {
namespace {

std::string_view name_at(std::span<const std::string_view> names, int8_t number) {
  return number >= 1 && static_cast<size_t>(number) <= names.size() ? names[number - 1] : std::string_view{};
}

int32_t as_bits(std::initializer_list<AclOperation> operations) {
  int32_t bits = 0;
  for (const AclOperation operation : operations) bits |= 1 << static_cast<int>(operation);
  return bits;
}

}  // namespace

bool Acl::covers(std::string_view resource_name) const {
  return pattern == AclPattern::prefixed ? resource_name.starts_with(name) : name == resource_name || name == "*";
}

bool AclFilter::is_valid() const {
  return !name_of(resource).empty() && !name_of(operation).empty() && pattern >= AclPattern::any &&
         pattern <= AclPattern::prefixed && permission >= AclPermission::any && permission <= AclPermission::allow;
}

bool AclFilter::matches(const Acl& acl) const {
  const auto fits = []<class Kind>(Kind wanted, Kind found) { return wanted == Kind::any || wanted == found; };
  const bool fits_name = pattern == AclPattern::match ? !name || acl.covers(*name)
                                                      : fits(pattern, acl.pattern) && (!name || *name == acl.name);
  return fits_name && fits(resource, acl.resource) && fits(operation, acl.operation) &&
         fits(permission, acl.permission) && (!principal || *principal == acl.principal) &&
         (!host || *host == acl.host);
}

std::string_view name_of(AclOperation operation) {
  static constexpr std::string_view names[] = {"Any",           "All",
                                               "Read",          "Write",
                                               "Create",        "Delete",
                                               "Alter",         "Describe",
                                               "ClusterAction", "DescribeConfigs",
                                               "AlterConfigs",  "IdempotentWrite",
                                               "CreateTokens",  "DescribeTokens",
                                               "TwoPhaseCommit"};
  return name_at(names, static_cast<int8_t>(operation));
}

std::string_view name_of(AclResource resource) {
  static constexpr std::string_view names[] = {
      "any", "topic", "group", "cluster", "transactional id", "delegation token", "user"};
  return name_at(names, static_cast<int8_t>(resource));
}

int32_t operations_of(AclResource resource) {
  using enum AclOperation;
  switch (resource) {
    case AclResource::topic:
      return as_bits({read, write, create, remove, alter, describe, describe_configs, alter_configs});
    case AclResource::group: return as_bits({read, remove, describe, describe_configs, alter_configs});
    case AclResource::cluster:
      return as_bits({create, alter, describe, cluster_action, describe_configs, alter_configs, idempotent_write});
    case AclResource::transactional_id: return as_bits({write, describe, two_phase_commit});
    default: return 0;
  }
}

}  // namespace klamm::protocol
