#include "broker/api/forward.h"

#include "broker/api/config_listing.h"

namespace klamm::broker {

protocol::DeleteTopicsResponse handle(Broker& broker, const RequestContext&,
                                      const protocol::DeleteTopicsRequest& request) {
  // The controller is asked in the newest version, which has no plain list of names.
  protocol::DeleteTopicsRequest newest = request;
  for (std::string& name : std::exchange(newest.topic_names, {})) newest.topics.push_back({std::move(name), {}});
  return forward_to_controller(broker, newest);
}

protocol::CreateTopicsResponse handle(Broker& broker, const RequestContext&,
                                      const protocol::CreateTopicsRequest& request) {
  protocol::CreateTopicsResponse response = forward_to_controller(broker, request);
  const ConfigListing listing{broker};
  // KIP-525: the controller names what was set on each topic, and the client is told all that holds for it.
  for (auto& topic : response.topics) {
    if (!topic.configs) topic.configs.emplace();
    if (topic.error_code != protocol::ErrorCode::none) continue;
    ConfigMap stated;
    for (const auto& config : *topic.configs) stated[config.name] = config.value.value_or("");
    topic.configs->clear();
    for (auto& config : listing.of_topic(stated)) {
      topic.configs->push_back({std::move(config.name), std::move(config.value), false, config.config_source});
    }
  }
  return response;
}

protocol::CreatePartitionsResponse handle(Broker& broker, const RequestContext&,
                                          const protocol::CreatePartitionsRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::IncrementalAlterConfigsResponse handle(Broker& broker, const RequestContext&,
                                                 const protocol::IncrementalAlterConfigsRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::AlterConfigsResponse handle(Broker& broker, const RequestContext&,
                                      const protocol::AlterConfigsRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::DescribeQuorumResponse handle(Broker& broker, const RequestContext&,
                                        const protocol::DescribeQuorumRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::AlterUserScramCredentialsResponse handle(Broker& broker, const RequestContext&,
                                                   const protocol::AlterUserScramCredentialsRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::UpdateFeaturesResponse handle(Broker& broker, const RequestContext&,
                                        const protocol::UpdateFeaturesRequest& request) {
  protocol::UpdateFeaturesResponse response = forward_to_controller(broker, request);
  // The controller answers in the newest version, which has no result for each feature.
  for (const auto& update : request.feature_updates) {
    if (response.error_code == protocol::ErrorCode::none) response.results.push_back({update.feature});
  }
  return response;
}

protocol::UnregisterBrokerResponse handle(Broker& broker, const RequestContext&,
                                          const protocol::UnregisterBrokerRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::ElectLeadersResponse handle(Broker& broker, const RequestContext&,
                                      const protocol::ElectLeadersRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::AlterPartitionReassignmentsResponse handle(Broker& broker, const RequestContext&,
                                                     const protocol::AlterPartitionReassignmentsRequest& request) {
  return forward_to_controller(broker, request);
}

protocol::ListPartitionReassignmentsResponse handle(Broker& broker, const RequestContext&,
                                                    const protocol::ListPartitionReassignmentsRequest& request) {
  return forward_to_controller(broker, request);
}

}  // namespace klamm::broker
