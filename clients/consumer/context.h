// What all the parts of one consumer share.
#pragma once

#include "clients/consumer/subscriptions.h"

namespace klamm::clients {

struct ConsumerContext {
  ConsumerContext(sim::Host& own_host, const ClientConfig& client_config)
      : host(own_host),
        id(host.next_serial()),
        config(client_config),
        network(host, client_config, config),
        subscriptions(host, config, network, id) {}

  // A timer that is due when it is no longer armed, and then makes both of the consumer's fibers look.
  sim::Timer timer(sim::TimerKind kind) {
    return {host, kind, [this] { network.stir(); }};
  }
  // Publishes the error, if it is one, and passes it on.
  protocol::ErrorCode noted(protocol::ErrorCode error) {
    if (error != protocol::ErrorCode::none) network.client().note_error(error);
    return error;
  }

  sim::Host& host;
  // As events name this consumer.
  const int64_t id;
  const ConsumerConfig config;
  ConsumerNetwork network;
  Subscriptions subscriptions;
};

}  // namespace klamm::clients
