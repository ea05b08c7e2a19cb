#include "broker/transactions/peer_sender.h"

#include "broker/metadata/cluster_link.h"

namespace klamm::broker {

PeerSender::Peer::Peer(Broker& broker, NodeId id, std::string_view purpose)
    : broker_(broker),
      id_(id),
      timeout_(broker.config.settings.duration("request.timeout.ms")),
      channel_(broker.host, {}, {.client_id = fmt::format("broker-{}-{}", broker.id(), purpose)}),
      wake_(broker.host) {}

bool PeerSender::Peer::find_address() {
  const BrokerRegistration* registration = broker_.cluster->image().broker(id_);
  if (registration) channel_.set_address({registration->host, registration->port});
  return registration != nullptr;
}

void PeerSender::wake(NodeId id) {
  Peer& peer = peers_.try_emplace(id, broker_, id, purpose_).first->second;
  peer.wake_.notify();
  if (peer.task_.running()) return;
  peer.task_ = broker_.host.spawn([this, &peer] {
    while (true) {
      if (!round_(peer)) peer.wake_.wait();
    }
  });
}

}  // namespace klamm::broker
