// The one table of the requests that Klamm speaks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// X(enumerator, Name, key, oldest version, newest version, first flexible version)
#define KLAMM_APIS(X)                                                           \
  X(produce, Produce, 0, 3, 13, 9)                                              \
  X(fetch, Fetch, 1, 4, 18, 12)                                                 \
  X(list_offsets, ListOffsets, 2, 1, 11, 6)                                     \
  X(metadata, Metadata, 3, 0, 13, 9)                                            \
  X(offset_commit, OffsetCommit, 8, 1, 10, 8)                                   \
  X(offset_fetch, OffsetFetch, 9, 0, 10, 6)                                     \
  X(find_coordinator, FindCoordinator, 10, 0, 6, 3)                             \
  X(join_group, JoinGroup, 11, 0, 9, 6)                                         \
  X(heartbeat, Heartbeat, 12, 0, 4, 4)                                          \
  X(leave_group, LeaveGroup, 13, 0, 5, 4)                                       \
  X(sync_group, SyncGroup, 14, 0, 5, 4)                                         \
  X(describe_groups, DescribeGroups, 15, 0, 6, 5)                               \
  X(list_groups, ListGroups, 16, 0, 5, 3)                                       \
  X(sasl_handshake, SaslHandshake, 17, 0, 1, INT16_MAX)                         \
  X(api_versions, ApiVersions, 18, 0, 5, 3)                                     \
  X(create_topics, CreateTopics, 19, 0, 7, 5)                                   \
  X(delete_topics, DeleteTopics, 20, 0, 6, 4)                                   \
  X(delete_records, DeleteRecords, 21, 0, 2, 2)                                 \
  X(init_producer_id, InitProducerId, 22, 0, 5, 2)                              \
  X(offset_for_leader_epoch, OffsetForLeaderEpoch, 23, 0, 4, 4)                 \
  X(add_partitions_to_txn, AddPartitionsToTxn, 24, 0, 5, 3)                     \
  X(add_offsets_to_txn, AddOffsetsToTxn, 25, 0, 4, 3)                           \
  X(end_txn, EndTxn, 26, 0, 5, 3)                                               \
  X(write_txn_markers, WriteTxnMarkers, 27, 0, 2, 1)                            \
  X(txn_offset_commit, TxnOffsetCommit, 28, 0, 6, 3)                            \
  X(describe_acls, DescribeAcls, 29, 0, 3, 2)                                   \
  X(create_acls, CreateAcls, 30, 0, 3, 2)                                       \
  X(delete_acls, DeleteAcls, 31, 0, 3, 2)                                       \
  X(describe_configs, DescribeConfigs, 32, 0, 4, 4)                             \
  X(alter_configs, AlterConfigs, 33, 0, 2, 2)                                   \
  X(alter_replica_log_dirs, AlterReplicaLogDirs, 34, 0, 2, 2)                   \
  X(describe_log_dirs, DescribeLogDirs, 35, 0, 5, 2)                            \
  X(sasl_authenticate, SaslAuthenticate, 36, 0, 2, 2)                           \
  X(create_partitions, CreatePartitions, 37, 0, 3, 2)                           \
  X(delete_groups, DeleteGroups, 42, 0, 3, 2)                                   \
  X(elect_leaders, ElectLeaders, 43, 0, 2, 2)                                   \
  X(incremental_alter_configs, IncrementalAlterConfigs, 44, 0, 1, 1)            \
  X(alter_partition_reassignments, AlterPartitionReassignments, 45, 0, 1, 0)    \
  X(list_partition_reassignments, ListPartitionReassignments, 46, 0, 0, 0)      \
  X(offset_delete, OffsetDelete, 47, 0, 0, INT16_MAX)                           \
  X(describe_client_quotas, DescribeClientQuotas, 48, 0, 1, 1)                  \
  X(describe_user_scram_credentials, DescribeUserScramCredentials, 50, 0, 0, 0) \
  X(alter_user_scram_credentials, AlterUserScramCredentials, 51, 0, 0, 0)       \
  X(vote, Vote, 52, 0, 2, 0)                                                    \
  X(begin_quorum_epoch, BeginQuorumEpoch, 53, 0, 1, 1)                          \
  X(end_quorum_epoch, EndQuorumEpoch, 54, 0, 1, 1)                              \
  X(describe_quorum, DescribeQuorum, 55, 0, 2, 0)                               \
  X(alter_partition, AlterPartition, 56, 2, 3, 0)                               \
  X(update_features, UpdateFeatures, 57, 0, 2, 0)                               \
  X(fetch_snapshot, FetchSnapshot, 59, 0, 1, 0)                                 \
  X(describe_cluster, DescribeCluster, 60, 0, 2, 0)                             \
  X(describe_producers, DescribeProducers, 61, 0, 0, 0)                         \
  X(broker_registration, BrokerRegistration, 62, 0, 4, 0)                       \
  X(broker_heartbeat, BrokerHeartbeat, 63, 0, 2, 0)                             \
  X(unregister_broker, UnregisterBroker, 64, 0, 0, 0)                           \
  X(describe_transactions, DescribeTransactions, 65, 0, 0, 0)                   \
  X(list_transactions, ListTransactions, 66, 0, 2, 0)                           \
  X(allocate_producer_ids, AllocateProducerIds, 67, 0, 0, 0)                    \
  X(consumer_group_heartbeat, ConsumerGroupHeartbeat, 68, 0, 1, 0)              \
  X(consumer_group_describe, ConsumerGroupDescribe, 69, 0, 1, 0)                \
  X(controller_registration, ControllerRegistration, 70, 0, 0, 0)               \
  X(assign_replicas_to_dirs, AssignReplicasToDirs, 73, 0, 0, 0)                 \
  X(list_config_resources, ListConfigResources, 74, 0, 1, 0)                    \
  X(describe_topic_partitions, DescribeTopicPartitions, 75, 0, 0, 0)            \
  X(share_group_heartbeat, ShareGroupHeartbeat, 76, 1, 1, 0)                    \
  X(share_group_describe, ShareGroupDescribe, 77, 1, 1, 0)                      \
  X(share_fetch, ShareFetch, 78, 1, 2, 0)                                       \
  X(share_acknowledge, ShareAcknowledge, 79, 1, 2, 0)                           \
  X(initialize_share_group_state, InitializeShareGroupState, 83, 0, 0, 0)       \
  X(read_share_group_state, ReadShareGroupState, 84, 0, 0, 0)                   \
  X(write_share_group_state, WriteShareGroupState, 85, 0, 1, 0)                 \
  X(delete_share_group_state, DeleteShareGroupState, 86, 0, 0, 0)               \
  X(read_share_group_state_summary, ReadShareGroupStateSummary, 87, 0, 1, 0)    \
  X(describe_share_group_offsets, DescribeShareGroupOffsets, 90, 0, 1, 0)       \
  X(alter_share_group_offsets, AlterShareGroupOffsets, 91, 0, 0, 0)             \
  X(delete_share_group_offsets, DeleteShareGroupOffsets, 92, 0, 0, 0)

namespace klamm::protocol {

enum class ApiKey : int16_t {
#define KLAMM_ENUMERATOR(enumerator, name, key, ...) enumerator = (key),
  KLAMM_APIS(KLAMM_ENUMERATOR)
#undef KLAMM_ENUMERATOR
};

// One more than the largest key: the size of an array indexed by key. Keys have gaps.
inline constexpr size_t api_key_count = static_cast<size_t>(ApiKey::delete_share_group_offsets) + 1;

struct ApiInfo {
  std::string_view name;  // "OffsetCommit"
  int16_t min_version = 0;
  int16_t max_version = -1;
  int16_t first_flexible = 0;  // KIP-482: compact lengths and tagged fields

  constexpr bool supports(int16_t version) const { return min_version <= version && version <= max_version; }
};

// For a key that is not in the table: no name, and no version supported.
const ApiInfo& api_info(ApiKey key);

std::optional<ApiKey> find_api(std::string_view name);

// In order of key.
std::span<const ApiKey> all_apis();

}  // namespace klamm::protocol
