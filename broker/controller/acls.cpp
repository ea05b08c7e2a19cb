// Adding and removing access rules.
#include <fmt/core.h>

#include <set>

#include "broker/controller/decisions.h"
#include "protocol/messages/create_acls.h"
#include "protocol/messages/delete_acls.h"

namespace klamm::broker {
namespace {

using protocol::Acl;
using protocol::AclFilter;
using protocol::AclOperation;
using protocol::AclPattern;
using protocol::AclPermission;
using protocol::AclResource;

std::string fault_of(const Acl& acl) {
  if (acl.resource == AclResource::cluster && acl.name != protocol::acl_cluster_name)
    return fmt::format("the cluster's only name is {}", protocol::acl_cluster_name);
  if (acl.name.empty()) return "the resource's name is empty";
  if (acl.resource == AclResource::any || name_of(acl.resource).empty()) return "there is no such type of resource";
  if (acl.pattern != AclPattern::literal && acl.pattern != AclPattern::prefixed)
    return "the pattern must be literal or prefixed";
  if (acl.operation == AclOperation::any || name_of(acl.operation).empty()) return "there is no such operation";
  if (acl.permission != AclPermission::allow && acl.permission != AclPermission::deny) return "it must allow or deny";
  return acl.principal.find(':') == std::string::npos ? "a principal is written as User:NAME" : "";
}

}  // namespace

protocol::CreateAclsResponse decide(ClusterState& state, const protocol::CreateAclsRequest& request) {
  protocol::CreateAclsResponse response;
  for (const auto& asked : request.creations) {
    auto& result = response.results.emplace_back();
    const Acl acl{AclResource{asked.resource_type},
                  asked.resource_name,
                  AclPattern{asked.resource_pattern_type},
                  asked.principal,
                  asked.host,
                  AclOperation{asked.operation},
                  AclPermission{asked.permission_type}};
    if (std::string fault = fault_of(acl); !fault.empty()) {
      Refusal{protocol::ErrorCode::invalid_request, std::move(fault)}.write_to(result);
    } else if (!state.image().acls().contains(acl)) {
      state.write(AclRecord{acl, true});
    }
  }
  return response;
}

// A rule that several filters match is listed under each.
protocol::DeleteAclsResponse decide(ClusterState& state, const protocol::DeleteAclsRequest& request) {
  protocol::DeleteAclsResponse response;
  std::set<Acl> matched;
  for (const auto& asked : request.filters) {
    auto& result = response.filter_results.emplace_back();
    const AclFilter filter = AclFilter::of(asked);
    if (!filter.is_valid())
      Refusal{protocol::ErrorCode::invalid_request, "the filter has an unknown value"}.write_to(result);
    for (const Acl& acl : state.image().acls()) {
      if (!filter.is_valid() || !filter.matches(acl)) continue;
      matched.insert(acl);
      result.matching_acls.push_back({.resource_type = static_cast<int8_t>(acl.resource),
                                      .resource_name = acl.name,
                                      .pattern_type = static_cast<int8_t>(acl.pattern),
                                      .principal = acl.principal,
                                      .host = acl.host,
                                      .operation = static_cast<int8_t>(acl.operation),
                                      .permission_type = static_cast<int8_t>(acl.permission)});
    }
  }
  for (const Acl& acl : matched) state.write(AclRecord{acl, false});
  return response;
}

}  // namespace klamm::broker
