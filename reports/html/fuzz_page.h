// A run of many seeds as a page: its failures by cause, each with its shrunk plan, and how many seeds reached each
// probe.
#pragma once

#include <string>

#include "search/summary.h"

namespace klamm::reports {

[[nodiscard]] std::string fuzz_page(const search::Summary& summary);

}  // namespace klamm::reports
