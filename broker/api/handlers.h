// One handler for each request that a broker answers itself, each in the file named after it. A handler runs on its
// connection's fiber and may block; the requests behind it wait.
#pragma once

#include "broker/api/request_context.h"
#include "broker/broker.h"

namespace klamm::protocol {
struct AddOffsetsToTxnRequest;
struct AddOffsetsToTxnResponse;
struct AddPartitionsToTxnRequest;
struct AddPartitionsToTxnResponse;
struct AlterReplicaLogDirsRequest;
struct AlterReplicaLogDirsResponse;
struct ConsumerGroupDescribeRequest;
struct ConsumerGroupDescribeResponse;
struct ConsumerGroupHeartbeatRequest;
struct ConsumerGroupHeartbeatResponse;
struct DeleteGroupsRequest;
struct DeleteGroupsResponse;
struct DeleteRecordsRequest;
struct DeleteRecordsResponse;
struct DescribeClusterRequest;
struct DescribeClusterResponse;
struct DescribeConfigsRequest;
struct DescribeConfigsResponse;
struct DescribeGroupsRequest;
struct DescribeGroupsResponse;
struct DescribeLogDirsRequest;
struct DescribeLogDirsResponse;
struct DescribeProducersRequest;
struct DescribeProducersResponse;
struct DescribeTopicPartitionsRequest;
struct DescribeTopicPartitionsResponse;
struct DescribeTransactionsRequest;
struct DescribeTransactionsResponse;
struct EndTxnRequest;
struct EndTxnResponse;
struct FetchRequest;
struct FetchResponse;
struct FindCoordinatorRequest;
struct FindCoordinatorResponse;
struct HeartbeatRequest;
struct HeartbeatResponse;
struct InitProducerIdRequest;
struct InitProducerIdResponse;
struct JoinGroupRequest;
struct JoinGroupResponse;
struct LeaveGroupRequest;
struct LeaveGroupResponse;
struct ListGroupsRequest;
struct ListGroupsResponse;
struct ListOffsetsRequest;
struct ListOffsetsResponse;
struct ListTransactionsRequest;
struct ListTransactionsResponse;
struct MetadataRequest;
struct MetadataResponse;
struct OffsetCommitRequest;
struct OffsetCommitResponse;
struct OffsetDeleteRequest;
struct OffsetDeleteResponse;
struct OffsetFetchRequest;
struct OffsetFetchResponse;
struct OffsetForLeaderEpochRequest;
struct OffsetForLeaderEpochResponse;
struct ProduceRequest;
struct ProduceResponse;
struct SyncGroupRequest;
struct SyncGroupResponse;
struct TxnOffsetCommitRequest;
struct TxnOffsetCommitResponse;
struct WriteTxnMarkersRequest;
struct WriteTxnMarkersResponse;
}  // namespace klamm::protocol

namespace klamm::broker {

// Records
protocol::ProduceResponse handle(Broker&, const RequestContext&, const protocol::ProduceRequest&);
protocol::FetchResponse handle(Broker&, const RequestContext&, const protocol::FetchRequest&);
protocol::ListOffsetsResponse handle(Broker&, const RequestContext&, const protocol::ListOffsetsRequest&);
protocol::OffsetForLeaderEpochResponse handle(Broker&, const RequestContext&,
                                              const protocol::OffsetForLeaderEpochRequest&);
protocol::DeleteRecordsResponse handle(Broker&, const RequestContext&, const protocol::DeleteRecordsRequest&);
protocol::WriteTxnMarkersResponse handle(Broker&, const RequestContext&, const protocol::WriteTxnMarkersRequest&);
protocol::AlterReplicaLogDirsResponse handle(Broker&, const RequestContext&,
                                             const protocol::AlterReplicaLogDirsRequest&);
protocol::DescribeLogDirsResponse handle(Broker&, const RequestContext&, const protocol::DescribeLogDirsRequest&);
protocol::DescribeProducersResponse handle(Broker&, const RequestContext&, const protocol::DescribeProducersRequest&);

// Metadata
protocol::MetadataResponse handle(Broker&, const RequestContext&, const protocol::MetadataRequest&);
protocol::DescribeConfigsResponse handle(Broker&, const RequestContext&, const protocol::DescribeConfigsRequest&);
protocol::DescribeClusterResponse handle(Broker&, const RequestContext&, const protocol::DescribeClusterRequest&);
protocol::DescribeTopicPartitionsResponse handle(Broker&, const RequestContext&,
                                                 const protocol::DescribeTopicPartitionsRequest&);

// Groups
protocol::FindCoordinatorResponse handle(Broker&, const RequestContext&, const protocol::FindCoordinatorRequest&);
protocol::JoinGroupResponse handle(Broker&, const RequestContext&, const protocol::JoinGroupRequest&);
protocol::SyncGroupResponse handle(Broker&, const RequestContext&, const protocol::SyncGroupRequest&);
protocol::HeartbeatResponse handle(Broker&, const RequestContext&, const protocol::HeartbeatRequest&);
protocol::LeaveGroupResponse handle(Broker&, const RequestContext&, const protocol::LeaveGroupRequest&);
protocol::OffsetCommitResponse handle(Broker&, const RequestContext&, const protocol::OffsetCommitRequest&);
protocol::OffsetFetchResponse handle(Broker&, const RequestContext&, const protocol::OffsetFetchRequest&);
protocol::DescribeGroupsResponse handle(Broker&, const RequestContext&, const protocol::DescribeGroupsRequest&);
protocol::ListGroupsResponse handle(Broker&, const RequestContext&, const protocol::ListGroupsRequest&);
protocol::TxnOffsetCommitResponse handle(Broker&, const RequestContext&, const protocol::TxnOffsetCommitRequest&);
protocol::DeleteGroupsResponse handle(Broker&, const RequestContext&, const protocol::DeleteGroupsRequest&);
protocol::OffsetDeleteResponse handle(Broker&, const RequestContext&, const protocol::OffsetDeleteRequest&);
protocol::ConsumerGroupHeartbeatResponse handle(Broker&, const RequestContext&,
                                                const protocol::ConsumerGroupHeartbeatRequest&);
protocol::ConsumerGroupDescribeResponse handle(Broker&, const RequestContext&,
                                               const protocol::ConsumerGroupDescribeRequest&);

// Transactions
protocol::InitProducerIdResponse handle(Broker&, const RequestContext&, const protocol::InitProducerIdRequest&);
protocol::AddPartitionsToTxnResponse handle(Broker&, const RequestContext&, const protocol::AddPartitionsToTxnRequest&);
protocol::AddOffsetsToTxnResponse handle(Broker&, const RequestContext&, const protocol::AddOffsetsToTxnRequest&);
protocol::EndTxnResponse handle(Broker&, const RequestContext&, const protocol::EndTxnRequest&);
protocol::DescribeTransactionsResponse handle(Broker&, const RequestContext&,
                                              const protocol::DescribeTransactionsRequest&);
protocol::ListTransactionsResponse handle(Broker&, const RequestContext&, const protocol::ListTransactionsRequest&);

}  // namespace klamm::broker
