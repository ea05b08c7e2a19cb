// Kafka's error codes, and which of them a client may retry.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// X(enumerator, NAME, code, kind)
#define KLAMM_ERRORS(X)                                                                        \
  X(unknown_server_error, UNKNOWN_SERVER_ERROR, -1, lasting)                                   \
  X(none, NONE, 0, lasting)                                                                    \
  X(offset_out_of_range, OFFSET_OUT_OF_RANGE, 1, lasting)                                      \
  X(corrupt_message, CORRUPT_MESSAGE, 2, retriable)                                            \
  X(unknown_topic_or_partition, UNKNOWN_TOPIC_OR_PARTITION, 3, stale_metadata)                 \
  X(invalid_fetch_size, INVALID_FETCH_SIZE, 4, lasting)                                        \
  X(leader_not_available, LEADER_NOT_AVAILABLE, 5, stale_metadata)                             \
  X(not_leader_or_follower, NOT_LEADER_OR_FOLLOWER, 6, stale_metadata)                         \
  X(request_timed_out, REQUEST_TIMED_OUT, 7, retriable)                                        \
  X(broker_not_available, BROKER_NOT_AVAILABLE, 8, lasting)                                    \
  X(replica_not_available, REPLICA_NOT_AVAILABLE, 9, stale_metadata)                           \
  X(message_too_large, MESSAGE_TOO_LARGE, 10, lasting)                                         \
  X(stale_controller_epoch, STALE_CONTROLLER_EPOCH, 11, lasting)                               \
  X(offset_metadata_too_large, OFFSET_METADATA_TOO_LARGE, 12, lasting)                         \
  X(network_exception, NETWORK_EXCEPTION, 13, stale_metadata)                                  \
  X(coordinator_load_in_progress, COORDINATOR_LOAD_IN_PROGRESS, 14, retriable)                 \
  X(coordinator_not_available, COORDINATOR_NOT_AVAILABLE, 15, retriable)                       \
  X(not_coordinator, NOT_COORDINATOR, 16, retriable)                                           \
  X(invalid_topic_exception, INVALID_TOPIC_EXCEPTION, 17, lasting)                             \
  X(record_list_too_large, RECORD_LIST_TOO_LARGE, 18, lasting)                                 \
  X(not_enough_replicas, NOT_ENOUGH_REPLICAS, 19, retriable)                                   \
  X(not_enough_replicas_after_append, NOT_ENOUGH_REPLICAS_AFTER_APPEND, 20, retriable)         \
  X(invalid_required_acks, INVALID_REQUIRED_ACKS, 21, lasting)                                 \
  X(illegal_generation, ILLEGAL_GENERATION, 22, lasting)                                       \
  X(inconsistent_group_protocol, INCONSISTENT_GROUP_PROTOCOL, 23, lasting)                     \
  X(invalid_group_id, INVALID_GROUP_ID, 24, lasting)                                           \
  X(unknown_member_id, UNKNOWN_MEMBER_ID, 25, lasting)                                         \
  X(invalid_session_timeout, INVALID_SESSION_TIMEOUT, 26, lasting)                             \
  X(rebalance_in_progress, REBALANCE_IN_PROGRESS, 27, lasting)                                 \
  X(invalid_commit_offset_size, INVALID_COMMIT_OFFSET_SIZE, 28, lasting)                       \
  X(topic_authorization_failed, TOPIC_AUTHORIZATION_FAILED, 29, lasting)                       \
  X(group_authorization_failed, GROUP_AUTHORIZATION_FAILED, 30, lasting)                       \
  X(cluster_authorization_failed, CLUSTER_AUTHORIZATION_FAILED, 31, lasting)                   \
  X(invalid_timestamp, INVALID_TIMESTAMP, 32, lasting)                                         \
  X(unsupported_sasl_mechanism, UNSUPPORTED_SASL_MECHANISM, 33, lasting)                       \
  X(illegal_sasl_state, ILLEGAL_SASL_STATE, 34, lasting)                                       \
  X(unsupported_version, UNSUPPORTED_VERSION, 35, lasting)                                     \
  X(topic_already_exists, TOPIC_ALREADY_EXISTS, 36, lasting)                                   \
  X(invalid_partitions, INVALID_PARTITIONS, 37, lasting)                                       \
  X(invalid_replication_factor, INVALID_REPLICATION_FACTOR, 38, lasting)                       \
  X(invalid_replica_assignment, INVALID_REPLICA_ASSIGNMENT, 39, lasting)                       \
  X(invalid_config, INVALID_CONFIG, 40, lasting)                                               \
  X(not_controller, NOT_CONTROLLER, 41, retriable)                                             \
  X(invalid_request, INVALID_REQUEST, 42, lasting)                                             \
  X(unsupported_for_message_format, UNSUPPORTED_FOR_MESSAGE_FORMAT, 43, lasting)               \
  X(policy_violation, POLICY_VIOLATION, 44, lasting)                                           \
  X(out_of_order_sequence_number, OUT_OF_ORDER_SEQUENCE_NUMBER, 45, lasting)                   \
  X(duplicate_sequence_number, DUPLICATE_SEQUENCE_NUMBER, 46, lasting)                         \
  X(invalid_producer_epoch, INVALID_PRODUCER_EPOCH, 47, lasting)                               \
  X(invalid_txn_state, INVALID_TXN_STATE, 48, lasting)                                         \
  X(invalid_producer_id_mapping, INVALID_PRODUCER_ID_MAPPING, 49, lasting)                     \
  X(invalid_transaction_timeout, INVALID_TRANSACTION_TIMEOUT, 50, lasting)                     \
  X(concurrent_transactions, CONCURRENT_TRANSACTIONS, 51, retriable)                           \
  X(transaction_coordinator_fenced, TRANSACTION_COORDINATOR_FENCED, 52, lasting)               \
  X(transactional_id_authorization_failed, TRANSACTIONAL_ID_AUTHORIZATION_FAILED, 53, lasting) \
  X(security_disabled, SECURITY_DISABLED, 54, lasting)                                         \
  X(operation_not_attempted, OPERATION_NOT_ATTEMPTED, 55, lasting)                             \
  X(kafka_storage_error, KAFKA_STORAGE_ERROR, 56, stale_metadata)                              \
  X(log_dir_not_found, LOG_DIR_NOT_FOUND, 57, lasting)                                         \
  X(sasl_authentication_failed, SASL_AUTHENTICATION_FAILED, 58, lasting)                       \
  X(unknown_producer_id, UNKNOWN_PRODUCER_ID, 59, lasting)                                     \
  X(reassignment_in_progress, REASSIGNMENT_IN_PROGRESS, 60, lasting)                           \
  X(delegation_token_auth_disabled, DELEGATION_TOKEN_AUTH_DISABLED, 61, lasting)               \
  X(delegation_token_not_found, DELEGATION_TOKEN_NOT_FOUND, 62, lasting)                       \
  X(delegation_token_owner_mismatch, DELEGATION_TOKEN_OWNER_MISMATCH, 63, lasting)             \
  X(delegation_token_request_not_allowed, DELEGATION_TOKEN_REQUEST_NOT_ALLOWED, 64, lasting)   \
  X(delegation_token_authorization_failed, DELEGATION_TOKEN_AUTHORIZATION_FAILED, 65, lasting) \
  X(delegation_token_expired, DELEGATION_TOKEN_EXPIRED, 66, lasting)                           \
  X(invalid_principal_type, INVALID_PRINCIPAL_TYPE, 67, lasting)                               \
  X(non_empty_group, NON_EMPTY_GROUP, 68, lasting)                                             \
  X(group_id_not_found, GROUP_ID_NOT_FOUND, 69, lasting)                                       \
  X(fetch_session_id_not_found, FETCH_SESSION_ID_NOT_FOUND, 70, retriable)                     \
  X(invalid_fetch_session_epoch, INVALID_FETCH_SESSION_EPOCH, 71, retriable)                   \
  X(listener_not_found, LISTENER_NOT_FOUND, 72, stale_metadata)                                \
  X(topic_deletion_disabled, TOPIC_DELETION_DISABLED, 73, lasting)                             \
  X(fenced_leader_epoch, FENCED_LEADER_EPOCH, 74, stale_metadata)                              \
  X(unknown_leader_epoch, UNKNOWN_LEADER_EPOCH, 75, retriable)                                 \
  X(unsupported_compression_type, UNSUPPORTED_COMPRESSION_TYPE, 76, lasting)                   \
  X(stale_broker_epoch, STALE_BROKER_EPOCH, 77, lasting)                                       \
  X(offset_not_available, OFFSET_NOT_AVAILABLE, 78, retriable)                                 \
  X(member_id_required, MEMBER_ID_REQUIRED, 79, lasting)                                       \
  X(preferred_leader_not_available, PREFERRED_LEADER_NOT_AVAILABLE, 80, stale_metadata)        \
  X(group_max_size_reached, GROUP_MAX_SIZE_REACHED, 81, lasting)                               \
  X(fenced_instance_id, FENCED_INSTANCE_ID, 82, lasting)                                       \
  X(eligible_leaders_not_available, ELIGIBLE_LEADERS_NOT_AVAILABLE, 83, stale_metadata)        \
  X(election_not_needed, ELECTION_NOT_NEEDED, 84, stale_metadata)                              \
  X(no_reassignment_in_progress, NO_REASSIGNMENT_IN_PROGRESS, 85, lasting)                     \
  X(group_subscribed_to_topic, GROUP_SUBSCRIBED_TO_TOPIC, 86, lasting)                         \
  X(invalid_record, INVALID_RECORD, 87, lasting)                                               \
  X(unstable_offset_commit, UNSTABLE_OFFSET_COMMIT, 88, retriable)                             \
  X(throttling_quota_exceeded, THROTTLING_QUOTA_EXCEEDED, 89, retriable)                       \
  X(producer_fenced, PRODUCER_FENCED, 90, lasting)                                             \
  X(resource_not_found, RESOURCE_NOT_FOUND, 91, lasting)                                       \
  X(duplicate_resource, DUPLICATE_RESOURCE, 92, lasting)                                       \
  X(unacceptable_credential, UNACCEPTABLE_CREDENTIAL, 93, lasting)                             \
  X(inconsistent_voter_set, INCONSISTENT_VOTER_SET, 94, lasting)                               \
  X(invalid_update_version, INVALID_UPDATE_VERSION, 95, lasting)                               \
  X(feature_update_failed, FEATURE_UPDATE_FAILED, 96, lasting)                                 \
  X(principal_deserialization_failure, PRINCIPAL_DESERIALIZATION_FAILURE, 97, lasting)         \
  X(snapshot_not_found, SNAPSHOT_NOT_FOUND, 98, lasting)                                       \
  X(position_out_of_range, POSITION_OUT_OF_RANGE, 99, lasting)                                 \
  X(unknown_topic_id, UNKNOWN_TOPIC_ID, 100, stale_metadata)                                   \
  X(duplicate_broker_registration, DUPLICATE_BROKER_REGISTRATION, 101, lasting)                \
  X(broker_id_not_registered, BROKER_ID_NOT_REGISTERED, 102, lasting)                          \
  X(inconsistent_topic_id, INCONSISTENT_TOPIC_ID, 103, stale_metadata)                         \
  X(inconsistent_cluster_id, INCONSISTENT_CLUSTER_ID, 104, lasting)                            \
  X(transactional_id_not_found, TRANSACTIONAL_ID_NOT_FOUND, 105, lasting)                      \
  X(fetch_session_topic_id_error, FETCH_SESSION_TOPIC_ID_ERROR, 106, retriable)                \
  X(ineligible_replica, INELIGIBLE_REPLICA, 107, lasting)                                      \
  X(new_leader_elected, NEW_LEADER_ELECTED, 108, lasting)                                      \
  X(offset_moved_to_tiered_storage, OFFSET_MOVED_TO_TIERED_STORAGE, 109, lasting)              \
  X(fenced_member_epoch, FENCED_MEMBER_EPOCH, 110, lasting)                                    \
  X(unreleased_instance_id, UNRELEASED_INSTANCE_ID, 111, lasting)                              \
  X(unsupported_assignor, UNSUPPORTED_ASSIGNOR, 112, lasting)                                  \
  X(stale_member_epoch, STALE_MEMBER_EPOCH, 113, lasting)                                      \
  X(mismatched_endpoint_type, MISMATCHED_ENDPOINT_TYPE, 114, lasting)                          \
  X(unsupported_endpoint_type, UNSUPPORTED_ENDPOINT_TYPE, 115, lasting)                        \
  X(unknown_controller_id, UNKNOWN_CONTROLLER_ID, 116, lasting)                                \
  X(unknown_subscription_id, UNKNOWN_SUBSCRIPTION_ID, 117, lasting)                            \
  X(telemetry_too_large, TELEMETRY_TOO_LARGE, 118, lasting)                                    \
  X(invalid_registration, INVALID_REGISTRATION, 119, lasting)                                  \
  X(transaction_abortable, TRANSACTION_ABORTABLE, 120, lasting)                                \
  X(invalid_record_state, INVALID_RECORD_STATE, 121, lasting)                                  \
  X(share_session_not_found, SHARE_SESSION_NOT_FOUND, 122, retriable)                          \
  X(invalid_share_session_epoch, INVALID_SHARE_SESSION_EPOCH, 123, retriable)                  \
  X(fenced_state_epoch, FENCED_STATE_EPOCH, 124, lasting)                                      \
  X(invalid_voter_key, INVALID_VOTER_KEY, 125, lasting)                                        \
  X(duplicate_voter, DUPLICATE_VOTER, 126, lasting)                                            \
  X(voter_not_found, VOTER_NOT_FOUND, 127, lasting)                                            \
  X(invalid_regular_expression, INVALID_REGULAR_EXPRESSION, 128, lasting)                      \
  X(rebootstrap_required, REBOOTSTRAP_REQUIRED, 129, lasting)                                  \
  X(streams_invalid_topology, STREAMS_INVALID_TOPOLOGY, 130, lasting)                          \
  X(streams_invalid_topology_epoch, STREAMS_INVALID_TOPOLOGY_EPOCH, 131, lasting)              \
  X(streams_topology_fenced, STREAMS_TOPOLOGY_FENCED, 132, lasting)                            \
  X(share_session_limit_reached, SHARE_SESSION_LIMIT_REACHED, 133, retriable)

namespace klamm::protocol {

enum class ErrorCode : int16_t {
#define KLAMM_ENUMERATOR(enumerator, name, code, kind) enumerator = (code),
  KLAMM_ERRORS(KLAMM_ENUMERATOR)
#undef KLAMM_ENUMERATOR
};

// "NOT_LEADER_OR_FOLLOWER". A code that is not in the table reads as UNKNOWN_SERVER_ERROR, as in Java.
std::string_view error_name(ErrorCode code);

// Takes the upper-case name.
std::optional<ErrorCode> find_error(std::string_view name);

// Java's RetriableException: the same request may succeed later.
bool is_retriable(ErrorCode code);

// Java's InvalidMetadataException: retriable, after a refresh of the metadata.
bool needs_metadata(ErrorCode code);

}  // namespace klamm::protocol
