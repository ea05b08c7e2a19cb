// FindCoordinator: names the leader of the key's partition, and has the internal topic made on first use.
#include "protocol/messages/find_coordinator.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "broker/api/handlers.h"
#include "broker/groups/group_coordinator.h"
#include "broker/metadata/cluster_link.h"
#include "broker/share/shares.h"
#include "broker/transactions/transaction_coordinator.h"
#include "sim/text/words.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr int16_t find_coordinator_shares_since = 6;

// "group:topic id:partition", where the group may have colons of its own.
bool is_share_partition_key(std::string_view key) {
  constexpr size_t id_length = 22;
  const size_t colon = key.rfind(':');
  if (colon == std::string_view::npos || colon <= id_length || key[colon - id_length - 1] != ':') return false;
  const auto is_of_base64 = [](unsigned char letter) { return std::isalnum(letter) || letter == '-' || letter == '_'; };
  int32_t partition = 0;
  const auto [end, error] = std::from_chars(key.data() + colon + 1, key.data() + key.size(), partition);
  return error == std::errc{} && end == key.data() + key.size() &&
         !trim(key.substr(0, colon - id_length - 1)).empty() &&
         std::ranges::all_of(key.substr(colon - id_length, id_length), is_of_base64);
}

// Null if the request makes no sense.
const StateTopic* state_topic_for(Broker& broker, int16_t version, int8_t key_type, const std::string& key) {
  if (key_type == FindCoordinatorRequest::group_key) return &broker.groups->topic();
  if (key_type == FindCoordinatorRequest::transaction_key) return &broker.transactions->topic();
  const bool knows_shares =
      version >= find_coordinator_shares_since && broker.config.rules.max_version(ApiKey::read_share_group_state) >= 0;
  if (key_type != FindCoordinatorRequest::share_key || !knows_shares || !is_share_partition_key(key)) return nullptr;
  return &broker.shares->coordinator.topic();
}

FindCoordinatorResponse::Coordinator find_coordinator(Broker& broker, int16_t version, int8_t key_type,
                                                      const std::string& key) {
  FindCoordinatorResponse::Coordinator found;
  found.key = key;
  found.node_id = no_node;
  found.port = -1;
  const StateTopic* topic = state_topic_for(broker, version, key_type, key);
  if (!topic) {
    found.error_code = ErrorCode::invalid_request;
    return found;
  }
  const MetadataImage& image = broker.cluster->image();
  const PartitionState* partition = image.partition(topic->name(), topic->partition_for(key));
  if (!partition) broker.cluster->create_topic(std::string{topic->name()});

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
  if (context.header.version >= FindCoordinatorRequest::batches_since) {
    for (const std::string& key : request.coordinator_keys) {
      response.coordinators.push_back(find_coordinator(broker, context.header.version, request.key_type, key));
    }
    return response;
  }
  FindCoordinatorResponse::Coordinator found =
      find_coordinator(broker, context.header.version, request.key_type, request.key);
  response.error_code = found.error_code;
  response.node_id = found.node_id;
  response.host = std::move(found.host);
  response.port = found.port;
  return response;
}

}  // namespace klamm::broker
