// DescribeProducers: what this broker's replica knows of each producer. Followers answer too.
#include "protocol/messages/describe_producers.h"

#include "broker/api/handlers.h"
#include "broker/metadata/image.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"

namespace klamm::broker {

using namespace protocol;

namespace {

DescribeProducersResponse::Partition producers_of(const Broker& broker, const std::string& name, PartitionIndex index) {
  if (!is_valid_topic_name(name)) return {index, ErrorCode::invalid_topic_exception};
  const KnownTopic* topic = broker.replicas->topic(name);
  if (!topic) return {index, ErrorCode::unknown_topic_or_partition};
  const Partition* partition = topic->partition(index);
  if (!partition) return {index, topic->error_for(index)};
  if (!partition->log()) return {index, partition->check_leader()};

  DescribeProducersResponse::Partition answer{index};
  for (const auto& [id, producer] : partition->log()->producers().entries()) {
    answer.active_producers.push_back({id, producer.epoch, producer.last_batch().last_sequence, producer.last_timestamp,
                                       producer.coordinator_epoch, producer.transaction_start});
  }
  return answer;
}

}  // namespace

DescribeProducersResponse handle(Broker& broker, const RequestContext& /*context*/,
                                 const DescribeProducersRequest& request) {
  DescribeProducersResponse response;
  for (const auto& [name, indexes] : request.topics) {
    auto& answers = response.topics.emplace_back(DescribeProducersResponse::Topic{name}).partitions;
    for (const PartitionIndex index : indexes) answers.push_back(producers_of(broker, name, index));
  }
  return response;
}

}  // namespace klamm::broker
