// Which of a run's findings a report should lead with.
#pragma once

#include <vector>

#include "scenarios/run/result.h"

namespace klamm::reports {

// 0: it fails the run; 1: the scenario is about it; 2: it happened besides; 3: it only restates another finding.
[[nodiscard]] int relevance(const scenarios::RunResult& result, const check::Finding& finding);
// Whether the count is of harm, and not only of disorder between partitions that the scenario takes no notice of.
[[nodiscard]] bool counts_as_harm(const scenarios::RunResult& result, check::Metric metric);
// The most relevant first, and none that only restates another.
[[nodiscard]] std::vector<const check::Finding*> findings_to_show(const scenarios::RunResult& result);

}  // namespace klamm::reports
