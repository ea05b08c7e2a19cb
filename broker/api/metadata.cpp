// Metadata: the brokers and partitions as this broker's image has them. Asking for a missing topic can create it.
#include "protocol/messages/metadata.h"

#include <set>

#include "broker/api/handlers.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/security/acl.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::MetadataResponse;

MetadataResponse::Topic topic_metadata(const MetadataImage& image, const TopicImage& topic) {
  MetadataResponse::Topic described;
  described.name = topic.name;
  described.topic_id = topic.id;
  described.is_internal = is_internal_topic(topic.name);
  described.partitions.reserve(topic.partitions.size());
  for (PartitionIndex index = 0; const PartitionState* state = topic.partition(index); ++index) {
    MetadataResponse::Partition& partition = described.partitions.emplace_back();
    const bool has_leader = image.alive_broker(state->leader) != nullptr;
    partition.error_code = has_leader ? ErrorCode::none : ErrorCode::leader_not_available;
    partition.partition_index = index;
    partition.leader_id = has_leader ? state->leader : no_leader;
    partition.leader_epoch = state->leader_epoch;
    partition.replica_nodes = state->replicas;
    partition.isr_nodes = state->isr;
    partition.offline_replicas = image.offline_replicas(*state);
  }
  return described;
}

ErrorCode answer_missing_topic(Broker& broker, const std::string& name, bool client_allows_creation) {
  if (!is_valid_topic_name(name)) return ErrorCode::invalid_topic_exception;
  if (!client_allows_creation || !broker.config.settings.flag("auto.create.topics.enable")) {
    return ErrorCode::unknown_topic_or_partition;
  }
  broker.cluster->create_topic(name);
  return broker.has(protocol::Rule::zookeeper) ? ErrorCode::leader_not_available
                                               : ErrorCode::unknown_topic_or_partition;
}

MetadataResponse read_metadata(Broker& broker, int16_t version, const protocol::MetadataRequest& request) {
  const MetadataImage& image = broker.cluster->image();
  MetadataResponse response;
  response.cluster_id = broker.config.cluster_id;
  for (const auto& [id, registration] : image.brokers()) {
    if (registration.fenced) continue;
    response.brokers.push_back({id, registration.host, registration.port, registration.rack});
    // Clients cannot reach controllers, and any broker forwards their requests.
    if (response.controller_id == no_leader || id == broker.id()) response.controller_id = id;
  }

  if (!request.topics || (request.topics->empty() && version == 0)) {
    for (const auto& [name, topic] : image.topics()) response.topics.push_back(topic_metadata(image, topic));
    return response;
  }
  std::set<std::pair<Uuid, std::optional<std::string>>> answered;
  for (const auto& [id, name] : *request.topics) {
    if (request.topics->size() > 1 && !answered.emplace(id, name).second) continue;
    if (const TopicImage* topic = id.is_zero() && name ? image.topic(*name) : image.topic(id)) {
      response.topics.push_back(topic_metadata(image, *topic));
      continue;
    }
    MetadataResponse::Topic& missing = response.topics.emplace_back();
    missing.name = name;
    missing.topic_id = id;
    missing.is_internal = name && is_internal_topic(*name);
    missing.error_code = id.is_zero() && name ? answer_missing_topic(broker, *name, request.allow_auto_topic_creation)
                                              : ErrorCode::unknown_topic_id;
  }
  return response;
}

}  // namespace

MetadataResponse handle(Broker& broker, const RequestContext& context, const protocol::MetadataRequest& request) {
  MetadataResponse response = read_metadata(broker, context.header.version, request);
  if (request.include_cluster_authorized_operations)
    response.cluster_authorized_operations = operations_of(protocol::AclResource::cluster);
  if (request.include_topic_authorized_operations) {
    for (auto& topic : response.topics) {
      if (topic.error_code != ErrorCode::unknown_topic_id)
        topic.topic_authorized_operations = operations_of(protocol::AclResource::topic);
    }
  }
  return response;
}

}  // namespace klamm::broker
