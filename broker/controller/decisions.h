// What the active controller does for each request that needs no more than the cluster's state. Each writes its
// records and returns the answer, which the caller holds back until they are committed.
#pragma once

#include "broker/controller/cluster_state.h"

namespace klamm::protocol {
struct AllocateProducerIdsRequest;
struct AllocateProducerIdsResponse;
struct AlterConfigsRequest;
struct AlterConfigsResponse;
struct AlterPartitionReassignmentsRequest;
struct AlterPartitionReassignmentsResponse;
struct AlterPartitionRequest;
struct AlterPartitionResponse;
struct AlterUserScramCredentialsRequest;
struct AlterUserScramCredentialsResponse;
struct AssignReplicasToDirsRequest;
struct AssignReplicasToDirsResponse;
struct ControllerRegistrationRequest;
struct ControllerRegistrationResponse;
struct CreateAclsRequest;
struct CreateAclsResponse;
struct CreatePartitionsRequest;
struct CreatePartitionsResponse;
struct CreateTopicsRequest;
struct CreateTopicsResponse;
struct DeleteAclsRequest;
struct DeleteAclsResponse;
struct DeleteTopicsRequest;
struct DeleteTopicsResponse;
struct ElectLeadersRequest;
struct ElectLeadersResponse;
struct IncrementalAlterConfigsRequest;
struct IncrementalAlterConfigsResponse;
struct ListPartitionReassignmentsRequest;
struct ListPartitionReassignmentsResponse;
struct UpdateFeaturesRequest;
struct UpdateFeaturesResponse;
}  // namespace klamm::protocol

namespace klamm::broker {

// broker_requests.cpp
protocol::AlterPartitionResponse decide(ClusterState&, const protocol::AlterPartitionRequest&);
protocol::AssignReplicasToDirsResponse decide(ClusterState&, const protocol::AssignReplicasToDirsRequest&);
protocol::AllocateProducerIdsResponse decide(ClusterState&, const protocol::AllocateProducerIdsRequest&);

// feature_control.cpp
// Writes the levels that the cluster was formatted with, unless the log has some.
void bootstrap_features(ClusterState&);
protocol::UpdateFeaturesResponse decide(ClusterState&, const protocol::UpdateFeaturesRequest&);
protocol::ControllerRegistrationResponse decide(ClusterState&, const protocol::ControllerRegistrationRequest&);

// topics.cpp
protocol::CreateTopicsResponse decide(ClusterState&, const protocol::CreateTopicsRequest&);
protocol::CreatePartitionsResponse decide(ClusterState&, const protocol::CreatePartitionsRequest&);
protocol::DeleteTopicsResponse decide(ClusterState&, const protocol::DeleteTopicsRequest&);

// reassignments.cpp
protocol::AlterPartitionReassignmentsResponse decide(ClusterState&,
                                                     const protocol::AlterPartitionReassignmentsRequest&);
protocol::ListPartitionReassignmentsResponse decide(ClusterState&, const protocol::ListPartitionReassignmentsRequest&);

// acls.cpp
protocol::CreateAclsResponse decide(ClusterState&, const protocol::CreateAclsRequest&);
protocol::DeleteAclsResponse decide(ClusterState&, const protocol::DeleteAclsRequest&);

// scram_credentials.cpp
protocol::AlterUserScramCredentialsResponse decide(ClusterState&, const protocol::AlterUserScramCredentialsRequest&);

// elections.cpp
protocol::ElectLeadersResponse decide(ClusterState&, const protocol::ElectLeadersRequest&);
// auto.leader.rebalance.enable
void balance_leaders(ClusterState&);
// For partitions without a leader whose topic has since come to allow it.
void elect_unclean_leaders(ClusterState&);

// dynamic_settings.cpp
protocol::IncrementalAlterConfigsResponse decide(ClusterState&, const protocol::IncrementalAlterConfigsRequest&);
protocol::AlterConfigsResponse decide(ClusterState&, const protocol::AlterConfigsRequest&);
// Checks a setting and puts its value in Kafka's own form. Confluent's own settings lose their value.
std::optional<Refusal> normalize_setting(const ClusterState&, ConfigRecord&);
// Whether a topic's settings go together after these changes, which have been normalized.
std::optional<Refusal> check_topic_settings(const ClusterState&, const ConfigMap& before,
                                            const std::vector<ConfigRecord>& changes);

}  // namespace klamm::broker
