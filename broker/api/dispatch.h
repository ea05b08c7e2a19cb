// From a request's bytes to its handler, and back.
#pragma once

#include "broker/broker.h"
#include "protocol/rpc/server.h"

namespace klamm::broker {

// A request that only controllers serve closes the connection.
protocol::Answer dispatch(Broker& broker, const protocol::Incoming& incoming);

}  // namespace klamm::broker
