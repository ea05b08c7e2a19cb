// A scenario's databases, as hosts.
#pragma once

#include "scenarios/programs/guests.h"

namespace klamm::scenarios {

// Adds their hosts, and runs the world until each is ready. Throws BadInput if one cannot start.
void start_databases(const std::shared_ptr<Guests>& guests);

}  // namespace klamm::scenarios
