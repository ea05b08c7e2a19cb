#include "broker/transactions/marker_sender.h"

#include <algorithm>

#include "broker/metadata/cluster_link.h"
#include "protocol/messages/write_txn_markers.h"

namespace klamm::broker {

using namespace protocol;

namespace {

constexpr sim::Duration marker_retry_backoff = 50ms;

}  // namespace

MarkerSender::MarkerSender(Broker& broker)
    : broker_(broker), sender_(broker, "txn-marker-sender", [this](PeerSender::Peer& peer) { return send_to(peer); }) {
  broker.cluster->on_change([this](const MetadataImage& /*image*/, const MetadataDelta& /*delta*/) { route(); });
}

void MarkerSender::send(PartitionIndex state_partition, LeaderEpoch coordinator_epoch,
                        const TransactionMetadata& decided, std::function<void()> done) {
  deliveries_.push_back({state_partition,
                         coordinator_epoch,
                         decided.producer,
                         decided.state == TransactionState::prepare_commit,
                         decided.bumps_epoch,
                         {},
                         std::move(done)});
  for (const TopicPartition& partition : decided.partitions) deliveries_.back().partitions.emplace(partition, no_node);
  route();
}

void MarkerSender::cancel(PartitionIndex state_partition) {
  deliveries_.remove_if([&](const Delivery& delivery) { return delivery.state_partition == state_partition; });
}

// A deleted partition needs no marker. One without a leader waits for the metadata to change.
void MarkerSender::route() {
  const MetadataImage& image = broker_.cluster->image();
  for (auto delivery = deliveries_.begin(); delivery != deliveries_.end();) {
    for (auto next = delivery->partitions.begin(); next != delivery->partitions.end();) {
      const PartitionState* state = image.partition(next->first.topic, next->first.partition);
      if (state && state->leader != no_leader && next->second == no_node) sender_.wake(state->leader);
      next = state ? std::next(next) : delivery->partitions.erase(next);
    }
    if (delivery->partitions.empty()) {
      delivery->done();
      delivery = deliveries_.erase(delivery);
    } else {
      ++delivery;
    }
  }
}

bool MarkerSender::send_to(PeerSender::Peer& peer) {
  const WriteTxnMarkersRequest request = collect_for(peer.id());
  if (request.markers.empty()) return false;
  if (const auto response = peer.call(request)) note_answer(peer.id(), *response);

  bool must_retry = false;
  for (Delivery& delivery : deliveries_) {
    for (auto& [partition, asked] : delivery.partitions) {
      if (asked != peer.id()) continue;
      asked = no_node;
      must_retry = true;
    }
  }
  route();
  if (must_retry) broker_.host.sleep(marker_retry_backoff, sim::TimerKind::background);
  return true;
}

WriteTxnMarkersRequest MarkerSender::collect_for(NodeId leader) {
  WriteTxnMarkersRequest request;
  for (Delivery& delivery : deliveries_) {
    std::vector<WriteTxnMarkersRequest::Topic> topics;
    for (auto& [partition, asked] : delivery.partitions) {
      const PartitionState* state = broker_.cluster->image().partition(partition.topic, partition.partition);
      if (asked != no_node || !state || state->leader != leader) continue;
      asked = leader;
      if (topics.empty() || topics.back().name != partition.topic) topics.push_back({partition.topic, {}});
      topics.back().partition_indexes.push_back(partition.partition);
    }
    if (topics.empty()) continue;
    request.markers.push_back({delivery.producer.id, delivery.producer.epoch, delivery.commit, std::move(topics),
                               delivery.coordinator_epoch, static_cast<int8_t>(delivery.bumps_epoch ? 2 : 0)});
  }
  return request;
}

void MarkerSender::note_answer(NodeId leader, const WriteTxnMarkersResponse& response) {
  for (const WriteTxnMarkersResponse::Marker& marker : response.markers) {
    const auto delivery = std::find_if(deliveries_.begin(), deliveries_.end(),
                                       [&](const Delivery& other) { return other.producer.id == marker.producer_id; });
    if (delivery == deliveries_.end()) continue;
    bool is_fenced = false;
    for (const auto& topic : marker.topics) {
      for (const auto& [index, error] : topic.partitions) {
        // After a reload, this may be the answer to a delivery that was cancelled.
        const auto partition = delivery->partitions.find({topic.name, index});
        if (partition == delivery->partitions.end() || partition->second != leader) continue;
        if (error == ErrorCode::none) delivery->partitions.erase(partition);
        is_fenced |= error == ErrorCode::invalid_producer_epoch || error == ErrorCode::transaction_coordinator_fenced;
      }
    }
    if (is_fenced) deliveries_.erase(delivery);
  }
}

}  // namespace klamm::broker
