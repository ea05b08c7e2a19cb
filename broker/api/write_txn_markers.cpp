#include "protocol/messages/write_txn_markers.h"

#include "broker/api/handlers.h"
#include "broker/replication/delayed_produce.h"
#include "broker/replication/partition.h"
#include "broker/replication/replica_manager.h"
#include "protocol/records/control.h"

namespace klamm::broker {
namespace {

using protocol::WriteTxnMarkersRequest;
using protocol::WriteTxnMarkersResponse;

constexpr int8_t first_transaction_version_with_epoch_bump = 2;

LeaderAppend write_marker(const WriteTxnMarkersRequest::Marker& marker, const sim::Bytes& batch, Partition* partition) {
  if (!partition) return {.error = ErrorCode::unknown_topic_or_partition};
  const AppendOptions options{
      .origin = AppendOrigin::coordinator,
      .marker_bumps_epoch = marker.transaction_version >= first_transaction_version_with_epoch_bump};
  const LeaderAppend append = partition->append(batch.span(), options, true);
  TopicListener* listener = partition->topic().listener;
  if (listener && append.error == ErrorCode::none && partition->has_led_since(append.leader_epoch)) {
    listener->on_marker(partition->index(), marker.producer_id, marker.transaction_result, append.base_offset);
  }
  return append;
}

}  // namespace

WriteTxnMarkersResponse handle(Broker& broker, const RequestContext& /*context*/,
                               const WriteTxnMarkersRequest& request) {
  size_t count = 0;
  for (const auto& marker : request.markers) {
    for (const auto& topic : marker.topics) count += topic.partition_indexes.size();
  }
  WriteTxnMarkersResponse response;
  DelayedProduce delayed{broker.host, count};
  for (const WriteTxnMarkersRequest::Marker& marker : request.markers) {
    const sim::Bytes batch =
        protocol::make_marker_batch(marker.producer_id, marker.producer_epoch,
                                    {marker.transaction_result, marker.coordinator_epoch}, broker.host.calendar_ms());
    auto& topics = response.markers.emplace_back(WriteTxnMarkersResponse::Marker{marker.producer_id}).topics;
    for (const WriteTxnMarkersRequest::Topic& topic : marker.topics) {
      auto& answers = topics.emplace_back(WriteTxnMarkersResponse::Topic{topic.name}).partitions;
      answers.reserve(topic.partition_indexes.size());
      for (const PartitionIndex index : topic.partition_indexes) {
        answers.push_back({index});
        delayed.add(write_marker(marker, batch, broker.replicas->partition(topic.name, index)),
                    answers.back().error_code);
      }
    }
  }
  delayed.wait(broker.replicas->config().request_timeout);
  return response;
}

}  // namespace klamm::broker
