// The requests that list and change access rules.
#pragma once

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "protocol/messages/create_acls.h"
#include "protocol/messages/delete_acls.h"
#include "protocol/messages/describe_acls.h"

namespace klamm::broker {

protocol::DescribeAclsResponse handle(Broker&, const RequestContext&, const protocol::DescribeAclsRequest&);
protocol::CreateAclsResponse handle(Broker&, const RequestContext&, const protocol::CreateAclsRequest&);
protocol::DeleteAclsResponse handle(Broker&, const RequestContext&, const protocol::DeleteAclsRequest&);

}  // namespace klamm::broker
