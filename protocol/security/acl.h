// Kafka's access rules (KIP-11, KIP-290), with the numbers that they have on the wire.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace klamm::protocol {

enum class AclResource : int8_t { any = 1, topic, group, cluster, transactional_id, delegation_token, user };
enum class AclPattern : int8_t { any = 1, match, literal, prefixed };
enum class AclPermission : int8_t { any = 1, deny, allow };
enum class AclOperation : int8_t {
  any = 1,
  all,
  read,
  write,
  create,
  remove,
  alter,
  describe,
  cluster_action,
  describe_configs,
  alter_configs,
  idempotent_write,
  create_tokens,
  describe_tokens,
  two_phase_commit,
};

inline constexpr std::string_view acl_cluster_name = "kafka-cluster";

struct Acl {
  AclResource resource = AclResource::topic;
  std::string name;
  AclPattern pattern = AclPattern::literal;
  std::string principal;  // "User:shop", or "User:*"
  std::string host = "*";
  AclOperation operation = AclOperation::all;
  AclPermission permission = AclPermission::allow;

  // Whether it is about the resource of that name, by itself, by a prefix or by `*`.
  [[nodiscard]] bool covers(std::string_view resource_name) const;
  auto operator<=>(const Acl&) const = default;

  static void fields(auto& wire, auto& m) {
    wire(m.resource);
    wire(m.name);
    wire(m.pattern);
    wire(m.principal);
    wire(m.host);
    wire(m.operation);
    wire(m.permission);
  }
};

// What is `any` or absent matches everything.
struct AclFilter {
  AclResource resource;
  std::optional<std::string> name;
  AclPattern pattern;
  std::optional<std::string> principal;
  std::optional<std::string> host;
  AclOperation operation;
  AclPermission permission;

  // Of a DescribeAcls request, or of one filter of a DeleteAcls request.
  template <class Asked>
  static AclFilter of(const Asked& asked) {
    return {AclResource{asked.resource_type_filter},
            asked.resource_name_filter,
            AclPattern{asked.pattern_type_filter},
            asked.principal_filter,
            asked.host_filter,
            AclOperation{asked.operation},
            AclPermission{asked.permission_type}};
  }
  [[nodiscard]] bool is_valid() const;
  [[nodiscard]] bool matches(const Acl& acl) const;
};

// As kafka-acls spells them: "DescribeConfigs". Empty for a number that is none.
[[nodiscard]] std::string_view name_of(AclOperation operation);
// "transactional id"
[[nodiscard]] std::string_view name_of(AclResource resource);
// One bit for each operation that such a resource has. Without an authorizer, every client may do them all.
[[nodiscard]] int32_t operations_of(AclResource resource);

}  // namespace klamm::protocol
