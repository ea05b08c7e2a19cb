// The requests of share groups (KIP-932).
#pragma once

#include <string>

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "protocol/errors.h"

namespace klamm::protocol {
struct AlterShareGroupOffsetsRequest;
struct AlterShareGroupOffsetsResponse;
struct DeleteShareGroupOffsetsRequest;
struct DeleteShareGroupOffsetsResponse;
struct DeleteShareGroupStateRequest;
struct DeleteShareGroupStateResponse;
struct DescribeShareGroupOffsetsRequest;
struct DescribeShareGroupOffsetsResponse;
struct InitializeShareGroupStateRequest;
struct InitializeShareGroupStateResponse;
struct ReadShareGroupStateRequest;
struct ReadShareGroupStateResponse;
struct ReadShareGroupStateSummaryRequest;
struct ReadShareGroupStateSummaryResponse;
struct ShareAcknowledgeRequest;
struct ShareAcknowledgeResponse;
struct ShareFetchRequest;
struct ShareFetchResponse;
struct ShareGroupDescribeRequest;
struct ShareGroupDescribeResponse;
struct ShareGroupHeartbeatRequest;
struct ShareGroupHeartbeatResponse;
struct WriteShareGroupStateRequest;
struct WriteShareGroupStateResponse;
}  // namespace klamm::protocol

namespace klamm::broker {

// To the group coordinator
protocol::ShareGroupHeartbeatResponse handle(Broker&, const RequestContext&,
                                             const protocol::ShareGroupHeartbeatRequest&);
protocol::ShareGroupDescribeResponse handle(Broker&, const RequestContext&, const protocol::ShareGroupDescribeRequest&);
protocol::DescribeShareGroupOffsetsResponse handle(Broker&, const RequestContext&,
                                                   const protocol::DescribeShareGroupOffsetsRequest&);
protocol::AlterShareGroupOffsetsResponse handle(Broker&, const RequestContext&,
                                                const protocol::AlterShareGroupOffsetsRequest&);
protocol::DeleteShareGroupOffsetsResponse handle(Broker&, const RequestContext&,
                                                 const protocol::DeleteShareGroupOffsetsRequest&);

// To a partition's leader
protocol::ShareFetchResponse handle(Broker&, const RequestContext&, const protocol::ShareFetchRequest&);
protocol::ShareAcknowledgeResponse handle(Broker&, const RequestContext&, const protocol::ShareAcknowledgeRequest&);

// From brokers to the share coordinator
protocol::InitializeShareGroupStateResponse handle(Broker&, const RequestContext&,
                                                   const protocol::InitializeShareGroupStateRequest&);
protocol::ReadShareGroupStateResponse handle(Broker&, const RequestContext&,
                                             const protocol::ReadShareGroupStateRequest&);
protocol::WriteShareGroupStateResponse handle(Broker&, const RequestContext&,
                                              const protocol::WriteShareGroupStateRequest&);
protocol::DeleteShareGroupStateResponse handle(Broker&, const RequestContext&,
                                               const protocol::DeleteShareGroupStateRequest&);
protocol::ReadShareGroupStateSummaryResponse handle(Broker&, const RequestContext&,
                                                    const protocol::ReadShareGroupStateSummaryRequest&);

// What must succeed before a group is deleted, if it is a share group. Blocks.
protocol::ErrorCode delete_share_states(Broker& broker, const std::string& group_id);

inline bool is_share_member_id(const std::string& id) {
  constexpr size_t length_of_a_uuid = 36;
  return !id.empty() && id.size() <= length_of_a_uuid;
}

}  // namespace klamm::broker
