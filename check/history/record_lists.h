// The records behind a count, for a check that is the user's own.
#pragma once

#include "check/history/history.h"

namespace klamm::check {

// For `sent` or `acked`. Each name comes once, in the order of its first sending.
[[nodiscard]] std::vector<std::string> record_names(const History& history, Metric metric);

}  // namespace klamm::check
