// FindCoordinator: names the leader of the key's partition, and has the internal topic made on first use.
#include "protocol/messages/find_coordinator.h"

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"
#include "broker/transactions/transaction_coordinator.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int8_t group_key = 0;
constexpr int8_t transaction_key = 1;
constexpr int16_t find_coordinator_batches_since = 4;

FindCoordinatorResponse::Coordinator find_coordinator(Broker& broker, int8_t key_type, const std::string& key) {
  FindCoordinatorResponse::Coordinator found;
  found.key = key;
  found.node_id = no_node;
  found.port = -1;
  if (key_type != group_key && key_type != transaction_key) {
    found.error_code = ErrorCode::invalid_request;
    return found;
  }
  const StateTopic& topic = key_type == group_key ? broker.groups->topic() : broker.transactions->topic();
  const MetadataImage& image = broker.cluster->image();
  const PartitionState* partition = image.partition(topic.name(), topic.partition_for(key));
  if (!partition) broker.cluster->create_topic(std::string{topic.name()});

  if (const BrokerRegistration* leader = partition ? image.alive_broker(partition->leader) : nullptr) {
    found.node_id = leader->id;
    found.host = leader->host;
    found.port = leader->port;
  } else {
    found.error_code = ErrorCode::coordinator_not_available;
  }
  return found;
}

}  // namespace

FindCoordinatorResponse handle(Broker& broker, const RequestContext& context, const FindCoordinatorRequest& request) {
  FindCoordinatorResponse response;
  if (context.header.version >= find_coordinator_batches_since) {
    for (const std::string& key : request.coordinator_keys) {
      response.coordinators.push_back(find_coordinator(broker, request.key_type, key));
    }
    return response;
  }
  FindCoordinatorResponse::Coordinator found = find_coordinator(broker, request.key_type, request.key);
  response.error_code = found.error_code;
  response.node_id = found.node_id;
  response.host = std::move(found.host);
  response.port = found.port;
  return response;
}

}  // namespace klamm::broker
