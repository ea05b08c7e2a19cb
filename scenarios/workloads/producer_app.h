// A scenario's producing application.
#pragma once

#include "scenarios/model/client_spec.h"
#include "sim/host.h"

namespace klamm::scenarios {

// The spec's settings must have bootstrap.servers and client.id. `every` counts from the first start, a restart goes on
// with the next record, and the process ends once the producer is closed. It begins no record after `last_send`.
sim::Host::Main producer_app(const ProducerSpec& spec, std::optional<sim::Instant> last_send);

}  // namespace klamm::scenarios
