// A broker's way to the object store: what a plug-in of Kafka's does with its vendor's client.
#pragma once

#include <memory>
#include <vector>

#include "broker/remote/store_messages.h"
#include "protocol/rpc/framing.h"
#include "sim/host.h"

namespace klamm::broker {

class StoreClient {
 public:
  StoreClient(sim::Host& host, sim::Address address) : host_(host), address_(std::move(address)) {}

  // Blocks, and any number of fibers may call at once. UNKNOWN_SERVER_ERROR, which is what Kafka makes of a
  // RemoteStorageException, if the connection is refused, breaks, or stays silent for too long.
  StoreResponse call(const StoreRequest& request);

 private:
  struct Link {
    explicit Link(sim::Host& host) : activity(host) {}

    sim::Signal activity;
    sim::Socket socket;
    protocol::FrameReader frames{largest_store_frame};

    // False after too long a silence.
    bool wait();
    std::optional<sim::Bytes> exchange(const sim::Bytes& frame);
  };

  std::unique_ptr<Link> take_link();

  sim::Host& host_;
  sim::Address address_;
  std::vector<std::unique_ptr<Link>> idle_;
};

}  // namespace klamm::broker
