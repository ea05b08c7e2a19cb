#include "check/brokers/stored_records.h"

#include "protocol/codec_impl.h"

KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::Topic);
KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::Partition);
KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::PartitionChange);
KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::Config);
KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::BrokerChange);
KLAMM_INSTANTIATE_CODEC(klamm::brokers::stored::ClassicGroup);
