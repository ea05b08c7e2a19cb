// The codecs for administration, compiled once.
#include "protocol/codec_impl.h"
#include "protocol/messages/alter_configs.h"
#include "protocol/messages/alter_partition_reassignments.h"
#include "protocol/messages/alter_replica_log_dirs.h"
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_records.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_client_quotas.h"
#include "protocol/messages/describe_cluster.h"
#include "protocol/messages/describe_configs.h"
#include "protocol/messages/describe_log_dirs.h"
#include "protocol/messages/describe_producers.h"
#include "protocol/messages/describe_quorum.h"
#include "protocol/messages/describe_topic_partitions.h"
#include "protocol/messages/elect_leaders.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/list_config_resources.h"
#include "protocol/messages/list_partition_reassignments.h"
#include "protocol/messages/unregister_broker.h"
#include "protocol/messages/update_features.h"

KLAMM_INSTANTIATE_API(CreateTopics);
KLAMM_INSTANTIATE_API(DeleteTopics);
KLAMM_INSTANTIATE_API(CreatePartitions);
KLAMM_INSTANTIATE_API(DeleteRecords);
KLAMM_INSTANTIATE_API(IncrementalAlterConfigs);
KLAMM_INSTANTIATE_API(DescribeConfigs);
KLAMM_INSTANTIATE_API(ElectLeaders);
KLAMM_INSTANTIATE_API(AlterPartitionReassignments);
KLAMM_INSTANTIATE_API(ListPartitionReassignments);
KLAMM_INSTANTIATE_API(AlterReplicaLogDirs);
KLAMM_INSTANTIATE_API(DescribeLogDirs);
KLAMM_INSTANTIATE_API(AlterConfigs);
KLAMM_INSTANTIATE_API(DescribeCluster);
KLAMM_INSTANTIATE_API(DescribeTopicPartitions);
KLAMM_INSTANTIATE_API(DescribeProducers);
KLAMM_INSTANTIATE_API(DescribeQuorum);
KLAMM_INSTANTIATE_API(DescribeClientQuotas);
KLAMM_INSTANTIATE_API(UpdateFeatures);
KLAMM_INSTANTIATE_API(UnregisterBroker);
KLAMM_INSTANTIATE_API(ListConfigResources);
