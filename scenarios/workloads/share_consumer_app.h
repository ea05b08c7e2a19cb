// A scenario's consumer with `share: true`, as an application on the share consumer.
#pragma once

#include <vector>

#include "scenarios/model/client_spec.h"
#include "sim/host.h"

namespace klamm::check {
class History;
}

namespace klamm::scenarios {

// As consumer_app.
std::vector<sim::Host::Main> share_consumer_app(const ConsumerSpec& spec, const check::History& history);

}  // namespace klamm::scenarios
