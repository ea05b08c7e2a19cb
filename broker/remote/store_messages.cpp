#include "broker/remote/store_messages.h"

#include "protocol/codec_impl.h"

KLAMM_INSTANTIATE_CODEC(klamm::broker::StoredSegment);
KLAMM_INSTANTIATE_CODEC(klamm::broker::StoreRequest);
KLAMM_INSTANTIATE_CODEC(klamm::broker::StoreResponse);
