#include "protocol/messages/fetch.h"

#include "broker/api/handlers.h"
#include "broker/api/leader_hint.h"
#include "broker/metadata/cluster_link.h"
#include "broker/replication/fetch_session_cache.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::FetchRequest;
using protocol::FetchResponse;

constexpr int16_t first_fetch_with_storage_error = 6;
constexpr int16_t first_fetch_with_rack = 11;
constexpr int16_t first_fetch_with_topic_ids = 13;
constexpr int16_t first_fetch_with_replica_state = 15;
constexpr int16_t first_fetch_with_leader_hints = 16;

}  // namespace

FetchResponse handle(Broker& broker, const RequestContext& context, const FetchRequest& request) {
  const int16_t version = context.header.version;
  const NodeId replica_id =
      version >= first_fetch_with_replica_state ? request.replica_state.replica_id : request.replica_id;
  const bool may_read_followers = version >= first_fetch_with_rack && broker.has(protocol::Rule::fetch_from_followers);
  FetchResponse response =
      broker.fetch_sessions->fetch(request, replica_id, version >= first_fetch_with_topic_ids, may_read_followers);

  for (FetchResponse::Topic& topic : response.responses) {
    for (FetchResponse::Partition& answer : topic.partitions) {
      ErrorCode& error = answer.error_code;
      if (error == ErrorCode::kafka_storage_error && version < first_fetch_with_storage_error) {
        error = ErrorCode::not_leader_or_follower;
      }
      if (version >= first_fetch_with_leader_hints &&
          (error == ErrorCode::not_leader_or_follower || error == ErrorCode::fenced_leader_epoch)) {
        const MetadataImage& image = broker.cluster->image();
        hint_at_leader(image, image.topic(topic.topic_id), answer.partition_index, answer, response);
      }
    }
  }
  return response;
}

}  // namespace klamm::broker
