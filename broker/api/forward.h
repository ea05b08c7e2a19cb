// The admin requests that a broker passes on to the active controller.
#pragma once

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "broker/metadata/controller_channel.h"
#include "protocol/error_reply.h"
#include "protocol/messages/alter_configs.h"
#include "protocol/messages/alter_partition_reassignments.h"
#include "protocol/messages/alter_user_scram_credentials.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_quorum.h"
#include "protocol/messages/elect_leaders.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/list_partition_reassignments.h"
#include "protocol/messages/unregister_broker.h"
#include "protocol/messages/update_features.h"

namespace klamm::broker {

template <class Request>
typename Request::Response forward_to_controller(Broker& broker, const Request& request) {
  ControllerChannel channel{broker.host, *broker.cluster};
  auto response = channel.call(request);
  return response ? std::move(*response) : protocol::error_response(request, protocol::ErrorCode::request_timed_out);
}

protocol::CreateTopicsResponse handle(Broker&, const RequestContext&, const protocol::CreateTopicsRequest&);
protocol::DeleteTopicsResponse handle(Broker&, const RequestContext&, const protocol::DeleteTopicsRequest&);
protocol::CreatePartitionsResponse handle(Broker&, const RequestContext&, const protocol::CreatePartitionsRequest&);
protocol::IncrementalAlterConfigsResponse handle(Broker&, const RequestContext&,
                                                 const protocol::IncrementalAlterConfigsRequest&);
protocol::AlterUserScramCredentialsResponse handle(Broker&, const RequestContext&,
                                                   const protocol::AlterUserScramCredentialsRequest&);
protocol::UpdateFeaturesResponse handle(Broker&, const RequestContext&, const protocol::UpdateFeaturesRequest&);
protocol::UnregisterBrokerResponse handle(Broker&, const RequestContext&, const protocol::UnregisterBrokerRequest&);
protocol::ElectLeadersResponse handle(Broker&, const RequestContext&, const protocol::ElectLeadersRequest&);
protocol::AlterPartitionReassignmentsResponse handle(Broker&, const RequestContext&,
                                                     const protocol::AlterPartitionReassignmentsRequest&);
protocol::ListPartitionReassignmentsResponse handle(Broker&, const RequestContext&,
                                                    const protocol::ListPartitionReassignmentsRequest&);
protocol::AlterConfigsResponse handle(Broker&, const RequestContext&, const protocol::AlterConfigsRequest&);
protocol::DescribeQuorumResponse handle(Broker&, const RequestContext&, const protocol::DescribeQuorumRequest&);

}  // namespace klamm::broker
