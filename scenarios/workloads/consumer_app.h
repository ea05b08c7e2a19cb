// A scenario's consumer, as an application on the consumer client.
#pragma once

#include <vector>

#include "scenarios/model/client_spec.h"
#include "sim/host.h"

namespace klamm::check {
class History;
}

namespace klamm::scenarios {

// The process of each instance, in order. They share one database, which outlives them all. Each runs until it is asked
// to stop or gives up. The history, which must outlive them, only tells them which record is which.
std::vector<sim::Host::Main> consumer_app(const ConsumerSpec& spec, const check::History& history);

}  // namespace klamm::scenarios
