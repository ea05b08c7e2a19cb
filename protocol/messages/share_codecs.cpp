// The codecs for share groups, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/alter_share_group_offsets.h"
#include "protocol/messages/delete_share_group_offsets.h"
#include "protocol/messages/delete_share_group_state.h"
#include "protocol/messages/describe_share_group_offsets.h"
#include "protocol/messages/initialize_share_group_state.h"
#include "protocol/messages/read_share_group_state.h"
#include "protocol/messages/read_share_group_state_summary.h"
#include "protocol/messages/share_acknowledge.h"
#include "protocol/messages/share_fetch.h"
#include "protocol/messages/share_group_describe.h"
#include "protocol/messages/share_group_heartbeat.h"
#include "protocol/messages/write_share_group_state.h"

KLAMM_INSTANTIATE_API(ShareGroupHeartbeat);
KLAMM_INSTANTIATE_API(ShareGroupDescribe);
KLAMM_INSTANTIATE_API(ShareFetch);
KLAMM_INSTANTIATE_API(ShareAcknowledge);
KLAMM_INSTANTIATE_API(InitializeShareGroupState);
KLAMM_INSTANTIATE_API(ReadShareGroupState);
KLAMM_INSTANTIATE_API(WriteShareGroupState);
KLAMM_INSTANTIATE_API(DeleteShareGroupState);
KLAMM_INSTANTIATE_API(ReadShareGroupStateSummary);
KLAMM_INSTANTIATE_API(DescribeShareGroupOffsets);
KLAMM_INSTANTIATE_API(AlterShareGroupOffsets);
KLAMM_INSTANTIATE_API(DeleteShareGroupOffsets);
