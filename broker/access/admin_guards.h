// Who may see and change topics, settings and the cluster.
#pragma once

#include "broker/access/guard.h"
#include "broker/api/admin/topic_page.h"

namespace klamm::broker::guards {

// A topic that may not be described is not said to exist, and is not created for the asking.
inline MetadataResponse guard(const Authorizer& who, MetadataRequest request) {
  const Broker& broker = who.broker();
  const bool asks_for_all = !request.topics || (request.topics->empty() && who.context().header.version == 0);
  const bool creates = request.allow_auto_topic_creation && broker.config.settings.flag("auto.create.topics.enable");
  const auto is_denied = [&](const MetadataRequest::Topic& topic) {
    if (check_topic(who, describe, topic) != ErrorCode::none) return true;
    return creates && topic.name && topic.topic_id.is_zero() && broker.cluster->image().topic(*topic.name) == nullptr &&
           !who.allows_quietly({create}) && !who.allows(on_topic(create, *topic.name));
  };
  std::vector<MetadataRequest::Topic> denied;
  if (!asks_for_all) {
    for (auto& topic : std::exchange(*request.topics, {}))
      (is_denied(topic) ? denied : *request.topics).push_back(std::move(topic));
  }
  MetadataResponse response = pass(who, request);
  if (asks_for_all) {
    std::erase_if(response.topics,
                  [&](const auto& topic) { return !who.allows_quietly(on_topic(describe, *topic.name)); });
  } else if (request.topics->empty()) {
    response.topics.clear();
  }
  for (auto& topic : response.topics) {
    if (topic.topic_authorized_operations >= 0 && topic.name)
      topic.topic_authorized_operations = who.operations_on(AclResource::topic, *topic.name);
  }
  if (request.include_cluster_authorized_operations)
    response.cluster_authorized_operations =
        who.allows_quietly({describe}) ? who.operations_on(AclResource::cluster, acl_cluster_name) : 0;
  refuse_topics(denied, response.topics, ErrorCode::topic_authorization_failed);
  return response;
}

inline DescribeTopicPartitionsResponse guard(const Authorizer& who, const DescribeTopicPartitionsRequest& request) {
  std::vector<DescribeTopicPartitionsResponse::Topic> denied;
  DescribeTopicPartitionsResponse response = topic_page(who.broker(), request, [&](const std::string& name) {
    const Action action = on_topic(describe, name);
    if (request.topics.empty()) return who.allows_quietly(action);
    if (who.allows(action)) return true;
    denied.push_back({.error_code = action.denial(), .name = name});
    return false;
  });
  for (auto& topic : response.topics) {
    if (topic.error_code != ErrorCode::invalid_request)
      topic.topic_authorized_operations = who.operations_on(AclResource::topic, *topic.name);
  }
  response.topics.insert(response.topics.end(), denied.begin(), denied.end());
  return response;
}

inline DescribeClusterResponse guard(const Authorizer& who, const DescribeClusterRequest& request) {
  DescribeClusterResponse response = pass(who, request);
  if (response.cluster_authorized_operations >= 0)
    response.cluster_authorized_operations =
        who.allows_quietly({describe}) ? who.operations_on(AclResource::cluster, acl_cluster_name) : 0;
  return response;
}

inline CreateTopicsResponse guard(const Authorizer& who, const CreateTopicsRequest& request) {
  CreateTopicsResponse response = who.allows_quietly({create}) ? pass(who, request) : pass_topics(who, request, create);
  for (auto& topic : response.topics) {
    if (topic.error_code != ErrorCode::none || who.allows_quietly(on_topic(describe_configs, topic.name))) continue;
    topic = {.name = topic.name,
             .topic_id = topic.topic_id,
             .topic_config_error_code = ErrorCode::topic_authorization_failed,
             .configs = std::vector<CreateTopicsResponse::Config>{}};
  }
  return response;
}

inline DeleteTopicsResponse guard(const Authorizer& who, DeleteTopicsRequest request) {
  if (who.allows_quietly({AclOperation::remove})) return pass(who, request);
  for (std::string& name : std::exchange(request.topic_names, {})) request.topics.push_back({std::move(name), {}});
  return pass_topics(who, request, AclOperation::remove, &DeleteTopicsRequest::topics,
                     &DeleteTopicsResponse::responses);
}

inline CreatePartitionsResponse guard(const Authorizer& who, const CreatePartitionsRequest& request) {
  return pass_topics(who, request, alter, &CreatePartitionsRequest::topics, &CreatePartitionsResponse::results);
}

template <class Request, class Answer>
auto pass_resources(const Authorizer& who, const Request& request, AclOperation operation,
                    std::vector<Answer> Request::Response::* answers) {
  return pass_some(who, request, &Request::resources, answers, [&](const auto& resource) {
    switch (static_cast<ConfigResource>(resource.resource_type)) {
      case ConfigResource::topic: return check(who, on_topic(operation, resource.resource_name));
      case ConfigResource::group: return check(who, on_group(operation, resource.resource_name));
      default: return check(who, {operation});
    }
  });
}

inline DescribeConfigsResponse guard(const Authorizer& who, const DescribeConfigsRequest& request) {
  return pass_resources(who, request, describe_configs, &DescribeConfigsResponse::results);
}

template <OneOf<AlterConfigsRequest, IncrementalAlterConfigsRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_resources(who, request, alter_configs, &Request::Response::responses);
}

// These need only that operation on the cluster.

template <OneOf<DescribeAclsRequest, DescribeLogDirsRequest, DescribeQuorumRequest, ListPartitionReassignmentsRequest,
                DescribeUserScramCredentialsRequest>
              Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_if(who, request, {describe});
}

template <OneOf<DescribeClientQuotasRequest, ListConfigResourcesRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_if(who, request, {describe_configs});
}

template <OneOf<CreateAclsRequest, DeleteAclsRequest, AlterReplicaLogDirsRequest, ElectLeadersRequest,
                AlterPartitionReassignmentsRequest, AlterUserScramCredentialsRequest, UpdateFeaturesRequest,
                UnregisterBrokerRequest>
              Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_if(who, request, {alter});
}

template <OneOf<InitializeShareGroupStateRequest, ReadShareGroupStateRequest, WriteShareGroupStateRequest,
                DeleteShareGroupStateRequest, ReadShareGroupStateSummaryRequest>
              Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass_if(who, request, {cluster_action});
}

template <OneOf<SaslHandshakeRequest, SaslAuthenticateRequest> Request>
auto guard(const Authorizer& who, const Request& request) {
  return pass(who, request);
}

}  // namespace klamm::broker::guards
