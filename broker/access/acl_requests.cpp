#include "broker/access/acl_requests.h"

#include "broker/access/authorizer.h"
#include "broker/api/forward.h"
#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

using protocol::ErrorCode;

protocol::DescribeAclsResponse handle(Broker& broker, const RequestContext&,
                                      const protocol::DescribeAclsRequest& request) {
  if (!has_authorizer(broker.config))
    return {.error_code = ErrorCode::security_disabled, .error_message = "the broker has no authorizer"};
  const auto filter = protocol::AclFilter::of(request);
  if (!filter.is_valid())
    return {.error_code = ErrorCode::invalid_request, .error_message = "the filter has an unknown value"};
  protocol::DescribeAclsResponse response;
  const protocol::Acl* last = nullptr;
  for (const protocol::Acl& acl : broker.cluster->image().acls()) {
    if (!filter.matches(acl)) continue;
    if (last == nullptr || last->resource != acl.resource || last->name != acl.name || last->pattern != acl.pattern)
      response.resources.push_back({static_cast<int8_t>(acl.resource), acl.name, static_cast<int8_t>(acl.pattern)});
    response.resources.back().acls.push_back(
        {acl.principal, acl.host, static_cast<int8_t>(acl.operation), static_cast<int8_t>(acl.permission)});
    last = &acl;
  }
  return response;
}

protocol::CreateAclsResponse handle(Broker& broker, const RequestContext&, const protocol::CreateAclsRequest& request) {
  return has_authorizer(broker.config) ? forward_to_controller(broker, request)
                                       : protocol::error_response(request, ErrorCode::security_disabled);
}

protocol::DeleteAclsResponse handle(Broker& broker, const RequestContext&, const protocol::DeleteAclsRequest& request) {
  return has_authorizer(broker.config) ? forward_to_controller(broker, request)
                                       : protocol::error_response(request, ErrorCode::security_disabled);
}

}  // namespace klamm::broker
