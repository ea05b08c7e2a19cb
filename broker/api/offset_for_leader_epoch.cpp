#include "protocol/messages/offset_for_leader_epoch.h"

#include "broker/api/handlers.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {

using protocol::OffsetForLeaderEpochRequest;
using protocol::OffsetForLeaderEpochResponse;

OffsetForLeaderEpochResponse handle(Broker& broker, const RequestContext& /*context*/,
                                    const OffsetForLeaderEpochRequest& request) {
  // No consumer ever asked before KIP-279, so only followers get the old answer.
  const bool names_epoch = request.replica_id < 0 || broker.has(protocol::Rule::epoch_answer_names_epoch);
  OffsetForLeaderEpochResponse response;
  for (const OffsetForLeaderEpochRequest::Topic& topic : request.topics) {
    auto& answers = response.topics.emplace_back(OffsetForLeaderEpochResponse::Topic{topic.topic}).partitions;
    for (const OffsetForLeaderEpochRequest::Partition& asked : topic.partitions) {
      const auto [partition, error] =
          broker.replicas->find_led(topic.topic, asked.partition, asked.current_leader_epoch);
      const EpochEnd end = partition ? partition->log()->end_offset_for_epoch(asked.leader_epoch) : EpochEnd{};
      answers.push_back({error, asked.partition, names_epoch ? end.epoch : protocol::no_leader_epoch, end.end_offset});
    }
  }
  return response;
}

}  // namespace klamm::broker
