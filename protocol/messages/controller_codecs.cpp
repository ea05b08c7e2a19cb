// The codecs for the quorum and its brokers, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/allocate_producer_ids.h"
#include "protocol/messages/alter_partition.h"
#include "protocol/messages/assign_replicas_to_dirs.h"
#include "protocol/messages/begin_quorum_epoch.h"
#include "protocol/messages/broker_heartbeat.h"
#include "protocol/messages/broker_registration.h"
#include "protocol/messages/controller_registration.h"
#include "protocol/messages/end_quorum_epoch.h"
#include "protocol/messages/fetch_snapshot.h"
#include "protocol/messages/vote.h"

KLAMM_INSTANTIATE_API(BrokerRegistration);
KLAMM_INSTANTIATE_API(BrokerHeartbeat);
KLAMM_INSTANTIATE_API(AlterPartition);
KLAMM_INSTANTIATE_API(AllocateProducerIds);
KLAMM_INSTANTIATE_API(Vote);
KLAMM_INSTANTIATE_API(BeginQuorumEpoch);
KLAMM_INSTANTIATE_API(EndQuorumEpoch);
KLAMM_INSTANTIATE_API(AssignReplicasToDirs);
KLAMM_INSTANTIATE_API(FetchSnapshot);
KLAMM_INSTANTIATE_API(ControllerRegistration);
