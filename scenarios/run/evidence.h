// What a result shows besides passing or failing: the harm that it holds, and what it leaves untested.
#pragma once

#include "scenarios/run/result.h"

namespace klamm::scenarios {

struct HarmSeen {
  enum class Standing : uint8_t {
    failing,     // an expectation that is not met states this very figure
    expected,    // the file allows all of it
    unforeseen,  // the file says nothing of some of it
  };

  check::Metric metric;
  int64_t count;
  Standing standing;
};

// In the order of the metrics. A count that only restates another is left out, unless the file names it.
[[nodiscard]] std::vector<HarmSeen> harms_in(const RunResult& result);
// The names of the counts and invariants that could not be known.
[[nodiscard]] std::vector<std::string> unknown_counts(const RunResult& result);
// The result's own, and one for a run without a record.
[[nodiscard]] std::vector<std::string> caveats_of(const RunResult& result);

}  // namespace klamm::scenarios
