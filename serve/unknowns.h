// Concludes a served run from what its sources of facts can know: the scenario's own clients tell all, and of real ones
// the tap says how much it sees.
#pragma once

#include "check/history/history.h"
#include "check/wire/wire_tap.h"
#include "scenarios/run/result.h"

namespace klamm::serve {

// The result must have its verdict. Returns a message for each expectation that names what is not known.
std::vector<std::string> conclude_served(const scenarios::Scenario& scenario, const check::History& history,
                                         const wire::WireTap& tap, scenarios::RunResult& result);

}  // namespace klamm::serve
