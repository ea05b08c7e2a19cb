// Has the leaders of a decided transaction's partitions write its markers, however long that takes.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "broker/transactions/peer_sender.h"
#include "broker/transactions/transaction_records.h"

namespace klamm::protocol {
struct WriteTxnMarkersRequest;
struct WriteTxnMarkersResponse;
}  // namespace klamm::protocol

namespace klamm::broker {

class MarkerSender {
 public:
  explicit MarkerSender(Broker& broker);

  // `done` is not called if a leader knows a later coordinator or producer epoch, or after `cancel`.
  void send(protocol::PartitionIndex state_partition, protocol::LeaderEpoch coordinator_epoch,
            const TransactionMetadata& decided, std::function<void()> done);
  void cancel(protocol::PartitionIndex state_partition);

 private:
  struct Delivery {
    protocol::PartitionIndex state_partition;
    protocol::LeaderEpoch coordinator_epoch;
    ProducerIdentity producer;
    bool commit;
    bool bumps_epoch;
    // Those still without a marker, each with the broker that is being asked, if one is.
    std::map<protocol::TopicPartition, protocol::NodeId> partitions;
    std::function<void()> done;
  };

  void route();
  bool send_to(PeerSender::Peer& peer);
  protocol::WriteTxnMarkersRequest collect_for(protocol::NodeId leader);
  void note_answer(protocol::NodeId leader, const protocol::WriteTxnMarkersResponse& response);

  Broker& broker_;
  std::list<Delivery> deliveries_;
  PeerSender sender_;
};

}  // namespace klamm::broker
