// DescribeCluster: the brokers, and which of them stands in for the controller.
#include "protocol/messages/describe_cluster.h"

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/security/acl.h"

namespace klamm::broker {

using namespace protocol;

DescribeClusterResponse handle(Broker& broker, const RequestContext& /*context*/,
                               const DescribeClusterRequest& request) {
  constexpr int8_t brokers = 1;
  constexpr int8_t controllers = 2;
  if (request.endpoint_type != brokers) {
    return {.error_code = request.endpoint_type == controllers ? ErrorCode::mismatched_endpoint_type
                                                               : ErrorCode::unsupported_endpoint_type,
            .error_message = "this is a broker's endpoint"};
  }
  DescribeClusterResponse response{.cluster_id = broker.config.cluster_id};
  if (request.include_cluster_authorized_operations)
    response.cluster_authorized_operations = operations_of(AclResource::cluster);
  for (const auto& [id, registration] : broker.cluster->image().brokers()) {
    if (registration.fenced && !request.include_fenced_brokers) continue;
    response.brokers.push_back({id, registration.host, registration.port, registration.rack, registration.fenced});
    if (!registration.fenced && (response.controller_id == no_node || id == broker.id())) response.controller_id = id;
  }
  return response;
}

}  // namespace klamm::broker
