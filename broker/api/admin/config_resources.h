// The requests that list what has settings or quotas.
#pragma once

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "protocol/messages/describe_client_quotas.h"
#include "protocol/messages/list_config_resources.h"

namespace klamm::broker {

protocol::ListConfigResourcesResponse handle(Broker&, const RequestContext&,
                                             const protocol::ListConfigResourcesRequest&);
protocol::DescribeClientQuotasResponse handle(Broker&, const RequestContext&,
                                              const protocol::DescribeClientQuotasRequest&);

}  // namespace klamm::broker
