// The codecs for groups and transactions, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/add_offsets_to_txn.h"
#include "protocol/messages/add_partitions_to_txn.h"
#include "protocol/messages/consumer_group_describe.h"
#include "protocol/messages/consumer_group_heartbeat.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/delete_groups.h"
#include "protocol/messages/describe_groups.h"
#include "protocol/messages/describe_transactions.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/list_groups.h"
#include "protocol/messages/list_transactions.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_delete.h"
#include "protocol/messages/offset_fetch.h"
#include "protocol/messages/sync_group.h"
#include "protocol/messages/txn_offset_commit.h"
#include "protocol/messages/write_txn_markers.h"

KLAMM_INSTANTIATE_API(FindCoordinator);
KLAMM_INSTANTIATE_API(JoinGroup);
KLAMM_INSTANTIATE_API(SyncGroup);
KLAMM_INSTANTIATE_API(Heartbeat);
KLAMM_INSTANTIATE_API(LeaveGroup);
KLAMM_INSTANTIATE_API(OffsetCommit);
KLAMM_INSTANTIATE_API(OffsetFetch);
KLAMM_INSTANTIATE_API(DescribeGroups);
KLAMM_INSTANTIATE_API(ListGroups);
KLAMM_INSTANTIATE_API(InitProducerId);
KLAMM_INSTANTIATE_API(AddPartitionsToTxn);
KLAMM_INSTANTIATE_API(AddOffsetsToTxn);
KLAMM_INSTANTIATE_API(EndTxn);
KLAMM_INSTANTIATE_API(WriteTxnMarkers);
KLAMM_INSTANTIATE_API(TxnOffsetCommit);
KLAMM_INSTANTIATE_API(DeleteGroups);
KLAMM_INSTANTIATE_API(OffsetDelete);
KLAMM_INSTANTIATE_API(ConsumerGroupHeartbeat);
KLAMM_INSTANTIATE_API(ConsumerGroupDescribe);
KLAMM_INSTANTIATE_API(DescribeTransactions);
KLAMM_INSTANTIATE_API(ListTransactions);
KLAMM_INSTANTIATE_CODEC(klamm::protocol::ConsumerProtocolSubscription);
KLAMM_INSTANTIATE_CODEC(klamm::protocol::ConsumerProtocolAssignment);
