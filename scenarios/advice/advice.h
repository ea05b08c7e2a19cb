// Advice as changes to the scenario, from which its words are made. tests/cli/test_advice_helps.py applies each piece
// and runs the scenario again.
#pragma once

#include <span>
#include <string>

#include "check/explain/measures.h"
#include "scenarios/model/scenario.h"

namespace klamm::scenarios {

// Both fill in `advice` and `changes`. Call them before the world runs on.
void advise(const Scenario& scenario, const check::History& history, check::Verdict& verdict);
[[nodiscard]] check::Finding advised(const Scenario& scenario, const check::History& history,
                                     const check::Verdict& verdict, const check::Explanation& explanation);

// The changes as a scenario's `fix`, in JSON: "null" if there are none.
[[nodiscard]] std::string fix_text(std::span<const check::Change> changes);

}  // namespace klamm::scenarios
