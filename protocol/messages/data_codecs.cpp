// The codecs for reading and writing partitions, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/list_offsets.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/offset_for_leader_epoch.h"
#include "protocol/messages/produce.h"

KLAMM_INSTANTIATE_API(Produce);
KLAMM_INSTANTIATE_API(Fetch);
KLAMM_INSTANTIATE_API(ListOffsets);
KLAMM_INSTANTIATE_API(Metadata);
KLAMM_INSTANTIATE_API(ApiVersions);
KLAMM_INSTANTIATE_API(OffsetForLeaderEpoch);
