// A trace event as one line of JSON Lines.
#pragma once

#include <string>

#include "sim/event.h"

namespace klamm::sim {
class World;
}

namespace klamm::reports {

// {"us":1200,"host":"broker-1","event":"log_truncated",...} and a newline. `us` counts microseconds from the world's
// beginning, since time 0 is not known until the cluster is up. The first event's line also has Klamm's version.
[[nodiscard]] std::string trace_line(const sim::Event& event, const sim::World& world);

}  // namespace klamm::reports
